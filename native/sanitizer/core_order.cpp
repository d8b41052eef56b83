#include "sanitizer/core_order.h"

#include <algorithm>

namespace ascendsim::sanitizer {
namespace {

constexpr uint64_t kLargestCount = 15;
// Signals past this many at one point merge into the last, which then stands for more than they did.
constexpr size_t kMostWaiting = 1024;

using CoreAndClock = std::pair<uint32_t, Clock>;

}  // namespace

Clock View::clock_of(const Pointer& view, uint32_t core) {
  if (!view) return {};
  const auto found = std::ranges::lower_bound(view->clocks_, core, {}, &CoreAndClock::first);
  return found != view->clocks_.end() && found->first == core ? found->second : Clock{};
}

void View::Sum::add(const Pointer& view) {
  if (!view || view == latest_) return;
  std::vector<CoreAndClock> merged;
  merged.reserve(std::max(clocks_.size(), view->clocks_.size()) + 1);
  auto own = clocks_.begin();
  is_latest_ = true;
  for (auto [core, clock] : view->clocks_) {
    for (; own != clocks_.end() && own->first < core; is_latest_ = false) merged.push_back(*own++);
    if (own != clocks_.end() && own->first == core) {
      is_latest_ &= clock.covers(own->second);
      clock |= own++->second;
    }
    merged.emplace_back(core, clock);
  }
  is_latest_ &= own == clocks_.end();
  merged.insert(merged.end(), own, clocks_.end());
  clocks_ = std::move(merged);
  latest_ = view;
}

void View::Sum::add(uint32_t core, const Clock& clock) {
  if (clock == Clock{}) return;
  is_latest_ = false;
  const auto place = std::ranges::lower_bound(clocks_, core, {}, &CoreAndClock::first);
  if (place != clocks_.end() && place->first == core) {
    place->second |= clock;
  } else {
    clocks_.emplace(place, core, clock);
  }
}

View::Pointer View::Sum::finish() {
  if (is_latest_) return latest_;
  const auto view = std::make_shared<View>();
  view->clocks_ = std::move(clocks_);
  return view;
}

void Meetings::post(Meeting meeting, Signal signal) {
  auto& waiting = waiting_[meeting];
  if (waiting.size() == kMostWaiting) {
    signal.count += waiting.back().count;
    waiting.pop_back();
  }
  waiting.push_back(std::move(signal));
}

Signal Meetings::take(Meeting meeting) {
  auto& waiting = waiting_.at(meeting);
  if (--waiting.front().count != 0) return waiting.front();
  Signal taken = std::move(waiting.front());
  waiting.pop_front();
  return taken;
}

const Signal* Meetings::oldest(Meeting meeting) const {
  const auto found = waiting_.find(meeting);
  return found == waiting_.end() || found->second.empty() ? nullptr : &found->second.front();
}

// A set is safe if the wait that made room for it happens before it.
void count_set(Outlook::Counter& counter, uint32_t receiver, uint32_t id, const Signal& signal,
               Notebook& sender) {
  if (std::exchange(counter.block, signal.block) != signal.block) counter.sets_before_block = counter.sets;
  if (++counter.sets - counter.sets_before_block <= kLargestCount) return;
  const uint64_t needed = counter.sets - kLargestCount;
  const Time known = View::clock_of(signal.view, receiver)[kLoads];
  if (needed <= counter.waits && counter.wait_times[needed % Outlook::kRemembered] <= known) return;
  if (!sender.is_new(Kind::Sync, signal.source)) return;
  sender.add(
      {Kind::Sync,
       Severity::Error,
       format("CrossCoreSetFlag may set flag %u more than %lu times ahead of its waits, which its counter "
              "cannot hold",
              id, kLargestCount),
       {location_of(signal.source)},
       "the board hangs once the receiver falls behind: have it set a second flag for each slot that it "
       "frees, and wait for that"},
      signal.block);
}

}  // namespace ascendsim::sanitizer
