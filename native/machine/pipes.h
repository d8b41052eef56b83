// A core's pipes. Each is a queue, but an instruction runs as soon as it is issued unless its pipe waits
// for a flag that is not yet set, so the queues are nearly always empty.
#pragma once
#include <array>
#include <deque>
#include <functional>

#include "machine/timer.h"

namespace ascendsim {

class Core;

inline constexpr uint32_t kEventIds = 8;

// Flags are numbered: first the hardware's events, then two for each buffer of a queue.
inline constexpr uint32_t kEventFlags = kPipeCount * kPipeCount * kEventIds;
inline constexpr uint32_t kMaxBuffers = 256;
constexpr uint32_t event_flag(Pipe from, Pipe to, uint32_t id) {
  return (index_of(from) * kPipeCount + index_of(to)) * kEventIds + id;
}
inline constexpr uint32_t kFlags = kEventFlags + 2 * kMaxBuffers;
// No HardEvent leads from pipe M to itself, so those flags are free for the unit flag.
constexpr uint32_t unit_flag_for(Pipe waiting) { return event_flag(Pipe::M, Pipe::M, waiting == Pipe::M); }
constexpr bool is_unit_flag(uint32_t flag) { return flag / 2 == unit_flag_for(Pipe::M) / 2; }
constexpr uint32_t queued_flag(uint32_t buffer) { return kEventFlags + 2 * buffer; }
constexpr uint32_t freed_flag(uint32_t buffer) { return queued_flag(buffer) + 1; }
constexpr uint32_t buffer_of(uint32_t flag) { return (flag - kEventFlags) / 2; }

// Such as "event 0 of HardEvent::MTE2_V".
std::string name_flag(uint32_t flag);

class Pipes {
 public:
  explicit Pipes(Core& core) : core_(core) {}

  bool stalled(Pipe pipe) const { return (stalled_ >> index_of(pipe) & 1) != 0; }
  bool any_stalled() const { return stalled_ != 0; }

  // Queues work behind a stalled pipe's wait.
  void defer(Pipe pipe, std::function<void()> work);

  // `pipe` raises the flag once its earlier work is done.
  void signal(const char* name, Pipe pipe, uint32_t flag, SourceLine source) {
    if (stalled_ == 0 && logs_at_once(SyncSide::Signal, pipe, flag)) [[likely]] {
      ++raised_[flag];
      if (monitor_ != nullptr) monitor_->signal(pipe, flag);
    } else {
      signal_in_turn(name, pipe, flag, source);
    }
  }

  // `pipe` starts nothing more until the flag is raised, and then lowers it.
  void await(const char* name, Pipe pipe, uint32_t flag, SourceLine source) {
    if (!lower_at_once(pipe, flag)) [[unlikely]]
      return await_in_turn(name, pipe, flag, source);
    if (monitor_ != nullptr) monitor_->await(pipe, flag);
  }

  // The common case of `await`, with nothing to wait for and nobody to tell. Returns whether this was one.
  bool await_at_once(Pipe pipe, uint32_t flag) { return monitor_ == nullptr && lower_at_once(pipe, flag); }

  void barrier(Pipe pipe, SourceLine source);

  // Runs `work` when all that was issued to the pipe before it has run.
  template <class Work>
  void in_turn(Pipe pipe, const Work& work) {
    if (stalled(pipe)) {
      defer(pipe, work);
    } else {
      work();
    }
  }

  // The scalar unit waits for a pipe, or with Pipe::All for every pipe. Only the scalar unit issues
  // signals, so if that pipe is stalled this is a deadlock.
  void finish(Pipe pipe, SourceLine source) {
    if (pipe == Pipe::All ? any_stalled() : stalled(pipe)) fail_stalled(pipe, source);
    if (timer_ != nullptr && pipe != Pipe::All) timer_->join(pipe);
  }

  void lower(uint32_t flag) { raised_[flag] = 0; }
  void reset(CoreTimer* timer, CoreMonitor* monitor);

 private:
  static constexpr uint32_t kNoFlag = UINT32_MAX;
  struct Waiting {
    uint32_t flag;  // what must be raised before `work` runs, or kNoFlag
    SourceLine source;
    std::function<void()> work;
  };

  __attribute__((always_inline)) bool logs_at_once(SyncSide side, Pipe pipe, uint32_t flag) {
    return timer_ == nullptr || timer_->log_flag(side, pipe, flag, flag >= kEventFlags);
  }

  __attribute__((always_inline)) bool lower_at_once(Pipe pipe, uint32_t flag) {
    if (stalled_ != 0 || raised_[flag] == 0 || !logs_at_once(SyncSide::Await, pipe, flag)) return false;
    --raised_[flag];
    return true;
  }

  void signal_in_turn(const char* name, Pipe pipe, uint32_t flag, SourceLine source);
  void await_in_turn(const char* name, Pipe pipe, uint32_t flag, SourceLine source);
  void note(SyncSide side, const char* name, Pipe pipe, uint32_t flag, SourceLine source);
  void queue(Pipe pipe, Waiting waiting);
  void drain();
  [[noreturn]] void fail_stalled(Pipe pipe, SourceLine source);

  Core& core_;
  CoreMonitor* monitor_ = nullptr;
  CoreTimer* timer_ = nullptr;
  uint32_t stalled_ = 0;  // a bit for each pipe whose queue is not empty
  bool draining_ = false;
  // Counts rather than bits: a pipe here runs as early as it can, and may set a flag again before a
  // wait that comes first on the board.
  std::array<uint32_t, kFlags> raised_{};
  std::array<std::deque<Waiting>, kPipeCount> queues_;
};

}  // namespace ascendsim
