#include "acl/ranges.h"

#include <unistd.h>

#include <map>
#include <mutex>

#include "acl/immortal.h"
#include "acl/profiling.h"
#include "acl/records.h"
#include "timing/model.h"

namespace ascendsim::acl {
namespace {

struct Ranges {
  std::mutex mutex;
  std::map<uint64_t, OpenRange> open;
  uint64_t last_id = 0;
};

bool is_profiled() { return profile_request().mode != ProfileRequest::Mode::None; }

}  // namespace

uint64_t start_range(const char* name, bool in_domain) {
  if (!is_profiled() || name == nullptr) return 0;
  auto& [mutex, open, last_id] = immortal<Ranges>();
  const std::lock_guard lock(mutex);
  open[++last_id] = {name, in_domain, gettid(), timing::device_time()};
  return last_id;
}

void end_range(uint64_t id) {
  auto& [mutex, open, last_id] = immortal<Ranges>();
  const std::lock_guard lock(mutex);
  if (const auto ended = open.extract(id)) record_range(ended.mapped(), timing::device_time());
}

void mark(const char* name) { end_range(start_range(name, true)); }

std::vector<OpenRange> open_ranges() {
  auto& [mutex, open, last_id] = immortal<Ranges>();
  const std::lock_guard lock(mutex);
  std::vector<OpenRange> own;
  for (const auto& [id, range] : open) {
    if (range.thread == gettid()) own.push_back(range);
  }
  return own;
}

}  // namespace ascendsim::acl
