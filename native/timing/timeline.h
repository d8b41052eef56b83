// When each instruction ran. Past a fixed number, short neighbours on a pipe are merged.
#pragma once
#include <vector>

#include "timing/counters.h"

namespace ascendsim::timing {

struct Span {
  Cycles start;
  Cycles end;
  uint32_t site;  // the longest, if it holds several instructions
  uint32_t count = 1;
  float busy = 0;     // the time in it in which its pipe worked
  float longest = 0;  // of its instructions
  uint32_t link = 0;  // the same for the two sides of a flag
};

class Timeline {
 public:
  void start_launch(size_t cores);

  void add_work(uint32_t core, Pipe pipe, Span span) {
    if (join(work[core * kPipeCount + index_of(pipe)], span)) return;
    work[core * kPipeCount + index_of(pipe)].push_back(span);
    grow();
  }
  void add_sync(uint32_t core, const Span& span) {
    if (!keeps_sync) return;
    sync[core].push_back(span);
    grow();
  }

  std::vector<std::vector<Span>> work;  // for each pipe of each core
  std::vector<std::vector<Span>> sync;  // for each core; the first to go
  bool keeps_sync = true;
  Cycles resolution = 0;  // the longest that merging makes a span

 private:
  bool join(std::vector<Span>& track, const Span& span) const;
  void grow();

  size_t size_ = 0;
};

}  // namespace ascendsim::timing
