// The unit flag, with which Mmad and Fixpipe hand L0C to each other without events.
#pragma once
#include "machine/core.h"

namespace ascendsim {

// The hardware keeps a flag for each 512 bytes of L0C. Here an instruction that uses the flag waits for
// all that the other pipe was given before it, which yields the same values.
inline void wait_for_unit_flag(Core& core, SourceLine source, const char* api, Pipe pipe,
                               uint32_t unit_flag) {
  if (unit_flag == 0) return;
  core.require_range(source, api, "a unitFlag other than 0", unit_flag, 2, 3);
  const uint32_t flag = unit_flag_for(pipe);
  core.pipes.signal("unitFlag", pipe == Pipe::M ? Pipe::FIX : Pipe::M, flag, source);
  core.pipes.await("unitFlag", pipe, flag, source);
}

}  // namespace ascendsim
