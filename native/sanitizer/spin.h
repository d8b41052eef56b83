// Proves that a poll cannot end by itself: the core comes round to it in exactly the state of the time
// before.
#pragma once
#include "machine/core.h"

namespace ascendsim::sanitizer {

class Spin {
 public:
  // Looks at the next few times round.
  void arm() { *this = Spin(kLooks); }
  void disarm() { *this = Spin(); }
  Spin() = default;

  // On the core's fiber, each time that it reads the first flag of a poll.
  void note_poll(const Core& core, SourceLine source) {
    if (looks_ != 0) [[unlikely]]
      look(core, source);
  }

  // The line of the poll, once it is proved endless.
  const std::optional<SourceLine>& endless() const { return endless_; }

 private:
  static constexpr int kLooks = 4;

  explicit Spin(int looks) : looks_(looks) {}
  void look(const Core& core, SourceLine source);

  int looks_ = 0;
  std::optional<size_t> frames_;  // hashes of the state
  std::optional<size_t> memory_;
  std::optional<SourceLine> endless_;
};

}  // namespace ascendsim::sanitizer
