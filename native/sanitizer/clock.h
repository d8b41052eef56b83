// Vector clocks. Each lane of a core numbers its own work, and a clock says how much of each is complete.
#pragma once
#include <array>
#include <cstdint>

#include "machine/names.h"

namespace ascendsim::sanitizer {

using Time = int32_t;

// The lanes are the pipes. That of pipe S has the scalar unit's stores, and one more has its loads from GM.
using Lane = Pipe;
inline constexpr Lane kStores = Pipe::S;
inline constexpr Lane kLoads = Pipe::All;
// Pipe V never reaches GM, so there its lane counts the core's copies. That tells which of two came first.
inline constexpr Lane kCopies = Pipe::V;
inline constexpr size_t kLanes = kPipeCount + 1;

constexpr bool is_scalar(Lane lane) { return lane == kStores || lane == kLoads; }
constexpr Pipe pipe_of(Lane lane) { return is_scalar(lane) ? Pipe::S : lane; }

// It is written only as a whole, because a host stalls on a wide load of what a narrow store has just
// changed.
struct Clock {
  using Half = Time __attribute__((vector_size(16)));
  Half low{};
  Half high{};

  static constexpr Clock at(Lane lane, Time time) {
    const auto is = [&](size_t each) { return index_of(lane) == each ? time : 0; };
    return {Half{is(0), is(1), is(2), is(3)}, Half{is(4), is(5), is(6), is(7)}};
  }

  Time operator[](Lane lane) const { return reinterpret_cast<const Time*>(this)[index_of(lane)]; }
  Clock operator+(const Clock& other) const { return {low + other.low, high + other.high}; }
  Clock operator-(const Clock& other) const { return {low - other.low, high - other.high}; }
  Clock operator&(const Clock& other) const { return {low & other.low, high & other.high}; }
  Clock operator|(const Clock& other) const {
    return {low > other.low ? low : other.low, high > other.high ? high : other.high};
  }
  Clock& operator|=(const Clock& other) { return *this = *this | other; }
  bool operator==(const Clock& other) const { return is_zero((low ^ other.low) | (high ^ other.high)); }
  bool covers(const Clock& other) const { return is_zero((other.low > low) | (other.high > high)); }

  Clock only(Lane lane) const;
  void tick(Lane lane);

 private:
  static bool is_zero(Half half) {
    using Words = uint64_t __attribute__((vector_size(16)));
    const auto words = reinterpret_cast<Words>(half);
    return (words[0] | words[1]) == 0;
  }
};

template <Time kTime>
inline constexpr auto kInEachLane = [] {
  std::array<Clock, kLanes> clocks;
  for (size_t lane = 0; lane < kLanes; ++lane) clocks[lane] = Clock::at(static_cast<Lane>(lane), kTime);
  return clocks;
}();

inline Clock Clock::only(Lane lane) const { return *this & kInEachLane<-1>[index_of(lane)]; }
inline void Clock::tick(Lane lane) { *this = *this + kInEachLane<1>[index_of(lane)]; }

}  // namespace ascendsim::sanitizer
