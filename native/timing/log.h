// What goes with the steps that the model has yet to place in time. The core's thread adds to it during a
// round, and the launching thread takes from it between rounds.
#pragma once
#include <array>
#include <unordered_map>
#include <vector>

#include "machine/steps.h"
#include "timing/memory_system.h"

namespace ascendsim::timing {

// Cores that get ahead of the others in modelled time wait in their logs. Past this many steps they go on.
inline constexpr size_t kMostWaitingSteps = 1 << 20;

// One kind of instruction on one line.
struct Site {
  SourceLine source;
  const char* name;
  Pipe pipe;
  bool is_sync = false;
  float latency = 0;  // from the end of its `cycles` to its result
  uint64_t count = 0;
  uint64_t bytes = 0;
  Cycles cycles = 0;  // from start to result, summed
  Cycles busy = 0;    // the part of its pipe's time that it adds
};

class Sites {
 public:
  static constexpr uint32_t kNone = UINT32_MAX;

  uint32_t find(SourceLine source, const char* name, Pipe pipe) {
    const uint64_t key =
        (reinterpret_cast<uint64_t>(source.file) * 31 + reinterpret_cast<uint64_t>(name)) * 8191 +
        source.line * 8 + index_of(pipe);
    uint32_t& recent = recent_[key * 0x9e3779b97f4a7c15 >> 56];
    if (!is(recent, source, name, pipe)) [[unlikely]]
      recent = look_up(key, source, name, pipe);
    return recent;
  }

  void clear() {
    if (all.empty()) return;
    all.clear();
    by_key_.clear();
  }

  std::vector<Site> all;

 private:
  bool is(uint32_t index, SourceLine source, const char* name, Pipe pipe) const {
    return index < all.size() && all[index].source == source && all[index].name == name &&
           all[index].pipe == pipe;
  }

  __attribute__((noinline)) uint32_t look_up(uint64_t key, SourceLine source, const char* name, Pipe pipe) {
    for (auto [at, end] = by_key_.equal_range(key); at != end; ++at) {
      if (is(at->second, source, name, pipe)) return at->second;
    }
    all.push_back({source, name, pipe});
    return by_key_.emplace(key, all.size() - 1)->second;
  }

  std::array<uint32_t, 256> recent_{};
  std::unordered_multimap<uint64_t, uint32_t> by_key_;
};

struct Log {
  Fifo<Bursts> bursts;
  Fifo<Stride> strides;
  Fifo<std::pair<uint32_t, Counters>> blocks;  // for each EndBlock of a detailed profile
  Sites sites;
};

}  // namespace ascendsim::timing
