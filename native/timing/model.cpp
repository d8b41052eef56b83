#include "timing/model.h"

#include <atomic>

#include "machine/core.h"

namespace ascendsim::timing {
namespace {

// A core runs this far past the next one before it gives way.
constexpr Cycles kLead = 256;

std::atomic<double> clock_us{0};

// Launches take turns, so they share this, and a small one allocates nothing.
struct Shared {
  World world;
  std::vector<std::unique_ptr<CoreClock>> clocks;
  std::vector<std::pair<Cycles, uint32_t>> agenda;
};

Shared& shared() {
  static auto* const all = new Shared;
  return *all;
}

CoreClock& clock_of(const Core& core) { return *shared().clocks[core.assignment.identity.index]; }

std::vector<Meeting> points_of(std::span<Core* const> cores, uint32_t point) {
  std::vector<Meeting> points;
  points.reserve(cores.size());
  for (const Core* core : cores) points.push_back(meeting_of(core->assignment.identity.index, point));
  return points;
}

}  // namespace

double device_time() { return clock_us; }

void Model::start(std::span<Core* const> cores) {
  cores_ = cores;
  auto& [world, clocks, agenda] = shared();
  world.memory.start_launch();
  world.meetings.clear();
  world.detailed = profile.detailed;
  world.first_tick = device_time() * costs().timer_mhz;
  if (world.detailed) world.timeline.start_launch(cores.size());
  while (clocks.size() < cores.size()) clocks.push_back(std::make_unique<CoreClock>(world));
  for (Core* core : cores) {
    clock_of(*core).start_launch(*core);
    core->timer = &clock_of(*core).recorder;
  }
}

void Model::relay(std::span<Core* const> senders, uint32_t from, std::span<Core* const> receivers,
                  uint32_t to) {
  shared().world.meetings.relay(points_of(senders, from), points_of(receivers, to));
}

void Model::end_round() {
  size_t waiting = 0;
  for (const Core* core : cores_) waiting += clock_of(*core).recorder.steps.size();
  advance(waiting > kMostWaitingSteps);
  for (const Core* core : cores_) {
    Log& log = clock_of(*core).recorder.log;
    clock_of(*core).recorder.steps.compact();
    log.bursts.compact();
    log.strides.compact();
    log.blocks.compact();
  }
}

// It stops at the time of the first core that has more to do, but has not logged it yet.
void Model::advance(bool to_the_end) {
  auto& [world, clocks, agenda] = shared();
  Cycles horizon = kNever;
  agenda.clear();
  const auto run = [&](uint32_t index, Cycles limit) {
    CoreClock& clock = *shared().clocks[index];
    if (const Cycles next = clock.run(limit); next != kNever) {
      shared().agenda.emplace_back(next, index);
      std::ranges::push_heap(shared().agenda, std::greater());
    } else if (!to_the_end && !clock.waits && cores_[index]->status == Core::Status::Ready) {
      horizon = std::min(horizon, clock.now());
    }
  };
  for (uint32_t index = 0; index < cores_.size(); ++index) {
    if (!clocks[index]->waits) run(index, -1);
  }
  for (std::vector<uint32_t>& woken = world.meetings.woken;;) {
    while (!woken.empty()) {
      const uint32_t index = woken.back();
      woken.pop_back();
      run(index, -1);
    }
    if (agenda.empty() || agenda.front().first > horizon + kLead) return;
    std::ranges::pop_heap(agenda, std::greater());
    const uint32_t index = agenda.back().second;
    agenda.pop_back();
    run(index, std::min(horizon, agenda.empty() ? kNever : agenda.front().first) + kLead);
  }
}

void Model::sum_up(const Core& core) {
  CoreClock& clock = clock_of(core);
  clock.recorder.settle();
  const Counters& counters = clock.totals();
  const std::vector<Site>& sites = clock.recorder.log.sites.all;
  profile.gm_read += counters.gm_read;
  profile.gm_written += counters.gm_written;
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe) profile.instructions[pipe] += counters.instructions[pipe];
  profile.polls |= clock.recorder.polls;
  const auto* busiest = std::ranges::max_element(counters.busy);
  if (*busiest > profile.most_busy[index_of(profile.bound)]) {
    profile.bound = static_cast<Pipe>(busiest - counters.busy.begin());
    std::optional<Site>& dearest = profile.dearest = std::nullopt;
    for (const Site& site : sites) {
      if (site.pipe == profile.bound && !site.is_sync && (!dearest || site.busy > dearest->busy))
        dearest = site;
    }
  }
  for (size_t pipe = 0; pipe < kPipeCount; ++pipe)
    profile.most_busy[pipe] = std::max(profile.most_busy[pipe], counters.busy[pipe]);
  if (profile.detailed) {
    profile.cores.push_back({core.is_cube(), core.assignment.group, core.assignment.sub_block, clock.start,
                             clock.end(), counters, core.memory.written(), sites});
  }
}

void Model::finish() {
  advance(true);
  Cycles end = 0;
  for (const Core* core : cores_) {
    end = std::max(end, clock_of(*core).end());
    sum_up(*core);
  }
  profile.start_us = clock_us;
  profile.duration_us = microseconds(end) + costs().launch_ns / 1e3;
  clock_us = profile.start_us + profile.duration_us;
  if (!profile.detailed) return;
  profile.blocks = std::exchange(shared().world.blocks, {});
  profile.timeline = std::exchange(shared().world.timeline, {});
}

}  // namespace ascendsim::timing
