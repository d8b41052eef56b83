// The paths along which DataCopy can move bytes.
#pragma once
#include "machine/core.h"

namespace ascendsim {

struct Path {
  Pipe pipe;
  bool on_cube;
  uint32_t unit;  // bytes in one block of a burst's length
};

inline constexpr uint32_t kMaxBursts = 4095;
inline constexpr const char* kDataCopy = "DataCopy";

[[noreturn]] __attribute__((cold)) void fail_path(Core& core, SourceLine source, const char* api, Space to,
                                                  Space from);

__attribute__((always_inline)) inline Path path_of(Core& core, SourceLine source, const char* api, Space to,
                                                   Space from) {
  if (from == Space::GM) {
    if (to == Space::UB || to == Space::L1) return {Pipe::MTE2, to == Space::L1, kBlockBytes};
  } else if (from == Space::UB) {
    if (to == Space::GM) return {Pipe::MTE3, false, kBlockBytes};
    if (to == Space::UB) return {Pipe::V, false, kBlockBytes};
  } else if (from == Space::L1) {
    if (to == Space::GM) return {Pipe::MTE3, true, kBlockBytes};
    if (to == Space::BiasTable) return {Pipe::MTE1, true, alignment_of(to)};
    if (to == Space::FixpipeBuffer) return {Pipe::FIX, true, alignment_of(to)};
  }
  fail_path(core, source, api, to, from);
}

}  // namespace ascendsim
