// The runtime's own settings, read once from the environment.
#pragma once
#include <cstdint>
#include <string>

#include "acl/suppression.h"

namespace ascendsim::acl {

inline constexpr int32_t kMaxDevices = 16;

enum class Timing : uint8_t { Off, OnRequest, On };

// Empty if it is not set.
std::string variable(const char* name);

struct Environment {
  Environment();

  int32_t devices = 1;                    // ASCENDSIM_DEVICES
  std::string run_folder;                 // ASCENDSIM_RUN_DIR: where records go; empty for nowhere
  Timing timing;                          // ASCENDSIM_TIMING; without it, on if there are records
  uint64_t mstx_tool;                     // ASCENDSIM_MSTX_TOOL
  bool prints_findings;                   // ASCENDSIM_QUIET=1 leaves that to whoever reads the records
  bool finds_leaks;                       // ASCENDSIM_LEAK_CHECK
  bool finds_unused;                      // ASCENDSIM_UNUSED_CHECK
  std::vector<Suppression> suppressions;  // ASCENDSIM_SUPPRESS
  std::string error;                      // one line if a variable is wrong, the machine's included
};

const Environment& environment();

}  // namespace ascendsim::acl
