#include "sanitizer/global_log.h"

#include <algorithm>

namespace ascendsim::sanitizer {

void GlobalLog::end_launch() {
  if (places_.empty()) return;
  for (Slot& slot : std::span(slots_).first(std::exchange(used_, 0))) slot = {};
  entries_.clear();
  places_.clear();
  recent_ = {};
}

Memory& GlobalLog::find_memory(uint64_t address) {
  auto place =
      std::ranges::upper_bound(places_, address, {}, [](const Place& each) { return each.span.begin; });
  if (place != places_.begin() && std::prev(place)->span.holds(address)) {
    --place;
  } else {
    Place found = place_of(address);
    place = std::ranges::upper_bound(places_, found.span.begin, {},
                                     [](const Place& each) { return each.span.begin; });
    place = places_.insert(place, std::move(found));
  }
  recent_[next_recent_++ % recent_.size()] = {place->span, place->memory.get()};
  return *place->memory;
}

Span GlobalLog::span_around(uint64_t address) {
  memory_at(address);
  return std::ranges::find_if(recent_, [&](const auto& each) { return each.first.holds(address); })->first;
}

// The second access of a series sets its steps, and each later one must keep to them.
bool GlobalLog::Slot::take(const Origin& origin, uint64_t address, Time time, const Clock& known) {
  if (origin.epoch != series.origin.epoch) return false;
  if (series.count == 1) {
    if (time < series.time || !known.covers(series.known)) return false;
    series.step = static_cast<int64_t>(address - series.first.begin());
    series.time_step = time - series.time;
    series.known_step = known - series.known;
    next = address;
    next_time = time;
    next_known = known;
    run_bytes = series.first.is_run() ? series.first.bytes() : 0;
  } else if (address != next || !expects(time, known)) {
    return false;
  }
  advance();
  return true;
}

void GlobalLog::add(const Sighting& sighting) {
  const Origin& origin = sighting.origin;
  const Footprint& footprint = sighting.footprint;
  const auto is_alike = [&](const Slot& slot) {
    const Origin& other = slot.series.origin;
    return other.source == origin.source && other.touch == origin.touch && other.memory == origin.memory &&
           other.lane == origin.lane && slot.series.first.has_shape_of(footprint);
  };
  uint8_t& hinted = hint(origin.source, origin.touch);
  uint32_t index = hinted;
  if (index >= used_ || !is_alike(slots_[index]))
    index = std::find_if(slots_.begin(), slots_.begin() + used_, is_alike) - slots_.begin();

  if (index == used_ || !slots_[index].take(origin, footprint.begin(), sighting.time, sighting.known)) {
    if (index == slots_.size()) index = next_victim_++ % slots_.size();
    Slot& slot = slots_[index];
    if (index == used_) {
      ++used_;
    } else {
      hand_over(slot, false);
    }
    const uint32_t core = core_.assignment.identity.index;
    if (writes(origin.touch)) origin.memory->note_writer(launch_, core);
    slot.span = span_around(footprint.begin());
    slot.run_bytes = slot.checked = 0;
    slot.series = {.origin = origin,
                   .first = footprint,
                   .time = sighting.time,
                   .known = sighting.known,
                   .view = outlook_.view_at(origin.epoch),
                   .core = core,
                   .block = core_.block_index()};
  }
  if (is_of_cache(origin.touch)) return;
  hinted = index;
  Slot& slot = slots_[index];
  const bool stands_still =
      is_scalar(origin.lane) && slot.series.time_step == 0 && slot.series.known_step == Clock{};
  slot.open_in = stands_still ? era_ : 0;
}

void GlobalLog::hand_over(Slot& slot, bool grows) {
  const uint64_t checked = std::exchange(slot.checked, slot.series.count);
  const auto index = static_cast<uint32_t>(&slot - slots_.data());
  if (!grows) {
    slot.run_bytes = 0;
    entries_.push_back({std::move(slot.series), checked, index, false});
  } else if (checked != slot.series.count) {
    entries_.push_back({slot.series, checked, index, true});
  }
}

void GlobalLog::close() {
  for (Slot& slot : std::span(slots_).first(std::exchange(used_, 0))) hand_over(slot, false);
}

std::vector<Entry>& GlobalLog::hand_over() {
  for (Slot& slot : std::span(slots_).first(used_)) hand_over(slot, true);
  return entries_;
}

}  // namespace ascendsim::sanitizer
