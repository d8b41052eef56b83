#include "timing/timeline.h"

#include <algorithm>
#include <utility>

namespace ascendsim::timing {
namespace {

constexpr size_t kMostSpans = 100'000;

}  // namespace

void Timeline::start_launch(size_t cores) {
  work.assign(cores * kPipeCount, {});
  sync.assign(cores, {});
  keeps_sync = true;
  resolution = 0;
  size_ = 0;
}

bool Timeline::join(std::vector<Span>& track, const Span& span) const {
  if (resolution == 0 || track.empty() || span.end - track.back().start > resolution) return false;
  Span& last = track.back();
  last.end = std::max(last.end, span.end);
  last.count += span.count;
  last.busy += span.busy;
  if (span.longest > last.longest) last.longest = span.longest, last.site = span.site;
  return true;
}

void Timeline::grow() {
  if (++size_ <= kMostSpans) return;
  if (std::exchange(keeps_sync, false)) {
    for (auto& spans : sync) size_ -= std::exchange(spans, {}).size();
    if (size_ <= kMostSpans) return;
  }
  while (size_ > kMostSpans * 3 / 4) {
    resolution = std::max(2 * resolution, 64.0);
    size_ = 0;
    for (auto& track : work) {
      for (const Span& span : std::exchange(track, {})) {
        if (!join(track, span)) track.push_back(span);
      }
      size_ += track.size();
    }
  }
}

}  // namespace ascendsim::timing
