// Compare, Select and the compare register.
#include <cstring>

#include "machine/vector/walker.h"

namespace ascendsim::vector_unit {
namespace {

using abi::SelectMode;

constexpr uint64_t kSelectScratchBytes = 8 << 10;

// A bit for each lane, with no gap between repeats.
constexpr Layout bits_in_turn(uint32_t lanes) { return Layout::adjacent(1, lanes / 8); }
// The same bits for every repeat.
constexpr Layout kSameBits = Layout::adjacent(1, 0);

View view_of_register(LaneMask& bits) { return {reinterpret_cast<uint8_t*>(&bits), kSameBits}; }

// ---- Compare

struct CompareIntoRegister {
  Walk walk;
  LaneLoop loop;
  Tensor src0;
  Tensor src1;

  Description describe() const { return {"Compare", Pipe::V, CostClass::VectorSimple, Flow::LaneWise, 1}; }

  void accesses(auto&& touch) const {
    touch_lanes(walk, src0, Use::Read, touch);
    touch_lanes(walk, src1, Use::Read, touch);
  }

  void execute(Core& core, SourceLine /*source*/) const {
    LaneMask bits = 0;
    map_lanes(walk,
              Mapping<2>{loop, 0, false, view_of_register(bits), {view_of(core, src0), view_of(core, src1)}});
    const LaneMask active = walk.mask & leading_lanes(walk.count);
    core.vector.compare = (core.vector.compare & ~active) | (bits & active);
  }
};

// A comparison into a tensor takes whole repeats, whatever the mask says.
Walk whole_repeats(Core& core, SourceLine source, const abi::VectorCall& call, const Walk& walk) {
  if (call.form != abi::MaskForm::Count) {
    core.require_range(source, call.name, "repeatTime", call.repeats, 0, kMaxRepeats);
    return Walk::whole(call.repeats, walk.lanes);
  }
  const uint64_t rest = walk.count % walk.lanes;
  if (rest != 0) {
    core.warn(Kind::Parameter, source,
              "%s works on whole groups of 256 bytes, so it skips the last %lu of these %lu elements; round "
              "the count up to a multiple of %u",
              call.name, rest, walk.count, walk.lanes);
  }
  return {walk.count - rest, walk.lanes};
}

void issue_compare(Core& core, const abi::Compare& record) {
  const SourceLine source = record.header;
  const char* name = record.call.name;
  const DType dtype = record.src0.tensor.dtype;
  core.require_range(source, name, "cmpMode", index_of(record.comparison), 0,
                     index_of(abi::Comparison::NotEqual));
  if (dtype == DType::Int32 && record.comparison != abi::Comparison::Equal) {
    core.fail(Kind::Parameter, source, "%s: Atlas A2 and A3 compare int32 only with CMPMODE::EQ", name);
  }
  const LaneLoop loop = compare_loops().compare(dtype, record.comparison, record.with_scalar);
  Walk walk = resolve(core, source, record.call, lanes_for(bits_of(dtype)));
  const Tensor src0 = tensor_in_ub(core, source, name, "src0", record.src0);
  const auto src1 = [&] { return tensor_in_ub(core, source, name, "src1", record.src1); };
  if (record.to_register) {
    walk.count = std::min<uint64_t>(walk.count, walk.lanes);
    return issue(core, source, CompareIntoRegister{walk, loop, src0, src1()});
  }
  walk = whole_repeats(core, source, record.call, walk);
  const Tensor dst = tensor_in_ub(core, source, name, "dst", record.dst, bits_in_turn(walk.lanes));
  if (record.with_scalar) {
    issue(core, source,
          Lanewise<1>{name, CostClass::VectorSimple, walk, loop, record.scalar, false, dst, {src0}});
  } else {
    issue(core, source,
          Lanewise<2>{name, CostClass::VectorSimple, walk, loop, 0, false, dst, {src0, src1()}});
  }
}

struct MoveCompareRegister {
  Operand tensor;
  bool set;

  Description describe() const {
    return {set ? "SetCmpMask" : "GetCmpMask", Pipe::V, CostClass::VectorSimple, Flow::Copy, 1};
  }

  void accesses(auto&& touch) const {
    touch(Access{.use = set ? Use::Read : Use::Write,
                 .role = set ? "src" : "dst",
                 .operand = tensor,
                 .length = sizeof(LaneMask),
                 .alignment = sizeof(LaneMask)});
  }

  void execute(Core& core, SourceLine /*source*/) const {
    void* in_register = &core.vector.compare;
    void* in_tensor = core.data(tensor);
    std::memcpy(set ? in_register : in_tensor, set ? in_tensor : in_register, sizeof(LaneMask));
  }
};

// ---- Select

struct Selection {
  Walk walk;
  LaneLoop loop;
  SelectMode mode;
  bool from_register;
  uint64_t scalar;
  Tensor dst;
  Tensor bits;
  Tensor src0;
  Tensor src1;

  bool with_scalar() const { return mode == SelectMode::TensorScalar; }
  bool names_its_bits() const { return !from_register || with_scalar(); }

  Description describe() const {
    const bool declares_all = names_its_bits() || mode == SelectMode::SameBitsEachRepeat;
    return {"Select", Pipe::V, CostClass::VectorSimple, declares_all ? Flow::LaneWise : Flow::None,
            walk.repeats()};
  }

  Sweeps sweeps() const {
    Sweeps all{sweep_of(walk, dst)};
    all.read(sweep_of(walk, src0));
    if (!with_scalar()) all.read(sweep_of(walk, src1));
    return all;
  }

  void accesses(auto&& touch) const {
    if (names_its_bits()) touch_lanes(walk, bits, Use::Read, touch);
    touch_lanes(walk, src0, Use::Read, touch);
    if (!with_scalar()) touch_lanes(walk, src1, Use::Read, touch);
    touch_lanes(walk, dst, Use::Write, touch);
  }

  View find_bits(Core& core, SourceLine source) const {
    if (names_its_bits()) return view_of(core, bits);
    if (mode == SelectMode::SameBitsEachRepeat) return view_of_register(core.vector.compare);
    Tensor named = bits;
    named.operand = {static_cast<uint64_t>(core.vector.compare % LocalMemory::kWindow), UINT32_MAX,
                     Space::UB};
    touch_lanes(walk, named, Use::Read, [&](const Access& access) { core.touch(source, "Select", access); });
    return view_of(core, named);
  }

  void execute(Core& core, SourceLine source) const {
    const View chooser = find_bits(core, source);
    if (with_scalar()) {
      const uint64_t value = from_register ? static_cast<uint64_t>(core.vector.compare) : scalar;
      map_lanes(walk, Mapping<2>{loop, value, false, view_of(core, dst), {chooser, view_of(core, src0)}});
    } else {
      map_lanes(walk,
                Mapping<3>{
                    loop, 0, false, view_of(core, dst), {chooser, view_of(core, src0), view_of(core, src1)}});
    }
  }
};

void check_select_mode(Core& core, const abi::Select& record) {
  const SourceLine source = record.header;
  core.require_range(source, "Select", "selMode", index_of(record.mode), 0,
                     index_of(SelectMode::TensorTensor));
  if (record.with_scalar != (record.mode == SelectMode::TensorScalar)) {
    core.fail(Kind::Parameter, source, "Select: `src1` is a %s, so selMode must %sbe VSEL_TENSOR_SCALAR_MODE",
              record.with_scalar ? "scalar" : "tensor", record.with_scalar ? "" : "not ");
  }
  if (record.from_register || record.mode == SelectMode::SameBitsEachRepeat) return;
  if (const uint32_t spare = core.buffers.spare(Space::UB).length; spare < kSelectScratchBytes) {
    core.warn(Kind::Capacity, source,
              "Select in this mode uses the top %lu bytes of UB as scratch on the board, but the kernel "
              "leaves only %u free",
              kSelectScratchBytes, spare);
  }
}

void issue_select(Core& core, const abi::Select& record) {
  const SourceLine source = record.header;
  const DType dtype = record.dst.tensor.dtype;
  check_select_mode(core, record);
  const Walk walk = resolve(core, source, record.call, lanes_for(bits_of(dtype)));
  const Layout bits = record.mode == SelectMode::SameBitsEachRepeat ? kSameBits : bits_in_turn(walk.lanes);
  Selection selection{walk,
                      compare_loops().select(dtype, record.with_scalar),
                      record.mode,
                      record.from_register,
                      record.scalar,
                      tensor_in_ub(core, source, "Select", "dst", record.dst),
                      {"selMask", record.bits, bits},
                      tensor_in_ub(core, source, "Select", "src0", record.src0),
                      {}};
  if (selection.names_its_bits()) core.require_space(source, "Select", "selMask", record.bits, Space::UB);
  if (!record.with_scalar) selection.src1 = tensor_in_ub(core, source, "Select", "src1", record.src1);
  issue(core, source, selection);
}

}  // namespace
}  // namespace ascendsim::vector_unit

namespace ascendsim {

void abi::ascendsim_vector_compare(const Compare* record) {
  Core& core = current_core();
  if (core.runs(false, record->header, record->call.name)) vector_unit::issue_compare(core, *record);
}

void abi::ascendsim_vector_compare_register(const CompareRegister* record) {
  Core& core = current_core();
  const vector_unit::MoveCompareRegister move{record->tensor, record->set};
  const char* name = move.describe().name;
  if (!core.runs(false, record->header, name)) return;
  core.require_space(record->header, name, record->set ? "src" : "dst", record->tensor, Space::UB);
  issue(core, record->header, move);
}

void abi::ascendsim_vector_select(const Select* record) {
  Core& core = current_core();
  if (core.runs(false, record->header, "Select")) vector_unit::issue_select(core, *record);
}

}  // namespace ascendsim
