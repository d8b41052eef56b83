#include "timing/meetings.h"

#include <algorithm>

namespace ascendsim::timing {
namespace {

// A signal that nobody takes makes way for later ones.
constexpr size_t kMostTimes = 1 << 16;

template <class T>
T take_oldest(std::deque<T>& queue) {
  T oldest = std::move(queue.front());
  queue.pop_front();
  return oldest;
}

}  // namespace

void Meetings::clear() {
  if (!points_.empty()) points_.clear();
  woken.clear();
}

void Meetings::signal(Meeting meeting, Cycles time) {
  Point& point = points_[meeting];
  if (!point.gates.empty()) return pass(*take_oldest(point.gates), time);
  if (point.times.size() == kMostTimes) point.times.pop_front();
  point.times.push_back(time);
  woken.insert(woken.end(), point.waiting.begin(), point.waiting.end());
  point.waiting.clear();
}

std::optional<Cycles> Meetings::await(Meeting meeting, uint32_t core) {
  Point& point = points_[meeting];
  if (!point.times.empty()) return take_oldest(point.times);
  point.waiting.push_back(core);
  return std::nullopt;
}

void Meetings::relay(const std::vector<Meeting>& from, std::vector<Meeting> to) {
  const auto gate = std::make_shared<Gate>(Gate{from.size(), 0, std::move(to)});
  for (const Meeting meeting : from) {
    Point& point = points_[meeting];
    point.times.empty() ? point.gates.push_back(gate) : pass(*gate, take_oldest(point.times));
  }
}

void Meetings::pass(Gate& gate, Cycles time) {
  gate.time = std::max(gate.time, time);
  if (--gate.missing != 0) return;
  for (const Meeting meeting : gate.to) signal(meeting, gate.time);
}

}  // namespace ascendsim::timing
