// What is counted for each block on each core, for the profiler's tables.
#pragma once
#include <array>

#include "machine/names.h"
#include "timing/costs.h"

namespace ascendsim::timing {

// Bytes, unless the name says otherwise. L2 counts sectors.
// clang-format off
#define ASCENDSIM_COUNTERS(X) \
  X(gm_read) X(gm_written) X(gm_to_ub) X(ub_to_gm) X(gm_to_l1) X(l1_to_gm) X(l0c_to_gm) X(l0c_to_l1) \
  X(l1_read) X(l1_written) X(l0a_read) X(l0a_written) X(l0b_read) X(l0b_written) X(l0c_read_by_cube) \
  X(l0c_written) X(ub_read_by_vector) X(ub_written_by_vector) X(mte1_moved) X(mte2_moved) X(mte3_moved) \
  X(fix_moved) X(cube_operations) X(cube_float_instructions) X(cube_int_instructions) \
  X(cube_half_cycles) X(cube_int8_cycles) X(vector_operations) X(vector_float_cycles) \
  X(vector_half_cycles) X(vector_int32_cycles) X(vector_int16_cycles) X(vector_other_cycles) \
  X(group_conflict_cycles) X(bank_conflict_cycles) X(l2_read_hits) X(l2_read_misses) X(l2_write_hits) \
  X(l2_write_misses) X(cube_ideal_cycles) X(vector_ideal_cycles) X(hbm_bytes) X(gm_requests) \
  X(crowded_requests) X(unaligned_requests)
// clang-format on

template <class T>
using ByPipe = std::array<T, kPipeCount>;

struct Counters {
#define ASCENDSIM_FIELD(name) double name = 0;
  ASCENDSIM_COUNTERS(ASCENDSIM_FIELD)
#undef ASCENDSIM_FIELD
  ByPipe<double> instructions{};  // for S, loads and stores
  ByPipe<Cycles> busy{};
  ByPipe<Cycles> waiting{};  // for flags

  // Most are read only in a detailed profile.
  void clear(bool all) {
    if (all) *this = {};
    gm_read = gm_written = 0;
    instructions = busy = {};
  }

  Counters& operator+=(const Counters& other) {
#define ASCENDSIM_ADD(name) name += other.name;
    ASCENDSIM_COUNTERS(ASCENDSIM_ADD)
#undef ASCENDSIM_ADD
    for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
      instructions[pipe] += other.instructions[pipe];
      busy[pipe] += other.busy[pipe];
      waiting[pipe] += other.waiting[pipe];
    }
    return *this;
  }
};

}  // namespace ascendsim::timing
