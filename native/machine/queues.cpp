// The operations of TQue and TBuf. A misuse that the board survives is a warning; one that hangs it or
// hands out the wrong buffer fails the launch.
//
// A kernel makes several of these calls for each instruction. So they take no step, and their rare cases
// are tail calls, which spares them a stack frame.
#include <utility>

#include "machine/core.h"

namespace ascendsim {
namespace {

Queue& live_queue(Core& core, uint16_t id, const char* api, SourceLine source) {
  Queue& queue = core.buffers.queue(id);
  if (queue.pool == 0) [[unlikely]] {
    core.fail(Kind::Sync, source,
              "%s on a queue or buffer that InitBuffer has not set up, or whose TPipe is gone", api);
  }
  return queue;
}

Buffer& live_buffer(Core& core, uint16_t id, const char* api, SourceLine source) {
  Buffer& buffer = core.buffers.buffer(id);
  if (buffer.queue == 0 || id >= abi::kFirstPlacedTag) [[unlikely]]
    core.fail(Kind::Sync, source, "%s of a tensor that did not come from AllocTensor", api);
  return buffer;
}

[[noreturn]] __attribute__((cold, noinline)) void fail_exhausted(Core& core, const Queue& queue,
                                                                 SourceLine source) {
  core.fail({Kind::Deadlock,
             Severity::Error,
             format("AllocTensor waits for ever: all %u buffers of the queue are in use", queue.buffer_count),
             {location_of(source), location_of(queue.source, "the queue")},
             "call FreeTensor on an earlier tensor first, or give InitBuffer more buffers"});
}

__attribute__((noinline)) Operand await_buffer(Core& core, const char* api, Pipe pipe, uint32_t flag,
                                               SourceLine source) {
  core.pipes.await(api, pipe, flag, source);
  return core.buffers.buffer(buffer_of(flag)).operand;
}

// On the board a push to a full queue overwrites an entry, which is harmless if that one is stale.
__attribute__((cold, noinline)) void push_to_full(uint16_t id, uint16_t pushed, Pipe from, Pipe to,
                                                  SourceLine source) {
  Core& core = current_core();
  Queue& queue = core.buffers.queue(id);
  if (queue.oldest() != pushed && core.buffers.buffer(queue.oldest()).state == Buffer::State::Queued) {
    core.fail({Kind::Sync,
               Severity::Error,
               format("EnQue on a full queue of depth %u", queue.depth),
               {location_of(source), location_of(queue.source, "the queue")},
               "call DeQue first, or raise the depth, which is the second template argument of TQue"});
  }
  core.warn(Kind::Sync, source, "EnQue replaces an entry that was never taken with DeQue");
  ++queue.popped;
  abi::ascendsim_queue_push(id, pushed, from, to, source.file, source.line);
}

// The buffer goes round as if AllocTensor had handed it out.
__attribute__((cold, noinline)) void push_freed(uint16_t id, uint16_t pushed, Pipe from, Pipe to,
                                                SourceLine source) {
  Core& core = current_core();
  core.warn(Kind::Sync, source, "EnQue of a tensor that FreeTensor has given back");
  core.buffers.buffer(pushed).freed = false;
  core.pipes.await("EnQue", core.buffers.queue(id).producer, freed_flag(pushed), source);
  abi::ascendsim_queue_push(id, pushed, from, to, source.file, source.line);
}

__attribute__((cold, noinline)) void free_unheld(uint16_t queue, uint16_t buffer, SourceLine source) {
  Core& core = current_core();
  Buffer& freed = core.buffers.buffer(buffer);
  const bool idle = freed.state == Buffer::State::Idle;
  core.warn(Kind::Sync, source, "FreeTensor of a tensor that is %s",
            idle ? "already free" : "still in its queue");
  if (idle) return;
  freed.state = Buffer::State::Held;
  abi::ascendsim_queue_free(queue, buffer, source.file, source.line);
}

}  // namespace

namespace abi {

Operand ascendsim_queue_buffer(uint16_t queue, const char* file, uint32_t line) {
  Core& core = current_core();
  return core.buffers.buffer(live_queue(core, queue, "Get", {file, line}).last_allocated).operand;
}

Operand ascendsim_queue_alloc(uint16_t queue, const char* file, uint32_t line) {
  Core& core = current_core();
  const SourceLine source{file, line};
  Queue& from = live_queue(core, queue, "AllocTensor", source);
  uint16_t id = from.last_allocated;
  for (uint32_t tried = 0; tried < from.buffer_count; ++tried) {
    id = core.buffers.buffer(id).next;
    Buffer& buffer = core.buffers.buffer(id);
    if (buffer.state != Buffer::State::Idle) continue;
    buffer.state = Buffer::State::Held;
    from.last_allocated = id;
    if (!std::exchange(buffer.freed, false) || core.pipes.await_at_once(from.producer, freed_flag(id)))
      return buffer.operand;
    return await_buffer(core, "AllocTensor", from.producer, freed_flag(id), source);
  }
  fail_exhausted(core, from, source);
}

void ascendsim_queue_push(uint16_t queue, uint16_t buffer, Pipe from, Pipe to, const char* file,
                          uint32_t line) {
  Core& core = current_core();
  const SourceLine source{file, line};
  Queue& into = live_queue(core, queue, "EnQue", source);
  Buffer& pushed = live_buffer(core, buffer, "EnQue", source);
  if (pushed.freed) [[unlikely]]
    return push_freed(queue, buffer, from, to, source);
  if (into.depth != 0) {
    if (into.queued() == into.depth) [[unlikely]]
      return push_to_full(queue, buffer, from, to, source);
    into.ring[into.pushed++ % kBuffersPerPipe] = buffer;
  }
  pushed.state = Buffer::State::Queued;
  pushed.reader = to == Pipe::All ? into.consumer : to;
  core.pipes.signal("EnQue", from == Pipe::All ? into.producer : from, queued_flag(buffer), source);
}

Operand ascendsim_queue_pop(uint16_t queue, uint16_t buffer, const char* file, uint32_t line) {
  Core& core = current_core();
  const SourceLine source{file, line};
  Queue& from = live_queue(core, queue, "DeQue", source);
  if (from.depth != 0) {
    if (from.queued() == 0) [[unlikely]]
      core.fail(Kind::Sync, source, "DeQue on an empty queue: no EnQue comes before it");
    buffer = from.oldest();
    ++from.popped;
  }
  Buffer& popped = live_buffer(core, buffer, "DeQue", source);
  if (popped.state == Buffer::State::Queued) {
    popped.state = Buffer::State::Held;
  } else if (from.depth == 0) {
    core.fail(Kind::Sync, source, "DeQue of a tensor that is not in the queue");
  }
  if (core.pipes.await_at_once(popped.reader, queued_flag(buffer))) return popped.operand;
  return await_buffer(core, "DeQue", popped.reader, queued_flag(buffer), source);
}

void ascendsim_queue_free(uint16_t queue, uint16_t buffer, const char* file, uint32_t line) {
  Core& core = current_core();
  const SourceLine source{file, line};
  const Queue& owner = live_queue(core, queue, "FreeTensor", source);
  Buffer& freed = live_buffer(core, buffer, "FreeTensor", source);
  if (freed.state != Buffer::State::Held) [[unlikely]]
    return free_unheld(queue, buffer, source);
  freed.state = Buffer::State::Idle;
  freed.freed = true;
  freed.freed_at = source;
  core.pipes.signal("FreeTensor", owner.consumer, freed_flag(buffer), source);
}

void ascendsim_queue_settle(uint16_t queue, const char* file, uint32_t line) {
  Core& core = current_core();
  const Queue& owner = live_queue(core, queue, "FreeAllEvent", {file, line});
  uint16_t id = owner.last_allocated;
  for (uint32_t count = 0; count < owner.buffer_count; ++count, id = core.buffers.buffer(id).next) {
    if (std::exchange(core.buffers.buffer(id).freed, false))
      core.pipes.await("FreeAllEvent", owner.producer, freed_flag(id), {file, line});
  }
}

uint32_t ascendsim_queue_ask(uint16_t queue, QueueFact fact, const char* file, uint32_t line) {
  Core& core = current_core();
  const Queue& asked = live_queue(core, queue, "A query", {file, line});
  if (fact == QueueFact::Queued) return asked.queued();
  if (fact == QueueFact::Vacancies) return asked.depth - asked.queued();
  uint32_t idle = 0;
  uint16_t id = asked.last_allocated;
  for (uint32_t count = 0; count < asked.buffer_count; ++count, id = core.buffers.buffer(id).next) {
    idle += core.buffers.buffer(id).state == Buffer::State::Idle ? 1 : 0;
  }
  return idle;
}

}  // namespace abi
}  // namespace ascendsim
