#include "acl/profiling.h"

#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <set>

#include "acl/context.h"
#include "acl/environment.h"
#include "acl/immortal.h"
#include "acl/ranges.h"
#include "machine/modules.h"

namespace ascendsim::acl {
namespace {

using Mode = ProfileRequest::Mode;

constexpr size_t kMostFirstLaunches = 32;

std::atomic<bool> times_asked{false};

struct Selection {
  struct Device {
    uint64_t seen = 0;
    uint64_t profiled = 0;
  };

  std::mutex mutex;
  std::array<Device, kMaxDevices> devices{};
  std::set<std::pair<std::string, uint32_t>> first_launches;
};

std::vector<std::string> list_in(const char* name) {
  const std::string text = variable(name);
  const auto items = items_of(text);
  return {items.begin(), items.end()};
}

bool is_chosen_kernel(const char* name) {
  const auto matches = [name](const std::string& pattern) {
    return std::string_view(name).starts_with(pattern) || fnmatch(pattern.c_str(), name, 0) == 0;
  };
  return profile_request().kernels.empty() || std::ranges::any_of(profile_request().kernels, matches);
}

}  // namespace

ProfileRequest::ProfileRequest()
    : mode(variable("ASCENDSIM_PROFILE") == "first"      ? Mode::FirstOfEach
           : variable("ASCENDSIM_PROFILE") == "selected" ? Mode::Selected
                                                         : Mode::None),
      count(std::strtoull(variable("ASCENDSIM_PROFILE_COUNT").c_str(), nullptr, 10)),
      skipped(std::strtoull(variable("ASCENDSIM_PROFILE_SKIP").c_str(), nullptr, 10)),
      kernels(list_in("ASCENDSIM_PROFILE_KERNELS")),
      ranges(list_in("ASCENDSIM_PROFILE_RANGES")),
      kills(variable("ASCENDSIM_PROFILE_KILL") == "1") {}

const ProfileRequest& profile_request() { return immortal<ProfileRequest>(); }

LaunchSite LaunchSite::here() {
  LaunchSite site;
  const ProfileRequest& request = profile_request();
  if (environment().run_folder.empty()) return site;
  if (const auto context = find_current_context()) site.device = context->device;
  if (request.mode == Mode::None) return site;
  for (const OpenRange& range : open_ranges()) {
    site.ranges.push_back(range.name);
    site.in_chosen_range |= !range.in_domain && (std::ranges::count(request.ranges, range.name) != 0 ||
                                                 std::ranges::count(request.ranges, "*") != 0);
  }
  return site;
}

void ask_for_times() { times_asked = true; }

bool is_timed(bool asked) {
  if (asked || environment().timing == Timing::On) return true;
  return environment().timing == Timing::OnRequest && (times_asked || is_imported("ascendsim_system_cycle"));
}

bool select_for_profile(const Launch& launch, const LaunchSite& site) {
  const ProfileRequest& request = profile_request();
  if (request.mode == Mode::None) return false;
  auto& [mutex, devices, first_launches] = immortal<Selection>();
  const std::lock_guard lock(mutex);
  if (request.mode == Mode::FirstOfEach) {
    return first_launches.size() < kMostFirstLaunches &&
           first_launches.emplace(launch.kernel->name, launch.block_dim).second;
  }
  Selection::Device& device = devices[site.device];
  if (!request.ranges.empty() && !site.in_chosen_range) return false;
  if (++device.seen <= request.skipped || device.profiled >= request.count) return false;
  if (!is_chosen_kernel(launch.kernel->name)) return false;
  ++device.profiled;
  return true;
}

void end_if_complete(const LaunchSite& site) {
  Selection& selection = immortal<Selection>();
  const std::lock_guard lock(selection.mutex);
  if (!profile_request().kills || selection.devices[site.device].profiled < profile_request().count) return;
  std::fflush(nullptr);
  _exit(0);
}

}  // namespace ascendsim::acl
