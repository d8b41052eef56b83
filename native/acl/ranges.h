// The ranges that a program marks with mstx. They exist only under the profiler.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

namespace ascendsim::acl {

struct OpenRange {
  std::string name;
  bool in_domain;
  int thread;
  double start_us;
};

// Returns an id, or 0 without the profiler.
uint64_t start_range(const char* name, bool in_domain);
// Any thread may end a range. An unknown id is ignored.
void end_range(uint64_t id);
void mark(const char* name);

// Those that the calling thread started, oldest first.
std::vector<OpenRange> open_ranges();

}  // namespace ascendsim::acl
