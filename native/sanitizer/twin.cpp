#include "sanitizer/twin.h"

#include <cstring>

namespace ascendsim::sanitizer {

uint8_t* Twin::base(Space space, Span span) {
  if (!bytes_) bytes_.emplace(kBytes);
  const uint64_t start = index_of(space) * LocalMemory::kWindow;
  for (uint64_t page = (start + span.begin) / kPageBytes; page * kPageBytes < start + span.end; ++page) {
    if (prepared_[page]) continue;
    prepared_[page] = true;
    std::memset(bytes_->data() + page * kPageBytes, kTwinGarbage, kPageBytes);
  }
  return bytes_->data() + start;
}

void Twin::restore() {
  if (!own_bases_) return;
  core_.memory.redirect(*own_bases_);
  own_bases_.reset();
  core_.atomics.bypassed = false;
}

VectorState Twin::execute(const Arithmetic& arithmetic, SourceLine source, bool on_twin, uint8_t* global) {
  LocalMemory::Bases bases{};
  for (size_t space = index_of(Space::UB); space < kSpaceCount; ++space) {
    const auto each = static_cast<Space>(space);
    bases[space] = on_twin ? base(each, {}) : core_.memory.base(each);
  }
  bases[index_of(Space::GM)] = global;
  const VectorState registers = core_.vector;
  own_bases_ = core_.memory.redirect(bases);
  core_.atomics.bypassed = true;
  core_.watched = false;
  arithmetic.execute(arithmetic.instruction, core_, source);
  core_.watched = true;
  restore();
  return std::exchange(core_.vector, registers);
}

uint8_t* stand_in(size_t number, Span span) {
  // A stand-in for strided rows is mostly untouched pages, but a new size touches others.
  constexpr uint64_t kUsualBytes = 1 << 20;
  thread_local std::array<std::optional<LazyBytes>, 2> stand_ins;
  const uint64_t first = span.begin & -kWordBytes;
  const uint64_t bytes = std::bit_ceil(std::max(round_up(span.end - first, kWordBytes), kUsualBytes));
  auto& mine = stand_ins[number];
  if (!mine || mine->size() < bytes || mine->size() > 16 * bytes) mine.emplace(bytes);
  return reinterpret_cast<uint8_t*>(reinterpret_cast<uint64_t>(mine->data()) - first);
}

uint64_t same_bytes(const uint8_t* a, const uint8_t* b, uint64_t mask) {
  constexpr uint64_t kLow = 0x7f7f7f7f7f7f7f7f;
  uint64_t same = 0;
  for (uint64_t first = 0; first < kWordBytes; first += sizeof(uint64_t)) {
    uint64_t x = 0;
    uint64_t y = 0;
    std::memcpy(&x, a + first, sizeof x);
    std::memcpy(&y, b + first, sizeof y);
    const uint64_t zeros =
        ~((((x ^ y) & kLow) + kLow) | (x ^ y) | kLow);  // the top bit of each byte that is 0
    same |= zeros * 0x0002040810204081 >> 56 << first;
  }
  return same & mask;
}

}  // namespace ascendsim::sanitizer
