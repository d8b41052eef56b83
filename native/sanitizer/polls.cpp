#include "sanitizer/polls.h"

#include <algorithm>

namespace ascendsim::sanitizer {
namespace {

// A loop that has not flushed may still be a poll that succeeded at once, but not of many flags.
constexpr size_t kMostFlagsUnflushed = 4;
constexpr size_t kMostFlags = 2 * 72;

}  // namespace

bool Polls::hold(const Sighting& sighting, bool of_integers) {
  if (writes(sighting.origin.touch) || !of_integers || sighting.footprint.bytes() > kMostPolledBytes)
    return false;
  const auto same = std::ranges::find_if(held_, [&](const Held& held) {
    return held.sighting.footprint == sighting.footprint &&
           held.sighting.origin.touch == sighting.origin.touch;
  });
  if (same != held_.end()) {
    *same = {sighting, true};
    return true;
  }
  const bool goes_past_cache = flushed_ || !is_scalar(sighting.origin.lane);
  if (held_.size() >= (goes_past_cache ? kMostFlags : kMostFlagsUnflushed)) return false;
  held_.push_back({sighting});
  return true;
}

void Polls::release() {
  for (const Held& held : held_) log_.add(held.sighting);
  drop();
}

bool Polls::leave_loop() {
  depth_ -= depth_ != 0 ? 1 : 0;
  watching_ &= depth_ != 0;
  if (loaded_ && !held_.empty()) return true;
  release();
  return false;
}

bool Polls::stop_watching() {
  if (!marks_loops_ && loaded_) return !held_.empty();
  watching_ = !marks_loops_;
  release();
  return false;
}

}  // namespace ascendsim::sanitizer
