// Issues the instructions of the table in machine/simd/elementwise.cpp.
#include "machine/settings.h"
#include "machine/vector/walker.h"

namespace ascendsim::vector_unit {
namespace {

using abi::VectorOp;

constexpr int64_t kMaxCopyRepeatStride = 4095;

ASCENDSIM_HOT void check_limits(Core& core, const abi::Elementwise& record) {
  const char* name = record.call.name;
  if (record.op == VectorOp::Copy) {
    core.require_range(record.header, name, "dstRepeatSize", record.dst.repeat_stride, 0,
                       kMaxCopyRepeatStride);
    core.require_range(record.header, name, "srcRepeatSize", record.src0.repeat_stride, 0,
                       kMaxCopyRepeatStride);
  } else if (record.op >= VectorOp::ShiftLeft && record.op <= VectorOp::ShiftRightRounded) {
    const uint32_t bits = bits_of(record.dst.tensor.dtype);
    const int32_t shift =
        bits == 16 ? static_cast<int16_t>(record.scalar) : static_cast<int32_t>(record.scalar);
    core.require_range(record.header, name, "the shift", shift, 0, bits);
  }
}

ASCENDSIM_HOT const ElementwiseRow& row_of(VectorOp op) {
  const ElementwiseLoops& loops = elementwise_loops();
  if ((op == VectorOp::Rsqrt || op == VectorOp::Reciprocal) && settings().worst_precision) [[unlikely]]
    return op == VectorOp::Rsqrt ? loops.worst_rsqrt : loops.worst_reciprocal;
  return loops.rows[index_of(op)];
}

ASCENDSIM_HOT CostClass cost_of(VectorOp op, const ElementwiseRow& row) {
  if (op == VectorOp::MulAddDst) return CostClass::VectorDouble;
  return row.slow ? CostClass::VectorSlow : CostClass::VectorSimple;
}

template <size_t kSources>
ASCENDSIM_HOT void issue_row(Core& core, const abi::Elementwise& record, const ElementwiseRow& row) {
  const SourceLine source = record.header;
  const char* name = record.call.name;
  const DType dtype = record.dst.tensor.dtype;
  const bool widens = kSources != 0 && record.src0.tensor.dtype != dtype;
  Lanewise<kSources> instruction{name,
                                 cost_of(record.op, row),
                                 resolve(core, source, record.call, lanes_for(bits_of(dtype))),
                                 widens ? row.widening : row.loops[index_of(dtype)],
                                 record.scalar,
                                 row.accumulates,
                                 tensor_in_ub(core, source, name, "dst", record.dst),
                                 {}};
  if constexpr (kSources >= 1)
    instruction.sources[0] = tensor_in_ub(core, source, name, kSources == 1 ? "src" : "src0", record.src0);
  if constexpr (kSources >= 2) instruction.sources[1] = tensor_in_ub(core, source, name, "src1", record.src1);
  issue(core, source, instruction);
}

__attribute__((noinline)) void issue_elementwise(Core& core, const abi::Elementwise& record,
                                                 const ElementwiseRow& row) {
  switch (row.sources) {
    case 0:
      return issue_row<0>(core, record, row);
    case 1:
      return issue_row<1>(core, record, row);
    default:
      return issue_row<2>(core, record, row);
  }
}

// The short cut for a count form, whose operands have no gaps. Returns whether it applied.
ASCENDSIM_HOT bool run_plainly(Core& core, const abi::Elementwise& record, const ElementwiseRow& row) {
  const Operand& dst = record.dst.tensor;
  const uint64_t count = record.call.mask[0];
  const uint64_t bytes = count * size_of(dst.dtype);
  if (record.call.form != abi::MaskForm::Count || count % kGranule != 0 || count > UINT32_MAX ||
      !core.is_idle(Pipe::V) || dst.space != Space::UB || !core.admits(dst, bytes))
    return false;
  Run run{core.data(dst), {}, count, record.scalar};
  for (uint32_t i = 0; i < row.sources; ++i) {
    const Operand& src = (i == 0 ? record.src0 : record.src1).tensor;
    const bool apart = src.address == dst.address || src.address >= dst.address + bytes ||
                       dst.address >= src.address + bytes;
    if (!apart || src.dtype != dst.dtype || src.space != Space::UB || !core.admits(src, bytes)) return false;
    run.sources[i] = core.data(src);
  }
  const auto describe = [&] {
    return PlainInstruction{record.call.name,
                            record.header,
                            Pipe::V,
                            row.accumulates ? Use::Update : Use::Write,
                            row.sources,
                            bytes,
                            &dst,
                            {&record.src0.tensor, &record.src1.tensor},
                            cost_of(record.op, row)};
  };
  if (!core.start(record.header, describe)) return false;
  core.vector.reset_mask();
  core.memory.mark_written(Space::UB, dst.address + bytes);
  row.loops[index_of(dst.dtype)](run);
  return true;
}

}  // namespace
}  // namespace ascendsim::vector_unit

namespace ascendsim {

void abi::ascendsim_vector_elementwise(const Elementwise* record) {
  using namespace vector_unit;
  Core& core = current_core();
  if (!core.runs(false, record->header, record->call.name)) return;
  check_limits(core, *record);
  const ElementwiseRow& row = row_of(record->op);
  if (!run_plainly(core, *record, row)) issue_elementwise(core, *record, row);
}

}  // namespace ascendsim
