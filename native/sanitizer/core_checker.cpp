// Instructions, flags and barriers. The scalar unit's accesses are in scalar_checks.cpp.
#include "sanitizer/core_checker.h"

#include "machine/cube/fractal.h"
#include "machine/settings.h"

namespace ascendsim::sanitizer {
namespace {

// Of the result, from which on the next product may follow without a barrier.
constexpr uint64_t kChainingFractals = 10;

Touch touch_of(Use use) {
  return use == Use::Read ? Touch::Read : use == Use::Atomic ? Touch::Atomic : Touch::Write;
}

bool chains(const Access& result) {
  return ceil_div(result.length, kFractalLines * kStripRowBytes) * result.inner.count >= kChainingFractals;
}

}  // namespace

void CoreChecker::start_launch(uint64_t launch) {
  notebook.start_launch();
  flags.start_launch();
  order.start_launch(has_auto_sync(core_));
  global.start_launch(launch);
}

void CoreChecker::start_block() {
  is_late_ = settings().late_copies;
  sees_pointers_ = (core_.launch->kernel->flags & abi::kInstrumented) != 0;
  order.full_barrier();
  history_.clear();
  reference_.bytes = 0;
  settle_scalars();
  buffers_.start_block();
  global.start_block();
  definedness_.start_block();
  if (is_late_ || !settings().check) definedness_.give_up();
}

void CoreChecker::end_block() {
  settle_scalars();
  late_.complete_last();
  flags.end_block();
  global.end_block();
}

void CoreChecker::finish(bool completed) {
  late_.clear();
  definedness_.finish(completed);
  history_.forget_sites();
  global.end_launch();
}

void CoreChecker::issue(const char* name, SourceLine source) {
  for (const Access& access : core_.declared) {
    if (access.operand.space != Space::GM)
      buffers_.check(name, source, access.use != Use::Read, access.operand, access.begin() + access.extent());
  }
}

void CoreChecker::note_accesses(const Description& description, SourceLine source, Stamp stamp, size_t from,
                                size_t to) {
  for (size_t index = from; index < to; ++index) {
    const Access& access = core_.declared[index];
    const Operand& operand = access.operand;
    const Footprint footprint(access);
    if (operand.space != Space::GM) {
      footprint.each_run(
          [&](Span run) { history_.access(stamp, access.use, operand.space, run, operand.tag); });
      continue;
    }
    global.copy(description.name, source, description.pipe, stamp.time, touch_of(access.use), footprint,
                operand.dtype);
  }
}

// A gather reads element by element, in any order. Sorted, they are mostly a few long runs.
void CoreChecker::note_gathered(Stamp stamp, size_t from) {
  gathered_.resize(core_.memory.capacity(Space::UB) / kWordBytes);
  Span all{UINT64_MAX, 0};
  for (const Access& access : std::span(core_.declared).subspan(from)) {
    const Span span{access.begin(), access.begin() + access.length};
    each_word(span, [&](uint64_t index, uint64_t mask) { gathered_[index] |= mask; });
    all = {std::min(all.begin, span.begin), std::max(all.end, span.end)};
  }
  const uint16_t owner = core_.declared[from].operand.tag;
  for (uint64_t next = all.begin; next < all.end;) {
    const Span run =
        first_run({next, all.end}, [&](uint64_t index) { return gathered_[index]; }).value_or(all);
    history_.access(stamp, Use::Read, Space::UB, run, owner);
    next = run.end;
  }
  each_word(all, [&](uint64_t index, uint64_t /*mask*/) { gathered_[index] = 0; });
}

// The manual stores an unaligned row by padding it with zeros and adding atomically. The zeros change
// nothing, in whichever order they meet the neighbour's writes.
void CoreChecker::drop_added_zeros() {
  const Access& source = core_.declared.front();
  Access& sum = core_.declared.back();
  if (core_.atomic_mode.op != abi::AtomicOp::Add || sum.length != sum.bytes() ||
      sum.length % kBlockBytes != 0)
    return;
  late_.complete(order.known(Pipe::MTE3));
  const uint8_t* bytes = core_.data(source.operand);
  uint64_t length = sum.length;
  while (length > sum.length - kBlockBytes + 1 && bytes[length - 1] == 0) --length;
  sum.length = round_up(length, size_of(core_.atomic_mode.dtype));
}

void CoreChecker::perform(const Description& description, SourceLine source, const Arithmetic& arithmetic) {
  settle_scalars();
  const Pipe pipe = description.pipe;
  const size_t declared = core_.declared.size();
  Stamp stamp = history_.stamp(description.name, source, pipe, order.start_instruction(pipe));
  stamp.chains = description.flow == Flow::Matrix && chains(core_.declared.back());
  if (pipe == Pipe::MTE3 && description.cost == CostClass::Copy && core_.declared.back().use == Use::Atomic)
    drop_added_zeros();
  note_accesses(description, source, stamp, 0, declared);

  if (is_late_) {
    late_.complete_overdue();
    if (late_.postpone(pipe, stamp.time, order.known(pipe), source, arithmetic)) {
      for (const Access& access : core_.declared) {
        if (access.operand.space != Space::GM || access.use == Use::Read) continue;
        Memory& memory = global.log.memory_at(access.begin());
        Footprint(access).each_run([&](Span run) { memory.define(run); });
      }
      return;
    }
    late_.complete(order.known(pipe));
  }
  definedness_.perform(description, source, arithmetic);

  if (core_.declared.size() == declared) return;
  for (const Access& access : std::span(core_.declared).subspan(declared)) {
    buffers_.check_bounds(description.name, source, access.use != Use::Read, access.operand,
                          access.begin() + access.extent());
  }
  description.flow == Flow::Indexed
      ? note_gathered(stamp, declared)
      : note_accesses(description, source, stamp, declared, core_.declared.size());
}

bool CoreChecker::admit(const PlainInstruction& instruction) {
  if (is_late_) return false;
  const auto& [name, source, pipe, use, source_count, bytes, dst, sources, cost] = instruction;
  const auto span_of = [size = bytes](const Operand* operand) {
    return Span{operand->address, operand->address + size};
  };
  if (pipe == Pipe::MTE2) {
    if (!global.log.memory_at(sources[0]->address).is_defined(span_of(sources[0]))) return false;
  } else {
    for (uint32_t i = 0; i < source_count; ++i) {
      if (!definedness_.is_defined(Space::UB, span_of(sources[i]))) return false;
    }
    if (use == Use::Update && !definedness_.is_defined(Space::UB, span_of(dst))) return false;
  }

  settle_scalars();
  const Stamp stamp = history_.stamp(name, source, pipe, order.start_instruction(pipe));
  if (pipe == Pipe::MTE2) {
    global.copy(name, source, pipe, stamp.time, Touch::Read, {sources[0]->address, bytes}, dst->dtype);
  } else {
    for (uint32_t i = 0; i < source_count; ++i) {
      buffers_.check(name, source, false, *sources[i], sources[i]->address + bytes);
      history_.access(stamp, Use::Read, Space::UB, span_of(sources[i]), sources[i]->tag);
    }
  }
  if (pipe == Pipe::MTE3) {
    global.copy(name, source, pipe, stamp.time, Touch::Write, {dst->address, bytes}, dst->dtype);
    global.log.memory_at(dst->address).define(span_of(dst));
  } else {
    buffers_.check(name, source, true, *dst, dst->address + bytes);
    history_.access(stamp, use, Space::UB, span_of(dst), dst->tag);
    definedness_.define(Space::UB, span_of(dst));
  }
  return true;
}

// The manual says only that Reset ends a pool's events, so it counts as the strongest thing that it could be.
void CoreChecker::reset_pool() {
  if (core_.pipes.any_stalled()) return;
  barrier(Pipe::All);
  history_.clear();
}

void CoreChecker::mark_loop(bool entering) {
  settle_scalars();
  global.mark_loop(entering);
  late_.complete(order.known(Pipe::S));
}

void CoreChecker::signal(Pipe pipe, uint32_t flag) {
  settle_scalars();
  order.signal(pipe, flag);
}

void CoreChecker::await(Pipe pipe, uint32_t flag) {
  if (pipe != Pipe::S) [[likely]]
    return order.await(pipe, flag);
  settle_scalars();
  order.await(pipe, flag);
  late_.complete(order.known(pipe));
}

void CoreChecker::barrier(Pipe pipe) {
  if (pipe != Pipe::All) return order.barrier(pipe);
  settle_scalars();
  order.full_barrier();
  late_.complete(order.issued());
}

void CoreChecker::cross_signal(Pipe pipe, Meeting meeting, SourceLine source) {
  settle_scalars();
  late_.complete(global.signal(pipe, meeting, source));
}

void CoreChecker::cross_await(Meeting meeting) {
  settle_scalars();
  global.await(meeting);
}

}  // namespace ascendsim::sanitizer
