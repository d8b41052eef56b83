// Happens-before between streams and the host. Work runs here as soon as it is queued, but on the board it is
// certainly complete only once the host, or the stream that needs it, has waited for it.
//
// All host threads count as one, because how they order each other cannot be seen. Any thread may call these.
#pragma once
#include <string>

#include "sanitizer/sanitizer.h"

namespace ascendsim::sanitizer {

class Timeline;

// How much of each stream's work is complete at some point.
using Point = std::vector<std::pair<std::shared_ptr<Timeline>, uint64_t>>;

class Timeline : public std::enable_shared_from_this<Timeline> {
 public:
  // Where the stream stands after all that it has run.
  Point now();
  void await(const Point& point);

 private:
  friend struct HostOrder;
  uint64_t latest_ = 0;  // numbers its work
  uint64_t known_to_host_ = 0;
  Point awaited_;
};

void host_awaits(const Point& point);

// A launch, a copy or a call that frees.
struct Deed {
  std::string name;
  std::vector<uint64_t> stack;  // of the call that queued it
};

struct Hazard {
  Deed earlier;
  bool earlier_writes;
  bool later_writes;
  std::shared_ptr<Memory> memory;
  std::optional<Span> bytes;  // empty if it is freed
};

// Returns one earlier deed that these uses are not ordered with, if there is one. A stream's uses are kept
// until the host knows that they are over. The host's own, with a null stream, are over at once.
std::optional<Hazard> note_uses(Timeline* stream, Deed deed, std::vector<MemoryUse> uses);
std::optional<Hazard> note_free(const std::shared_ptr<Memory>& memory);

}  // namespace ascendsim::sanitizer
