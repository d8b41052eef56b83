// The monitor that checks one launch.
#pragma once
#include "machine/launch.h"
#include "sanitizer/memory.h"

namespace ascendsim::sanitizer {

// What a launch or a copy did with one allocation. A long list leaves some out.
struct MemoryUse {
  std::shared_ptr<Memory> memory;
  std::vector<Footprint> reads;
  std::vector<Footprint> writes;
  std::vector<Footprint> atomics;
};

class Sanitizer final : public Monitor {
 public:
  void start(std::span<Core* const> cores) override;
  void end_round() override;
  void relay(std::span<Core* const> senders, uint32_t from, std::span<Core* const> receivers,
             uint32_t to) override;
  void finish(bool completed) override;

  // Once the launch has ended.
  std::vector<MemoryUse>& uses() { return uses_; }

 private:
  void watch_for_endless_polls(bool is_quiet);
  void collect_uses();
  void check_workspace(const Region& workspace);
  void check_counters();

  std::span<Core* const> cores_;
  std::vector<MemoryUse> uses_;
  uint64_t quiet_rounds_ = 0;  // since a core wrote to GM or signalled another
};

}  // namespace ascendsim::sanitizer
