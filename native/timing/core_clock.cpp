#include "timing/core_clock.h"

#include "machine/core.h"

namespace ascendsim::timing {
namespace {

constexpr size_t kScalar = index_of(Pipe::S);

Cycles sector_time(uint64_t gibps) {
  return costs().sector_bytes * cycles_per_byte(static_cast<double>(gibps << 30));
}

}  // namespace

void CoreClock::start_launch(const Core& core) {
  const Chip& chip = *settings().chip;
  recorder.start_launch(core, world_.detailed);
  index_ = core.assignment.identity.index;
  start = now_ = cycles_of_ns(costs().dispatch_ns) * core.assignment.group;
  has_started_ = waits = false;
  links_ = 0;
  counters_ = {};
  if (world_.detailed) earlier_ = {};
  for (Lane& lane : lanes_) lane.free = lane.done = lane.started = lane.issued = 0;
  l1_.clear();
  Calendar* l1 = core.is_cube() ? &l1_ : nullptr;
  const auto port_of = [&](Pipe pipe) -> Port& { return lanes_[index_of(pipe)].port; };
  port_of(Pipe::S) = {};
  port_of(Pipe::MTE2) = {sector_time(core.is_cube() ? chip.gm_to_l1_gibps : chip.gm_to_ub_gibps), l1};
  port_of(Pipe::MTE3) = {sector_time(core.is_cube() ? chip.l1_to_gm_gibps : chip.ub_to_gm_gibps), l1};
  port_of(Pipe::FIX) = {sector_time(chip.l0c_to_gm_gibps)};
}

Cycles CoreClock::end() const { return std::max(now_, std::ranges::max(lanes_, {}, &Lane::done).done); }

Counters CoreClock::totals() const {
  Counters sum = counters_;
  sum += recorder.counters;
  return world_.detailed ? sum += earlier_ : sum;
}

// When the step's pipe gets to it.
__attribute__((always_inline)) inline Cycles CoreClock::turn_of(const Step& step) {
  return std::max(now_ + step.scalar, lane_of(step).free);
}

// The scalar unit stalls while the pipe's queue is full.
__attribute__((always_inline)) inline void CoreClock::issue(const Step& step) {
  if (world_.detailed && step.scalar != 0) [[unlikely]]
    world_.timeline.add_work(index_, Pipe::S, {now_, now_ + step.scalar, Sites::kNone, 1, step.scalar});
  now_ += step.scalar;
  counters_.busy[kScalar] += step.scalar;
  if (step.pipe == Pipe::S || step.pipe == Pipe::All || step.action == Action::Join) return;
  Lane& lane = lane_of(step);
  Cycles& oldest = lane.left_queue[lane.issued % kQueueDepth];
  if (lane.issued++ >= kQueueDepth) now_ = std::max(now_, oldest);
  oldest = lane.free = std::max(lane.free, now_);
}

void CoreClock::start_block() {
  if (has_started_) now_ += cycles_of_ns(costs().launch_ns);
  block_start_ = now_;
  if (!std::exchange(has_started_, true))
    issue({Action::StartBlock, Pipe::S, 0, 0, static_cast<float>(cycles_of_ns(costs().core_start_ns))});
}

void CoreClock::end_block() {
  now_ = end();
  if (!world_.detailed) return;
  auto& ended = recorder.log.blocks;
  auto& [block, counters] = ended.items[ended.taken++];
  counters += std::exchange(counters_, {});
  earlier_ += counters;
  world_.blocks.push_back({index_, block, block_start_, now_, counters});
}

Cycles CoreClock::transfer(Port& port) {
  Log& log = recorder.log;
  Cycles done = 0;
  for (bool more = true; more;) {
    const Bursts& bursts = log.bursts.items[log.bursts.taken++];
    const Stride* strides = log.strides.items.data() + log.strides.taken;
    log.strides.taken += bursts.loops;
    done = std::max(done, world_.memory.transfer(index_, port, bursts, strides, counters_));
    more = bursts.has_more;
  }
  return done;
}

__attribute__((always_inline)) inline void CoreClock::complete(const Step& step, Cycles begin, Cycles end) {
  Lane& lane = lane_of(step);
  Site& site = recorder.log.sites.all[step.site];
  const Cycles added = std::max(end - std::max(begin, lane.done), 0.0);
  lane.done = std::max(lane.done, end);
  lane.started = begin;
  counters_.busy[index_of(step.pipe)] += added;
  site.busy += added;
  site.cycles += end - begin;
  if (world_.detailed) [[unlikely]] {
    world_.timeline.add_work(index_, step.pipe,
                             {begin, end, step.site, 1, static_cast<float>(added), static_cast<float>(end - begin)});
  }
}

__attribute__((always_inline)) inline void CoreClock::work(const Step& step, Cycles begin) {
  Lane& lane = lane_of(step);
  lane.free = begin + step.cycles;
  if (step.action == Action::Load) lane.free = std::max(lane.free, l1_.book(begin, step.cycles));
  Cycles end = lane.free + recorder.log.sites.all[step.site].latency;
  if (step.action == Action::Copy) {
    lane.port.next = begin;
    end = std::max(end, transfer(lane.port));
    lane.free = std::max(lane.free, lane.port.next);
  }
  complete(step, begin, end);
}

void CoreClock::work_on_scalar(const Step& step) {
  const Cycles begin = now_;
  Port& port = lanes_[kScalar].port;
  port.next = begin;
  now_ = step.action == Action::Fetch ? transfer(port) : begin + step.cycles;
  complete(step, begin, now_);
}

void CoreClock::show_sync(const Step& step, Cycles begin, Cycles end, uint32_t link) {
  if (step.site == Sites::kNone) return;
  Site& site = recorder.log.sites.all[step.site];
  site.cycles += end - begin;
  site.busy += end - begin;
  if (world_.detailed) world_.timeline.add_sync(index_, {.start = begin, .end = end, .site = step.site, .link = link});
}

// With the unit flag, an instruction starts right behind the other pipe's, and ends no sooner than that one.
__attribute__((always_inline)) inline void CoreClock::signal(const Step& step) {
  const Lane& lane = lane_of(step);
  Cycles& time = flags_[step.flag] = std::max({now_, lane.free, lane.done});
  if (is_unit_flag(step.flag)) [[unlikely]]
    unit_flag_ends_[step.flag % 2] = std::exchange(time, lane.started);
  if (world_.detailed) [[unlikely]]
    show_sync(step, time, time, flag_links_[step.flag] = ++links_);
}

__attribute__((always_inline)) inline void CoreClock::await(const Step& step, Cycles time, uint32_t link) {
  Cycles& free = step.pipe == Pipe::S ? now_ : lane_of(step).free;
  const Cycles begin = std::exchange(free, std::max(free, time));
  counters_.waiting[index_of(step.pipe)] += free - begin;
  if (step.site != Sites::kNone) [[unlikely]]
    show_sync(step, begin, free, link);
}

void CoreClock::barrier(const Step& step) {
  Cycles& free = step.pipe == Pipe::All ? now_ : lane_of(step).free;
  const Cycles begin = std::exchange(free, step.pipe == Pipe::All ? end() : std::max(free, lane_of(step).done));
  show_sync(step, begin, free, 0);
}

// A signal between cores takes a write to L2 and a read.
bool CoreClock::meet(const Step& step) {
  auto& bursts = recorder.log.bursts;
  const Meeting meeting = bursts.items[bursts.taken].address;
  if (step.action == Action::CrossSignal) {
    issue(step);
    const Cycles time = step.pipe == Pipe::All ? end() : std::max({now_, lane_of(step).free, lane_of(step).done});
    world_.meetings.signal(meeting, time);
    show_sync(step, time, time, 0);
  } else {
    const std::optional<Cycles> time = world_.meetings.await(meeting, index_);
    if (!time) return false;
    issue(step);
    await(step, *time + 2 * cycles_of_ns(costs().l2_latency_ns), 0);
  }
  ++bursts.taken;
  return true;
}

Cycles CoreClock::run(Cycles limit) {
  Fifo<Step>& steps = recorder.log.steps;
  for (const size_t count = steps.items.size(); steps.taken < count; ++steps.taken) {
    const Step step = steps.items[steps.taken];
    if (step.action == Action::Copy || step.action == Action::Fetch) {
      if (const Cycles turn = turn_of(step); turn > limit) return turn;
    } else if (step.action == Action::CrossSignal || step.action == Action::CrossAwait) {
      waits = !meet(step);
      if (waits) break;
      continue;
    }
    issue(step);
    switch (step.action) {
      case Action::Signal:
        signal(step);
        break;
      case Action::Await:
        await(step, flags_[step.flag], world_.detailed ? flag_links_[step.flag] : 0);
        if (is_unit_flag(step.flag)) [[unlikely]]
          lane_of(step).done = std::max(lane_of(step).done, unit_flag_ends_[step.flag % 2]);
        break;
      case Action::OrderedWork:
        work(step, std::max(lane_of(step).free, lane_of(step).done));
        break;
      case Action::Barrier:
        barrier(step);
        break;
      case Action::Join:
        now_ = std::max({now_, lane_of(step).free, lane_of(step).done});
        break;
      case Action::StartBlock:
        start_block();
        break;
      case Action::EndBlock:
        end_block();
        break;
      case Action::AskTime:
        recorder.time = static_cast<uint64_t>(world_.first_tick + microseconds(now_) * costs().timer_mhz);
        break;
      default:
        step.pipe == Pipe::S ? work_on_scalar(step) : work(step, lane_of(step).free);
    }
  }
  return kNever;
}

}  // namespace ascendsim::timing
