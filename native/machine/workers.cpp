#include "machine/workers.h"

#include <utility>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace ascendsim {
namespace {

// Waking a sleeping thread takes longer than most rounds, so a waiting thread spins this long first.
constexpr auto kSpin = std::chrono::microseconds(100);

#if defined(__x86_64__)
constexpr uint64_t kDefaultModes = 0x1f80;
void relax() { _mm_pause(); }
uint64_t float_modes() { return _mm_getcsr(); }
void set_float_modes(uint64_t modes) { _mm_setcsr(modes); }
#else
constexpr uint64_t kDefaultModes = 0;
void relax() { asm volatile("yield"); }
uint64_t float_modes() {
  uint64_t modes = 0;
  asm volatile("mrs %0, fpcr" : "=r"(modes));
  return modes;
}
void set_float_modes(uint64_t modes) { asm volatile("msr fpcr, %0" : : "r"(modes)); }
#endif

template <class Done>
uint32_t wait_until(const std::atomic<uint32_t>& word, Done done) {
  uint32_t value = word.load(std::memory_order_acquire);
  if (done(value)) return value;
  const auto give_up = std::chrono::steady_clock::now() + kSpin;
  while (!done(value = word.load(std::memory_order_acquire))) {
    if (std::chrono::steady_clock::now() < give_up) {
      relax();
    } else {
      word.wait(value);
    }
  }
  return value;
}

void give_turn(Core& core) {
  if (!Watchdog::expired()) core.take_turn();
}

}  // namespace

DefaultFloatModes::DefaultFloatModes() : saved_(float_modes()) { set_float_modes(kDefaultModes); }

DefaultFloatModes::~DefaultFloatModes() { set_float_modes(saved_); }

Workers::Workers(unsigned threads, size_t cores, Watchdog& watchdog)
    : threads_(threads),
      seat_count_(cores),
      watchdog_(watchdog),
      seats_(new Seat[cores]),
      helpers_(new Helper[threads]) {}

void Workers::run_offered(Core& core) {
  give_turn(core);
  if (unfinished_.fetch_sub(1) == 1) unfinished_.notify_one();
}

void Workers::serve(unsigned thread) {
  watchdog_.watch(guard_this_thread());
  const DefaultFloatModes modes;
  for (uint32_t seen = 0;;) {
    seen = wait_until(helpers_[thread].round, [seen](uint32_t round) { return round != seen; });
    for (size_t seat = thread; seat < seat_count_; seat += threads_) {
      if (seats_[seat].offered.load(std::memory_order_relaxed) == nullptr) continue;
      if (Core* core = seats_[seat].offered.exchange(nullptr)) run_offered(*core);
    }
  }
}

// A short launch is over before a sleeping helper wakes. So in the first round the launching thread
// takes cores that no helper has begun, for as long as they end within their first turn.
void Workers::take_unstarted(std::span<Core* const> cores) {
  if (cores[0]->status != Core::Status::Done && cores[0]->status != Core::Status::Failed) return;
  for (size_t seat = cores.size(); seat-- > 0;) {
    Core* core = seats_[seat].offered.exchange(nullptr);
    if (core == nullptr) continue;
    seats_[seat].at_home = true;
    run_offered(*core);
    if (core->status != Core::Status::Done) return;
  }
}

void Workers::run_round(std::span<Core* const> cores, Core::Status status) {
  const auto can_run = [status](const Core& core) {
    return core.status == Core::Status::Fresh || core.status == status;
  };
  const bool first_round = cores[0]->status == Core::Status::Fresh;
  uint32_t offers = 0;
  for (size_t seat = 0; seat < cores.size(); ++seat) {
    if (first_round) seats_[seat].at_home = seat % threads_ == 0;
    if (!seats_[seat].at_home && can_run(*cores[seat])) ++offers;
  }
  if (offers != 0) {
    unfinished_ = offers;
    for (size_t seat = 0; seat < cores.size(); ++seat) {
      if (seats_[seat].at_home || !can_run(*cores[seat])) continue;
      seats_[seat].offered.store(cores[seat], std::memory_order_release);
      helpers_[seat % threads_].needed = true;
    }
    for (unsigned thread = 1; thread < threads_; ++thread) {
      Helper& helper = helpers_[thread];
      if (!std::exchange(helper.needed, false)) continue;
      if (!std::exchange(helper.started, true)) start_quiet_thread([this, thread] { serve(thread); });
      ++helper.round;
      helper.round.notify_one();
    }
  }

  for (size_t seat = 0; seat < cores.size(); ++seat) {
    if (seats_[seat].at_home && can_run(*cores[seat])) give_turn(*cores[seat]);
  }
  if (offers == 0) return;
  if (first_round) take_unstarted(cores);
  wait_until(unfinished_, [](uint32_t count) { return count == 0; });
}

}  // namespace ascendsim
