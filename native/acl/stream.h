// A stream runs work on the thread that queues it, at once. Only work that stands behind an unsatisfied
// wait is kept for later, and the thread that satisfies the wait then runs it.
#pragma once
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "acl/failure.h"
#include "sanitizer/host_order.h"

namespace ascendsim::acl {

inline constexpr int32_t kNoTimeout = -1;

// A point that a stream or the host reaches once, and that others can wait for.
class Mark {
 public:
  struct Time {
    static Time now();

    std::chrono::steady_clock::time_point on_host;
    double modelled_us;
  };

  // When it was reached; empty until then. A host that sees a time knows that the work before it is done.
  std::optional<Time> time() const;
  void reach_from_host();
  void wait(int32_t timeout_ms) const;

 private:
  friend class Stream;
  std::optional<Time> time_;
  sanitizer::Point point_;
};

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  // What it throws becomes the stream's fault. Later work still runs.
  using Work = std::function<void()>;

  Stream(aclrtContext context, int32_t device) : context(context), device(device) {}

  void submit(Work work) { enqueue({.work = std::move(work)}); }
  void reach(std::shared_ptr<Mark> mark) { enqueue({.reached = std::move(mark)}); }
  // A null mark holds nothing up.
  void await(std::shared_ptr<Mark> mark) { enqueue({.awaited = std::move(mark)}); }

  bool idle() const;
  void wait(int32_t timeout_ms) const;
  // Throws the first fault since the last call, if there was one.
  void throw_fault();
  // Drops the work that has not started.
  void abandon();

  void* const context;
  const int32_t device;

 private:
  friend class Mark;
  struct Step {
    std::shared_ptr<Mark> awaited;
    Work work;
    std::shared_ptr<Mark> reached;
    std::vector<uint64_t> stack;  // of the call that queued it, if that has returned by the time it runs
  };
  using Lock = std::unique_lock<std::mutex>;

  static void run_ready_streams(Lock& lock);
  void enqueue(Step step);
  void run_next(Lock& lock);
  bool running() const { return runner_ != std::thread::id(); }
  bool ready() const { return !running() && (!steps_.front().awaited || steps_.front().awaited->time_); }
  bool drained() const { return !running() && steps_.empty(); }

  std::deque<Step> steps_;
  std::thread::id runner_;  // the thread that is running a step
  std::optional<Failure> fault_;
  const std::shared_ptr<sanitizer::Timeline> timeline_ = std::make_shared<sanitizer::Timeline>();
};

}  // namespace ascendsim::acl
