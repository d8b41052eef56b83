// What a core has done, as its timer keeps it.
#pragma once
#include <algorithm>
#include <vector>

#include "machine/names.h"

namespace ascendsim {

enum class Action : uint8_t {
  StartBlock,
  EndBlock,
  Work,         // within the core
  OrderedWork,  // the same, behind a barrier from auto-sync
  Load,         // from L1
  Copy,         // to or from GM, with bursts
  Fetch,        // of a line of the data cache, with bursts
  Signal,
  Await,
  Barrier,
  Join,
  CrossSignal,  // with bursts, whose address is the meeting
  CrossAwait,
  AskTime,
};

struct Step {
  Action action;
  Pipe pipe;
  uint16_t flag;
  uint32_t site;
  float scalar;  // the scalar unit's cycles since the last step
  float cycles;  // for which its pipe can start no other
};

// A queue that keeps its memory, and whose `push` is a comparison and a store.
template <class T>
class Fifo {
 public:
  bool has_room() const { return end != limit_; }
  size_t size() const { return end - next; }

  void push(const T& item) {
    if (!has_room()) [[unlikely]]
      grow();
    *end++ = item;
  }
  void clear() { next = end = items_.data(); }
  // It moves each item a bounded number of times.
  void compact() {
    if (static_cast<size_t>(next - items_.data()) < size()) return;
    end = std::move(next, end, items_.data());
    next = items_.data();
  }

  T* next = nullptr;  // to be taken
  T* end = nullptr;

 private:
  __attribute__((noinline)) void grow() {
    std::vector<T> larger(std::max<size_t>({2 * size(), items_.size(), 64}));
    end = std::move(next, end, larger.data());
    items_ = std::move(larger);
    next = items_.data();
    limit_ = next + items_.size();
  }

  T* limit_ = nullptr;
  std::vector<T> items_;
};

}  // namespace ascendsim
