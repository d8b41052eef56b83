// Tells the user now and then how far a long launch has come.
#pragma once
#include <chrono>
#include <cstdio>

#include "machine/core.h"
#include "machine/settings.h"

namespace ascendsim {

class Progress {
 public:
  Progress(const Launch& launch, std::span<Core* const> cores) : launch_(launch), cores_(cores) {}

  // Call it after each round but the last.
  void show() {
    if (settings().progress_interval == 0) return;
    const Clock::time_point now = Clock::now();
    if (start_ == Clock::time_point()) start_ = now;
    const double seconds = std::chrono::duration<double>(now - start_).count();
    if (seconds < shown_ + settings().progress_interval) return;
    shown_ = seconds;
    uint64_t steps = 0;
    uint32_t ended = 0;
    for (const Core* core : cores_) {
      steps += core->steps_before_turn;
      const Assignment& place = core->assignment;
      if (place.identity.index >= place.group_count) continue;
      ended += core->block / place.group_count + (core->status == Core::Status::Done ? 1 : 0);
    }
    fprintf(stderr,
            "ascendsim: %s has run for %.0f s: %u of %u blocks have ended, after %.1f million instructions\n",
            launch_.kernel->name, seconds, std::min(ended, launch_.block_dim), launch_.block_dim,
            static_cast<double>(steps) / 1e6);
  }

 private:
  using Clock = std::chrono::steady_clock;

  const Launch& launch_;
  std::span<Core* const> cores_;
  Clock::time_point start_;
  double shown_ = 0;
};

}  // namespace ascendsim
