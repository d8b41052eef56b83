// A bit for each byte of a memory.
#pragma once
#include <bit>

#include "sanitizer/footprint.h"

namespace ascendsim::sanitizer {

inline constexpr uint64_t kWordBytes = 64;  // that one word of bits stands for
inline constexpr uint64_t kAllBits = UINT64_MAX;

// Calls `test(index, mask)` for each word of a span that is not empty, until it says no.
__attribute__((always_inline)) inline bool all_words(Span span, auto&& test) {
  const uint64_t first = span.begin / kWordBytes;
  const uint64_t last = (span.end - 1) / kWordBytes;
  const uint64_t head = kAllBits << span.begin % kWordBytes;
  const uint64_t tail = kAllBits >> -span.end % kWordBytes;
  if (first == last) return test(first, head & tail);
  if (!test(first, head)) return false;
  for (uint64_t index = first + 1; index < last; ++index) {
    if (!test(index, kAllBits)) return false;
  }
  return test(last, tail);
}

__attribute__((always_inline)) inline void each_word(Span span, auto&& visit) {
  all_words(span, [&](uint64_t index, uint64_t mask) __attribute__((always_inline)) {
    visit(index, mask);
    return true;
  });
}

// Calls `visit(run)` for each run of set bits in a word that stands for the bytes from `base` on.
void each_run_of(uint64_t word, uint64_t base, auto&& visit) {
  while (word != 0) {
    const int first = std::countr_zero(word);
    const int end = first + std::countr_one(word >> first);
    visit(Span{base + first, base + end});
    word = end == kWordBytes ? 0 : word >> end << end;
  }
}

// The first run of a span's bytes whose bits are set in `word_at(index)`.
std::optional<Span> first_run(Span span, auto&& word_at) {
  std::optional<Span> found;
  all_words(span, [&](uint64_t index, uint64_t mask) {
    each_run_of(word_at(index) & mask, index * kWordBytes, [&](Span run) {
      if (!found) found = run;
      if (found->end == run.begin) found->end = run.end;
    });
    return !found || found->end == (index + 1) * kWordBytes;
  });
  return found;
}

// Zeros that cost no memory until they are written.
class LazyBytes {
 public:
  explicit LazyBytes(uint64_t size);
  LazyBytes(const LazyBytes&) = delete;
  ~LazyBytes();

  template <class T = uint8_t>
  T* data() const {
    return static_cast<T*>(data_);
  }
  uint64_t size() const { return size_; }

 private:
  void* data_;
  uint64_t size_;
};

}  // namespace ascendsim::sanitizer
