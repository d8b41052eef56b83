#include "timing/prices.h"

#include <algorithm>

namespace ascendsim::timing {
namespace {

constexpr double kRepeatBits = 2048;

Cycles repeat_time(CostClass cost, double lanes) {
  switch (cost) {
    case CostClass::VectorSlow:
      return lanes / costs().vector_slow_lanes;
    case CostClass::VectorDouble:
      return costs().vector_double_cycles;
    case CostClass::VectorReduce:
      return costs().vector_reduce_cycles;
    case CostClass::VectorGather:
      return lanes / costs().vector_gather_lanes;
    case CostClass::VectorBlockGather:
      return costs().vector_block_gather_cycles;
    case CostClass::VectorSort:
      return costs().vector_sort_cycles;
    default:
      return 1;
  }
}

double& cycles_by_type(DType dtype, Counters& counters) {
  switch (dtype) {
    case DType::Float32:
      return counters.vector_float_cycles;
    case DType::Float16:
      return counters.vector_half_cycles;
    case DType::Int32:
      return counters.vector_int32_cycles;
    case DType::Int16:
      return counters.vector_int16_cycles;
    default:
      return counters.vector_other_cycles;
  }
}

Price pipelined(Cycles cycles, Cycles latency) {
  return {cycles + costs().pipe_gap_cycles, std::max(latency - costs().pipe_gap_cycles, 0.0)};
}

void count_local(Pipe pipe, Space space, bool reads, bool writes, double bytes, Counters& counters) {
  const auto add = [&](double& read, double& written) {
    read += reads ? bytes : 0;
    written += writes ? bytes : 0;
  };
  if (space == Space::L1) add(counters.l1_read, counters.l1_written);
  if (space == Space::L0A) add(counters.l0a_read, counters.l0a_written);
  if (space == Space::L0B) add(counters.l0b_read, counters.l0b_written);
  if (space == Space::L0C && pipe == Pipe::M) add(counters.l0c_read_by_cube, counters.l0c_written);
  if (space == Space::UB && pipe == Pipe::V) add(counters.ub_read_by_vector, counters.ub_written_by_vector);
}

}  // namespace

Price price_vector(CostClass cost, uint32_t repeats, DType dtype, BankTime banks, Counters& counters) {
  const double lanes = kRepeatBits / std::max(bits_of(dtype), 16U);
  const Cycles unhindered = repeat_time(cost, lanes);
  const Cycles in_groups = repeats * std::max(banks.cycles - unhindered, 0.0);
  const Cycles in_banks = unhindered > 1 ? 0 : repeats * banks.meetings * costs().write_conflict_cycles;
  const Cycles cycles = repeats * unhindered + in_groups + in_banks;
  counters.group_conflict_cycles += in_groups;
  counters.bank_conflict_cycles += in_banks;
  counters.vector_ideal_cycles += repeats * unhindered;
  counters.vector_operations += repeats * lanes;
  cycles_by_type(dtype, counters) += cycles;
  return pipelined(cycles, costs().vector_latency_cycles);
}

Price price_product(const Description& description, DType dtype, Counters& counters) {
  const Cycles cycles =
      description.work * (description.cost == CostClass::MmadFloat ? costs().cube_float_cycles : 1);
  const bool of_integers = dtype == DType::Int8 || dtype == DType::Int4;
  counters.cube_ideal_cycles += cycles;
  counters.cube_operations += description.work * (2.0 * 16 * 16 * 8 * kBlockBytes / bits_of(dtype));
  ++(of_integers ? counters.cube_int_instructions : counters.cube_float_instructions);
  if (dtype == DType::Int8) counters.cube_int8_cycles += cycles;
  if (bits_of(dtype) == 16) counters.cube_half_cycles += cycles;
  return pipelined(cycles, costs().cube_latency_cycles);
}

Price price_move(const Description& description, Space to, uint64_t bytes, bool reaches_gm) {
  const Cycles draining =
      description.pipe == Pipe::FIX ? description.work * costs().fixpipe_fractal_cycles : 0;
  if (reaches_gm) return {std::max(draining, costs().copy_issue_cycles), 0};
  if (description.pipe == Pipe::FIX && to == Space::L1) return {draining, costs().load_latency_cycles};
  const double rate = to == Space::L0B                                       ? costs().l0b_bytes_per_cycle
                      : to == Space::BiasTable || to == Space::FixpipeBuffer ? costs().table_bytes_per_cycle
                                                                             : costs().l0a_bytes_per_cycle;
  return {static_cast<double>(bytes) / rate + description.stalls, costs().load_latency_cycles};
}

void count_bytes(Pipe pipe, std::span<const Access> accesses, Counters& counters) {
  Space from = Space::None;
  Space to = Space::None;
  double read = 0;
  double written = 0;
  for (const Access& access : accesses) {
    const auto bytes = static_cast<double>(access.bytes());
    const bool reads = access.use == Use::Read;
    count_local(pipe, access.operand.space, reads || access.use == Use::Update, !reads, bytes, counters);
    if (!reads) {
      to = access.operand.space;
      written += bytes;
    } else if (from == Space::None || from == access.operand.space) {
      from = access.operand.space;
      read += bytes;
    }
  }
  if (from == Space::GM && to == Space::UB) counters.gm_to_ub += read;
  if (from == Space::GM && to == Space::L1) counters.gm_to_l1 += read;
  if (from == Space::UB && to == Space::GM) counters.ub_to_gm += written;
  if (from == Space::L1 && to == Space::GM) counters.l1_to_gm += written;
  if (from == Space::L0C) (to == Space::GM ? counters.l0c_to_gm : counters.l0c_to_l1) += written;
  if (pipe == Pipe::MTE1) counters.mte1_moved += written;
  if (pipe == Pipe::MTE2) counters.mte2_moved += from == Space::GM ? read : written;
  if (pipe == Pipe::MTE3) counters.mte3_moved += written;
  if (pipe == Pipe::FIX) counters.fix_moved += written;
}

}  // namespace ascendsim::timing
