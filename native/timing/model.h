// The timing model of one launch. Cores log their work as they run. Between rounds the model goes through the
// logs in the order of modelled time, so that what the cores share is booked in that order.
#pragma once
#include "timing/profile.h"

namespace ascendsim::timing {

class Model final : public Timer {
 public:
  // Say whether it is `detailed` first.
  Profile profile;

  void start(std::span<Core* const> cores) override;
  void end_round() override;
  void relay(std::span<Core* const> senders, uint32_t from, std::span<Core* const> receivers,
             uint32_t to) override;
  void finish() override;

 private:
  void advance(bool to_the_end);
  void sum_up(const Core& core);

  std::span<Core* const> cores_;
};

// The modelled time of all launches so far, in microseconds. They run one after the other.
double device_time();

}  // namespace ascendsim::timing
