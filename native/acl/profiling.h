// Which launches are timed, and which of those are profiled in detail.
#pragma once
#include <string>
#include <vector>

#include "machine/launch.h"

namespace ascendsim::acl {

// What the profiler asks for, read from the environment.
struct ProfileRequest {
  enum class Mode : uint8_t { None, FirstOfEach, Selected };

  ProfileRequest();

  Mode mode;                         // ASCENDSIM_PROFILE: "first" or "selected"
  uint64_t count;                    // ASCENDSIM_PROFILE_COUNT
  uint64_t skipped;                  // ASCENDSIM_PROFILE_SKIP
  std::vector<std::string> kernels;  // ASCENDSIM_PROFILE_KERNELS: patterns; none for any kernel
  std::vector<std::string> ranges;   // ASCENDSIM_PROFILE_RANGES: names, or "*"; none if ranges do not select
  bool kills;                        // ASCENDSIM_PROFILE_KILL
};

const ProfileRequest& profile_request();

// Where a launch was made. It is noted when the launch is queued, on that thread.
struct LaunchSite {
  static LaunchSite here();

  int32_t device = 0;
  std::vector<std::string> ranges;  // the thread's open mstx ranges
  bool in_chosen_range = false;
};

// From now on launches are timed, unless ASCENDSIM_TIMING is 0.
void ask_for_times();
bool is_timed(bool asked);

// Counts the launch, so call it once for each.
bool select_for_profile(const Launch& launch, const LaunchSite& site);
// Ends the process if that was asked for, and the last launch has been profiled.
void end_if_complete(const LaunchSite& site);

}  // namespace ascendsim::acl
