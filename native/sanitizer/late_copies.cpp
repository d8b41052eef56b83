#include "sanitizer/late_copies.h"

#include <algorithm>
#include <cstring>

namespace ascendsim::sanitizer {
namespace {

constexpr size_t kMostLateCopies = 256;
constexpr uint64_t kMostSteps = 4 * Core::kStepsPerTurn;
// A signal reaches its core after one round, and that core's answer comes after the next.
constexpr int kTurnsAhead = 2;

}  // namespace

bool LateCopies::postpone(Pipe pipe, Time time, const Clock& known, SourceLine source,
                          const Arithmetic& arithmetic) {
  const auto is_atomic = [](const Access& access) { return access.use == Use::Atomic; };
  if (pipe == Pipe::V || pipe == Pipe::M || std::ranges::any_of(core_.declared, is_atomic)) return false;
  if (waiting_.size() == kMostLateCopies) complete(Clock::at(waiting_.front().pipe, waiting_.front().time));
  Copy copy{pipe,  time, known, global_bounds(core_.declared).value_or(Span{}), core_.steps_before_turn,
            source};
  copy.instruction.resize(ceil_div(arithmetic.size, sizeof(std::max_align_t)));
  std::memcpy(copy.instruction.data(), arithmetic.instruction, arithmetic.size);
  copy.execute = arithmetic.execute;
  waiting_.push_back(std::move(copy));
  return true;
}

void LateCopies::complete_where(auto&& is_due) {
  for (;;) {
    const auto due = std::find_if(waiting_.rbegin(), waiting_.rend(), is_due);
    if (due == waiting_.rend()) return;
    const Copy copy = std::move(*due);
    waiting_.erase(std::prev(due.base()));
    complete(copy.known);
    copy.execute(copy.instruction.data(), core_, copy.source);
  }
}

void LateCopies::complete_some(const Clock& clock) {
  complete_where([&](const Copy& copy) { return copy.time <= clock[copy.pipe]; });
}

void LateCopies::complete(Span global) {
  complete_where([&](const Copy& copy) { return copy.global.meets(global); });
}

void LateCopies::complete_overdue() {
  complete_where([&](const Copy& copy) { return core_.steps_before_turn - copy.turn > kMostSteps; });
}

void LateCopies::complete_last() {
  for (int turn = 0; turn < kTurnsAhead && !waiting_.empty(); ++turn) core_.yield();
  complete_where([](const Copy& /*copy*/) { return true; });
}

}  // namespace ascendsim::sanitizer
