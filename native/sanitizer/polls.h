// Cores may wait for each other by reading a flag in GM until it changes. Such a read is no race: the write
// that it sees happens before all that follows the loop.
//
// A poll that succeeds at once looks like any other read, so the compiler driver marks the loops that may end
// on what they read. Small reads within one are held back here, until the loop shows what it is.
#pragma once
#include "sanitizer/global_log.h"

namespace ascendsim::sanitizer {

class Polls {
 public:
  struct Held {
    Sighting sighting;
    bool repeats = false;
  };

  explicit Polls(GlobalLog& log) : log_(log) {}

  // Where loops are not marked, every read that could be a poll counts as one.
  void start_block(bool marks_loops) {
    marks_loops_ = marks_loops;
    depth_ = 0;
    watching_ = !marks_loops;
    drop();
  }

  bool is_watching() const { return watching_; }
  // Takes a read that could be of a flag. False if it cannot be, or the loop has read too much for a poll.
  bool hold(const Sighting& sighting, bool of_integers);
  void note_load() { loaded_ = true; }
  void note_flush() { flushed_ = true; }

  void enter_loop() {
    ++depth_;
    watching_ = true;
  }
  // Both return whether what is held was a poll, which the caller then settles and drops. Otherwise it is
  // logged.
  bool leave_loop();
  // The core does something that no poll does.
  bool interrupt() { return watching_ && stop_watching(); }

  const std::vector<Held>& held() const { return held_; }
  bool lacks_flush() const { return marks_loops_ && !flushed_; }
  void drop() {
    held_.clear();
    loaded_ = flushed_ = false;
  }

 private:
  bool stop_watching();
  void release();

  GlobalLog& log_;
  bool watching_ = false;
  bool marks_loops_ = false;
  bool loaded_ = false;
  bool flushed_ = false;
  uint32_t depth_ = 0;
  std::vector<Held> held_;
};

}  // namespace ascendsim::sanitizer
