// A resource that serves one thing at a time, such as HBM. Time is cut into periods that fill up, so work may
// be booked somewhat out of order, and an early gap is still used.
#pragma once
#include <algorithm>
#include <vector>

#include "timing/costs.h"

namespace ascendsim::timing {

class Calendar {
 public:
  // It remembers this many periods, which must be a power of two.
  explicit Calendar(size_t periods) : periods_(periods) {}

  void clear() {
    era_ += uint64_t{1} << 40;
    full_from_ = full_until_ = 0;
  }

  // When work that arrives at `time` has been served, apart from its own length if nothing is in its way.
  Cycles book(Cycles time, Cycles work) {
    auto number = static_cast<int64_t>(time * (1 / kPeriod));
    const bool skips = number >= full_from_ && number <= full_until_;
    const int64_t first = skips ? full_from_ : number;
    if (skips) number = full_until_;
    for (const int64_t start = number;; ++number) {
      Period& period = periods_[number & (periods_.size() - 1)];
      if (period.number != era_ + number) period = {era_ + number, 0};
      work += period.used;
      period.used = std::min(work, kPeriod);
      if (work <= kPeriod) {
        if (number != start) full_from_ = first, full_until_ = number;
        return std::max(time, static_cast<Cycles>(number) * kPeriod + work);
      }
      work -= kPeriod;
    }
  }

 private:
  static constexpr Cycles kPeriod = 256;

  struct Period {
    uint64_t number = 0;
    Cycles used = 0;
  };

  std::vector<Period> periods_;
  uint64_t era_ = uint64_t{1} << 40;
  int64_t full_from_ = 0;  // a run of periods that are known to be full
  int64_t full_until_ = 0;
};

}  // namespace ascendsim::timing
