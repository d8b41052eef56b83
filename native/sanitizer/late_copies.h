// The late schedule. A copy is checked when its pipe starts it, but moves its bytes only when something that
// it happens before is about to run. So a missing flag gives wrong values, and a kernel without races the
// same ones.
#pragma once
#include <deque>

#include "machine/core.h"
#include "sanitizer/clock.h"
#include "sanitizer/footprint.h"

namespace ascendsim::sanitizer {

class LateCopies {
 public:
  explicit LateCopies(Core& core) : core_(core) {}

  void clear() { waiting_.clear(); }

  // Keeps the instruction whose accesses are in Core::declared, unless it is one that cannot wait.
  bool postpone(Pipe pipe, Time time, const Clock& known, SourceLine source, const Arithmetic& arithmetic);
  // Runs those that a clock counts as complete, the latest first.
  void complete(const Clock& clock) {
    if (!waiting_.empty()) complete_some(clock);
  }
  // The same for those that touch this part of GM.
  void complete(Span global);
  // Another core may be polling for one, so none waits for more than a few turns.
  void complete_overdue();
  // Gives other cores the chance to run ahead of them, and then runs all.
  void complete_last();

 private:
  struct Copy {
    Pipe pipe;
    Time time;
    Clock known;
    Span global;
    uint64_t turn;
    SourceLine source;
    std::vector<std::max_align_t> instruction;
    void (*execute)(const void* instruction, Core& core, SourceLine source);
  };

  void complete_some(const Clock& clock);
  void complete_where(auto&& is_due);

  Core& core_;
  std::deque<Copy> waiting_;
};

}  // namespace ascendsim::sanitizer
