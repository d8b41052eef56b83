// One core's accesses to GM in this round, gathered into series.
#pragma once
#include "sanitizer/series.h"

namespace ascendsim::sanitizer {

class GlobalLog {
 public:
  GlobalLog(Core& core, const Outlook& outlook) : core_(core), outlook_(outlook) {}

  void start_launch(uint64_t launch) { launch_ = launch; }
  void end_launch();
  uint64_t launch() const { return launch_; }

  __attribute__((always_inline)) Memory& memory_at(uint64_t address) {
    for (const auto& [span, memory] : recent_) {
      if (span.holds(address)) return *memory;
    }
    return find_memory(address);
  }
  const std::vector<Place>& places() const { return places_; }

  // The short cut of `add`, for a run that is the next of a series. Returns its memory, or null with no
  // effect.
  __attribute__((always_inline)) Memory* extend(SourceLine source, Touch touch, Span run, Time time,
                                                const Clock& known) {
    Slot& slot = slots_[hint(source, touch)];
    const Origin& origin = slot.series.origin;
    if (slot.next != run.begin || slot.run_bytes != run.bytes() || origin.source != source ||
        origin.touch != touch || !slot.expects(time, known) || !slot.span.holds(run.begin))
      return nullptr;
    slot.advance();
    return origin.memory;
  }

  // The shorter cut for the scalar unit, whose clock stands still until `close_short_cuts`. If this is the
  // next access of a series and `agrees(memory)`, it adds it and returns its memory.
  __attribute__((always_inline)) Memory* extend_scalars(SourceLine source, Touch touch, uint64_t address,
                                                        uint32_t bytes, auto&& agrees) {
    Slot& slot = slots_[hint(source, touch)];
    const Origin& origin = slot.series.origin;
    if (slot.next != address || slot.run_bytes != bytes || slot.open_in != era_ || origin.source != source ||
        address >= slot.span.end || address < slot.span.begin || !agrees(*origin.memory))
      return nullptr;
    ++slot.series.count;
    slot.next += slot.series.step;
    return origin.memory;
  }
  void close_short_cuts() { ++era_; }

  void add(const Sighting& sighting);
  // Ends every series. A series has one view, so call it before that changes.
  void close();
  // Between rounds: all that is new.
  std::vector<Entry>& hand_over();

 private:
  struct Slot {
    uint64_t next = 0;
    uint64_t run_bytes = 0;  // 0 unless `extend` may add to it
    uint64_t open_in = 0;    // the era in which `extend_scalars` may
    Span span{};
    Time next_time = 0;
    Clock next_known;
    Series series;
    uint64_t checked = 0;

    bool expects(Time time, const Clock& known) const { return time == next_time && known == next_known; }
    void advance() {
      ++series.count;
      next += series.step;
      next_time += series.time_step;
      next_known = next_known + series.known_step;
    }
    bool take(const Origin& origin, uint64_t address, Time time, const Clock& known);
  };

  uint8_t& hint(SourceLine source, Touch touch) {
    const uint64_t line = source.line ^ reinterpret_cast<uint64_t>(source.file);
    return hints_[(2 * line + (writes(touch) ? 1 : 0)) % hints_.size()];
  }
  Span span_around(uint64_t address);
  Memory& find_memory(uint64_t address);
  void hand_over(Slot& slot, bool grows);

  Core& core_;
  const Outlook& outlook_;
  uint64_t launch_ = 0;
  uint64_t era_ = 1;
  uint32_t used_ = 0;
  uint32_t next_victim_ = 0;
  std::vector<Entry> entries_;
  std::vector<Place> places_;  // keeps each memory alive through the launch
  std::array<std::pair<Span, Memory*>, 8> recent_{};
  uint32_t next_recent_ = 0;
  std::array<uint8_t, 128> hints_{};
  std::array<Slot, 32> slots_;
};

}  // namespace ascendsim::sanitizer
