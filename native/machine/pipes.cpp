#include "machine/pipes.h"

#include <bit>

#include "machine/core.h"

namespace ascendsim {
namespace {

// A kernel that issues this much behind one wait is not going to set the flag.
constexpr size_t kMaxWaiting = 1 << 16;

}  // namespace

std::string name_flag(uint32_t flag) {
  if (flag >= kEventFlags) return "a queue's buffer";
  const uint32_t pair = flag / kEventIds;
  return format("event %u of HardEvent::%s_%s", flag % kEventIds,
                name_of(static_cast<Pipe>(pair / kPipeCount)), name_of(static_cast<Pipe>(pair % kPipeCount)));
}

void Pipes::reset(CoreTimer* timer, CoreMonitor* monitor) {
  if (stalled_ != 0) {
    for (auto& waiting : queues_) waiting.clear();
  }
  stalled_ = 0;
  timer_ = timer;
  monitor_ = monitor;
  draining_ = false;
  std::fill_n(raised_.begin(), kEventFlags, 0);
}

inline void Pipes::note(SyncSide side, const char* name, Pipe pipe, uint32_t flag, SourceLine source) {
  if (monitor_ != nullptr)
    side == SyncSide::Signal ? monitor_->signal(pipe, flag) : monitor_->await(pipe, flag);
  if (timer_ != nullptr && timer_->pass_flag(side, name, pipe, flag, source)) core_.yield();
}

void Pipes::queue(Pipe pipe, Waiting waiting) {
  const SourceLine source = waiting.source;
  queues_[index_of(pipe)].push_back(std::move(waiting));
  stalled_ |= 1U << index_of(pipe);
  if (queues_[index_of(pipe)].size() > kMaxWaiting) fail_stalled(pipe, source);
}

void Pipes::defer(Pipe pipe, std::function<void()> work) {
  queue(pipe, {kNoFlag, core_.last_source, std::move(work)});
}

void Pipes::signal_in_turn(const char* name, Pipe pipe, uint32_t flag, SourceLine source) {
  in_turn(pipe, [=, this] {
    note(SyncSide::Signal, name, pipe, flag, source);
    ++raised_[flag];
    if (stalled_ != 0 && !draining_) drain();
  });
}

void Pipes::await_in_turn(const char* name, Pipe pipe, uint32_t flag, SourceLine source) {
  const auto pass = [=, this] { note(SyncSide::Await, name, pipe, flag, source); };
  if (!stalled(pipe) && raised_[flag] != 0) {
    --raised_[flag];
    pass();
    return;
  }
  queue(pipe, {flag, source, pass});
  if (pipe == Pipe::S) fail_stalled(pipe, {});
}

void Pipes::barrier(Pipe pipe, SourceLine source) {
  const auto pass = [=, this] {
    if (timer_ != nullptr) timer_->barrier(pipe, source);
    if (monitor_ != nullptr) monitor_->barrier(pipe);
  };
  if (pipe == Pipe::All) {
    finish(pipe, source);
    core_.settle_atomics();
    pass();
  } else if (timer_ != nullptr || monitor_ != nullptr) {
    in_turn(pipe, pass);
  }
}

void Pipes::drain() {
  draining_ = true;
  for (bool moved = true; moved;) {
    moved = false;
    for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
      auto& waiting = queues_[pipe];
      while (!waiting.empty() && (waiting.front().flag == kNoFlag || raised_[waiting.front().flag] != 0)) {
        if (waiting.front().flag != kNoFlag) --raised_[waiting.front().flag];
        waiting.front().work();
        waiting.pop_front();
        moved = true;
      }
      if (waiting.empty()) stalled_ &= ~(1U << pipe);
    }
  }
  draining_ = false;
}

void Pipes::fail_stalled(Pipe pipe, SourceLine source) {
  const size_t first = pipe == Pipe::All ? std::countr_zero(stalled_) : index_of(pipe);
  Finding finding{Kind::Deadlock,
                  Severity::Error,
                  format("pipe %s waits for ever for %s", name_of(static_cast<Pipe>(first)),
                         name_flag(queues_[first].front().flag).c_str()),
                  {},
                  "every WaitFlag needs a SetFlag of the same event and id that can run before it"};
  for (size_t offset = 0; offset < kPipeCount; ++offset) {
    const size_t each = (first + offset) % kPipeCount;
    if (queues_[each].empty()) continue;
    const Waiting& head = queues_[each].front();
    finding.locations.push_back(location_of(
        head.source,
        format("pipe %s waits for %s", name_of(static_cast<Pipe>(each)), name_flag(head.flag).c_str())));
  }
  if (source.file != nullptr)
    finding.locations.push_back(location_of(source, "the core cannot get past this"));
  core_.fail(std::move(finding));
}

namespace abi {

int32_t ascendsim_flag(const Flag* record) {
  Core& core = current_core();
  const SourceLine source = record->header;
  if (record->from == Pipe::All || record->to == Pipe::All) {
    core.fail(Kind::Parameter, source, "an event joins two single pipes, not PIPE_ALL");
  }
  uint8_t& taken = core.scalar.taken_event_ids[event_flag(record->from, record->to, 0) / kEventIds];
  if (record->op == FlagOp::FetchId || record->op == FlagOp::AllocId) {
    const int id = std::countr_one(taken);
    if (id == kEventIds) {
      core.fail(Kind::Sync, source, "all %u ids of HardEvent::%s_%s are taken: call ReleaseEventID",
                kEventIds, name_of(record->from), name_of(record->to));
    }
    if (record->op == FlagOp::AllocId) taken |= 1U << id;
    return id;
  }

  const char* api = record->op == FlagOp::Set    ? "SetFlag"
                    : record->op == FlagOp::Wait ? "WaitFlag"
                                                 : "ReleaseEventID";
  if (record->id < 0 || record->id >= static_cast<int32_t>(kEventIds)) {
    core.fail(Kind::Sync, source, "%s: the event id is %d, but the hardware has 0 to %u", api, record->id,
              kEventIds - 1);
  }
  core.step(source);
  if (core.monitor != nullptr && record->op != FlagOp::ReleaseId) core.monitor->issue_flag(*record);
  const uint32_t flag = event_flag(record->from, record->to, record->id);
  if (record->op == FlagOp::Set) {
    core.pipes.signal(api, record->from, flag, source);
  } else if (record->op == FlagOp::Wait) {
    core.pipes.await(api, record->to, flag, source);
    if (record->to == Pipe::S) core.settle_atomics();  // a raw pointer may read them next
  } else {
    taken &= ~(1U << record->id);
  }
  return record->id;
}

void ascendsim_barrier(const Barrier* record) {
  Core& core = current_core();
  if (record->pipe == Pipe::S) {
    core.fail(Kind::Sync, record->header,
              "PipeBarrier<PIPE_S> is a hardware fault: the scalar pipe orders itself");
  }
  core.step(record->header);
  if (core.monitor != nullptr) core.monitor->issue_barrier(record->pipe, record->header);
  core.pipes.barrier(record->pipe, record->header);
}

}  // namespace abi
}  // namespace ascendsim
