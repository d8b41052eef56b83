// Which lines of GM are in L2. It drops the least recently used, a generation of 1/256 of its size at a time,
// so a request costs no search.
#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

namespace ascendsim::timing {

class L2Cache {
 public:
  struct Line {
    uint32_t generation;
    uint32_t time;     // the low bits of the cycle at which its latest request was complete
    uint32_t readers;  // a bit for each of the cores that want it at once
    uint8_t crowd;     // how many they are
    uint8_t writer;    // one more than the core that wrote it last, or 0 if it is clean
  };

  // Every launch starts with an empty cache.
  void clear(uint64_t capacity_in_lines);

  Line& line(uint64_t number) {
    Recent& recent = recent_[number / kPageLines % recent_.size()];
    if (recent.number != number / kPageLines) [[unlikely]]
      recent = {number / kPageLines, page(number / kPageLines)};
    return (*recent.page)[number % kPageLines];
  }

  bool holds(const Line& line) const { return line.generation >= oldest_; }

  // Makes it the most recently used. `writer` is 0 for a read.
  __attribute__((always_inline)) void use(Line& line, uint8_t writer) {
    const bool is_held = holds(line);
    if (is_held) {
      if (line.generation == newest_ && (writer == 0 || line.writer == writer)) return;
      --generation(line.generation).lines;
      generation(line.generation).dirty -= line.writer != 0 ? 1 : 0;
    }
    held_ += is_held ? 0 : 1;
    if (writer != 0 || !is_held) line.writer = writer;
    line.generation = newest_;
    Generation& newest = generation(newest_);
    if (line.writer != 0) ++newest.dirty;
    if (++newest.lines >= generation_lines_) [[unlikely]]
      start_generation();
  }

  uint64_t unwritten = 0;  // lines that were dropped, and that HBM has yet to take

 private:
  static constexpr uint64_t kPageLines = 4096;
  using Page = std::array<Line, kPageLines>;
  struct Recent {
    uint64_t number = UINT64_MAX;
    Page* page = nullptr;
  };
  struct Generation {
    int32_t lines;
    int32_t dirty;
  };

  Generation& generation(uint32_t number) { return generations_[number % generations_.size()]; }

  Page* page(uint64_t number);
  void forget_pages();
  void start_generation();

  std::array<Recent, 256> recent_{};
  std::unordered_map<uint64_t, std::unique_ptr<Page>> pages_;
  std::array<Generation, 1 << 14> generations_{};
  uint32_t oldest_ = 1;
  uint32_t newest_ = 1;
  int32_t generation_lines_ = 1;
  uint64_t held_ = 0;
  uint64_t capacity_ = 0;
};

}  // namespace ascendsim::timing
