// The modelled time of one launch, and where it went.
#pragma once
#include <optional>

#include "timing/core_clock.h"

namespace ascendsim::timing {

struct CoreProfile {
  bool is_cube;
  uint32_t group;
  uint32_t sub_block;
  Cycles start;
  Cycles end;
  Counters counters;
  std::array<uint64_t, kSpaceCount> used_bytes;  // up to the last that was written
  std::vector<Site> sites;                       // in a detailed profile
};

struct Profile {
  double start_us = 0;  // on the device's clock
  double duration_us = 0;
  bool polls = false;
  ByPipe<Cycles> most_busy{};   // each pipe's time on the core where that is longest
  Pipe bound = Pipe::S;         // the pipe for which that is longest
  std::optional<Site> dearest;  // its instruction that took longest there
  ByPipe<double> instructions{};
  double gm_read = 0;
  double gm_written = 0;

  // The rest is filled only in a detailed profile.
  bool detailed = false;
  std::vector<CoreProfile> cores;
  std::vector<BlockProfile> blocks;
  Timeline timeline;
};

}  // namespace ascendsim::timing
