// Accesses to GM, as the sanitizer keeps them. A loop makes the same access again and again, a fixed number
// of bytes and of instructions further on, and one series holds all of them exactly.
#pragma once
#include "sanitizer/core_order.h"
#include "sanitizer/memory.h"

namespace ascendsim::sanitizer {

enum class Touch : uint8_t {
  Read,
  Write,
  Atomic,
  // The scalar unit's data cache stretches its accesses in time:
  CachedRead,  // from the fill of a line to a later load
  HeldWrite,   // from a store to the write-back of its line
  LineWrite,   // all of a line, from its fill to its write-back
};

constexpr bool writes(Touch touch) { return touch != Touch::Read && touch != Touch::CachedRead; }
constexpr bool is_of_cache(Touch touch) { return touch >= Touch::CachedRead; }

// A poll reads no more than a cache line for each core.
inline constexpr uint64_t kMostPolledBytes = 72 * 64;

// What all the accesses of a series have in common.
struct Origin {
  SourceLine source;
  const char* api;
  Memory* memory;
  Lane lane;
  Touch touch;
  uint32_t epoch;  // of the view with which it starts
};

struct Series {
  Origin origin;
  Footprint first;
  uint64_t count = 1;
  int64_t step = 0;
  Time time;  // at which the first is complete
  Time time_step = 0;
  Clock known;  // what is complete on its own core before the first starts
  Clock known_step;
  View::Pointer view;
  uint32_t core;
  uint32_t block;

  Footprint footprint(uint64_t from, uint64_t to) const {
    return first.moved(step * static_cast<int64_t>(from)).repeated(to - from, step);
  }
  Footprint footprint() const { return footprint(0, count); }
  int64_t time_at(uint64_t index) const { return time + time_step * index; }
  int64_t known_at(uint64_t index, Lane lane) const { return known[lane] + known_step[lane] * index; }

  // The first access that is not complete by a time of its lane, or `count`.
  uint64_t first_after(int64_t complete) const { return first_above(time, time_step, complete); }
  // The first access that starts after a time of a lane of its core, or `count`.
  uint64_t first_knowing(Lane lane, int64_t complete) const {
    return first_above(known[lane], known_step[lane], complete - 1);
  }

  Party party() const { return {origin.api, origin.source, origin.lane, writes(origin.touch)}; }

 private:
  uint64_t first_above(int64_t start, int64_t stride, int64_t limit) const {
    if (start > limit) return 0;
    return stride == 0 ? count : std::min<uint64_t>((limit - start) / stride + 1, count);
  }
};

// One access, before it has joined a series.
struct Sighting {
  Origin origin;
  Footprint footprint;
  Time time;
  Clock known;
};

// What a core hands over between rounds.
struct Entry {
  Series series;
  uint64_t checked;  // accesses that it has handed over before
  uint32_t slot;     // of its log, under which it did so
  bool grows;        // it is still in that slot
};

}  // namespace ascendsim::sanitizer
