// Happens-before within one core.
#pragma once
#include <utility>

#include "machine/pipes.h"
#include "sanitizer/clock.h"

namespace ascendsim::sanitizer {

// The scalar unit issues everything, so each pipe knows what it knows. Its loads are complete at once. Its
// stores are complete only once it signals, so all of those between two signals share a time.
class PipeOrder {
 public:
  void start_launch(bool auto_sync) {
    auto_sync_ = auto_sync;
    issued_ = copies_ = {};
    loaded_ = false;
  }

  // Whether the compiler puts a flag or a barrier between dependent accesses of these lanes.
  bool compiler_orders(Lane a, Lane b) const {
    return auto_sync_ && (is_scalar(a) || is_scalar(b) || (a == Pipe::V && b == Pipe::V));
  }
  bool auto_sync() const { return auto_sync_; }

  // What is complete before the next instruction of a pipe starts.
  const Clock& known(Pipe pipe) const { return known_[index_of(pipe)]; }
  const Clock& issued() const { return issued_; }

  // The same for an access to GM, in the lanes that reach it.
  Clock known_in_gm(Pipe pipe) const {
    constexpr Clock kLanesInGm{{-1, 0, 0, 0}, {-1, -1, -1, 0}};
    return (known(pipe) & kLanesInGm) + issued_.only(kLoads) + copies_;
  }
  Clock start_copy(Pipe pipe) {
    complete_loads();
    copies_.tick(kCopies);
    return known_in_gm(pipe);
  }
  // As if all copies so far were complete.
  Clock moment() const { return (issued_ & Clock{{}, {-1, -1, -1, 0}}) + copies_; }

  Time start_instruction(Pipe pipe) {
    if (pipe == Pipe::V && auto_sync_) barrier(pipe);
    issued_.tick(pipe);
    return issued_[pipe];
  }
  Time store_time() const { return issued_[kStores] + 1; }
  Time load_time() {
    loaded_ = true;
    return issued_[kLoads] + 1;
  }
  void complete_loads() {
    if (std::exchange(loaded_, false)) issued_.tick(kLoads);
  }
  void complete_stores() { learn(Pipe::S, reach(Pipe::S)); }

  // What is complete once a pipe has done all that it was given.
  Clock reach(Pipe pipe) {
    if (pipe == Pipe::S) issued_.tick(kStores);
    return known(pipe) | issued_.only(pipe);
  }

  void learn(Pipe pipe, const Clock& clock) {
    if (pipe != Pipe::S) {
      known_[index_of(pipe)] |= clock;
    } else {
      for (Clock& each : known_) each |= clock;
    }
  }

  void signal(Pipe pipe, uint32_t flag) { flags_[flag] = reach(pipe); }
  void await(Pipe pipe, uint32_t flag) { learn(pipe, flags_[flag]); }
  void barrier(Pipe pipe) { known_[index_of(pipe)] |= issued_.only(pipe); }
  void full_barrier() {
    issued_.tick(kStores);
    known_.fill(issued_);
  }

 private:
  Clock issued_;
  Clock copies_;
  bool auto_sync_ = false;
  bool loaded_ = false;
  std::array<Clock, kPipeCount> known_;
  std::array<Clock, kEventFlags + 2 * kMaxBuffers> flags_;
};

}  // namespace ascendsim::sanitizer
