// Happens-before between cores.
#pragma once
#include <deque>
#include <memory>
#include <unordered_map>

#include "sanitizer/notebook.h"

namespace ascendsim::sanitizer {

// What a core knows to be complete on all cores. Views never change, so those who know the same share one.
class View {
 public:
  using Pointer = std::shared_ptr<const View>;  // null knows nothing

  // Builds the view that knows all that it is given.
  class Sum {
   public:
    void add(const Pointer& view);
    void add(uint32_t core, const Clock& clock);
    Pointer finish();

   private:
    Pointer latest_;
    bool is_latest_ = false;  // nothing else has added to it
    std::vector<std::pair<uint32_t, Clock>> clocks_;
  };

  static Clock clock_of(const Pointer& view, uint32_t core);
  size_t bytes() const { return clocks_.size() * sizeof clocks_[0]; }

 private:
  std::vector<std::pair<uint32_t, Clock>> clocks_;  // by rising core
};

struct Signal {
  View::Pointer view;
  uint32_t core = 0;
  Clock clock;  // of that core, beyond the view
  SourceLine source;
  uint32_t block = 0;
  uint64_t count = 1;
};

// One core's side. Only its scalar unit waits for other cores, so all of its pipes share one view.
struct Outlook {
  static constexpr uint32_t kRemembered = 16;

  const View::Pointer& view() const { return views[epoch % kRemembered]; }
  // An earlier view, or a later one than that if it is forgotten.
  const View::Pointer& view_at(uint32_t then) const {
    return views[(epoch - then < kRemembered ? then : epoch + 1) % kRemembered];
  }
  void advance(View::Pointer view) { views[++epoch % kRemembered] = std::move(view); }

  uint32_t epoch = 0;  // counts its views
  std::array<View::Pointer, kRemembered> views;
  std::vector<std::pair<Meeting, Signal>> sent;  // in this round

  // The counter of a cross-core flag that it receives.
  struct Counter {
    uint64_t sets = 0;
    uint64_t waits = 0;
    uint64_t sets_before_block = 0;
    uint32_t block = 0;
    std::array<Time, kRemembered> wait_times{};  // in the lane of loads
  };
  std::unordered_map<uint32_t, Counter> counters;
};

// The signals that are on their way.
class Meetings {
 public:
  void clear() {
    if (!waiting_.empty()) waiting_.clear();
  }
  void post(Meeting meeting, Signal signal);
  // A core calls it on its own thread, for a signal that the machine has given to it alone.
  Signal take(Meeting meeting);
  const Signal* oldest(Meeting meeting) const;

 private:
  std::unordered_map<Meeting, std::deque<Signal>> waiting_;
};

// Counts a set of a cross-core flag, and reports it to its sender if the counter may be full.
void count_set(Outlook::Counter& counter, uint32_t receiver, uint32_t id, const Signal& signal,
               Notebook& sender);

}  // namespace ascendsim::sanitizer
