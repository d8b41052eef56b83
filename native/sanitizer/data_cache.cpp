#include "sanitizer/data_cache.h"

namespace ascendsim::sanitizer {
namespace {

// Calls `visit(index)` for each set bit, and clears them.
void take_bits(auto& words, auto&& visit) {
  for (size_t index = 0; index < words.size(); ++index) {
    for (uint64_t word = std::exchange(words[index], 0); word != 0; word &= word - 1)
      visit(index * 64 + std::countr_zero(word));
  }
}

}  // namespace

void DataCache::reset() {
  take_bits(used_, [&](size_t slot) { lines_[slot].address = lines_[slot].dirty = 0; });
}

void DataCache::fill(Line& line, uint64_t address) {
  evict(line);
  const size_t slot = &line - lines_.data();
  used_[slot / 64] |= uint64_t{1} << slot % 64;
  line.address = address;
  line.news = news_;
  line.filled = now();
}

void DataCache::note_store(Line& line, const char* api, SourceLine source, Memory& memory) {
  if (line.dirty == 0) {
    line.first_stored = chances_;
    line.api = api;
    line.source = source;
    line.memory = &memory;
  }
  line.last_stored = chances_;
  line.stored = now();
}

Sighting DataCache::since_fill(Span span, const char* api, SourceLine source, Memory& memory) {
  const Moment& filled = slot_of(span.begin).filled;
  return {{source, api, &memory, kLoads, Touch::CachedRead, filled.epoch},
          {span.begin, span.bytes()},
          order_.load_time(),
          filled.known};
}

void DataCache::evict(Line& line) {
  const uint64_t address = std::exchange(line.address, 0);
  const uint64_t dirty = std::exchange(line.dirty, 0);
  if (dirty == 0) return;
  Origin origin{line.source, line.api, line.memory, kStores, Touch::LineWrite, line.filled.epoch};
  log_.add({origin, {address, kLineBytes}, order_.store_time(), {}});
  if (line.first_stored == chances_) return;
  origin.touch = Touch::HeldWrite;
  origin.epoch = line.stored.epoch;
  each_run_of(dirty, address, [&](Span run) {
    log_.add({origin, {run.begin, run.bytes()}, order_.store_time(), line.stored.known});
  });
}

void DataCache::flush(uint64_t address) {
  Line& line = slot_of(address);
  if (line.address == (address & -kLineBytes)) evict(line);
}

void DataCache::flush_all() {
  take_bits(used_, [&](size_t slot) { evict(lines_[slot]); });
}

void DataCache::refresh(Span span) {
  for (uint64_t address = span.begin & -kLineBytes; address < span.end; address += kLineBytes) {
    Line& line = slot_of(address);
    if (line.address != address) continue;
    line.news = news_;
    line.filled = now();
  }
}

}  // namespace ascendsim::sanitizer
