// The scalar unit reaches GM through a cache of its own, which nothing keeps coherent. Values here never pass
// through it. This only follows which lines it would hold, and tells how long each access lasts because of
// that.
#pragma once
#include "sanitizer/global_log.h"
#include "sanitizer/pipe_order.h"

namespace ascendsim::sanitizer {

class DataCache {
 public:
  static constexpr uint64_t kLineBytes = 64;

  DataCache(PipeOrder& order, const Outlook& outlook, GlobalLog& log)
      : order_(order), outlook_(outlook), log_(log) {}

  // Forgets all lines, and writes none back.
  void reset();

  // These take the part of an access that lies in one line. A load says whether its line is an old one.
  __attribute__((always_inline)) bool load(Span span) {
    Line& line = line_for(span.begin);
    return line.news != news_ && (mask_of(span) & ~line.dirty) != 0;
  }
  __attribute__((always_inline)) void store(Span span, const char* api, SourceLine source, Memory& memory) {
    Line& line = line_for(span.begin);
    if (line.dirty == 0 || line.last_stored != chances_) [[unlikely]]
      note_store(line, api, source, memory);
    line.dirty |= mask_of(span);
  }
  // Their short cuts, for when they have nothing to note. `mask` has the bytes within the line.
  bool load_at_once(uint64_t address) {
    const Line& line = slot_of(address);
    return line.address == (address & -kLineBytes) && line.news == news_;
  }
  bool store_at_once(uint64_t address, uint64_t mask) {
    Line& line = slot_of(address);
    if (line.address != (address & -kLineBytes) || line.dirty == 0 || line.last_stored != chances_)
      return false;
    line.dirty |= mask;
    return true;
  }
  // A load of an old line, as an access that began when the line was filled.
  Sighting since_fill(Span span, const char* api, SourceLine source, Memory& memory);

  void flush(uint64_t address);
  void flush_all();
  // A poll has just seen what these lines hold.
  void refresh(Span span);

  // The core has written to GM past the cache, or learnt of other cores' writes.
  void note_news() { ++news_; }
  // Something happens that could tell a store which is still in the cache from one which is not.
  void note_chance() { ++chances_; }

 private:
  struct Moment {
    Clock known;
    uint32_t epoch;
  };
  struct Line {
    uint64_t address = 0;
    uint64_t dirty = 0;
    uint32_t news = 0;
    uint32_t first_stored = 0;  // in chances
    uint32_t last_stored = 0;
    const char* api = nullptr;
    SourceLine source;
    Memory* memory = nullptr;
    Moment filled{};
    Moment stored{};
  };

  static uint64_t mask_of(Span span) {
    return kAllBits >> (kLineBytes - span.bytes()) << span.begin % kLineBytes;
  }
  Line& slot_of(uint64_t address) { return lines_[address / kLineBytes % lines_.size()]; }
  __attribute__((always_inline)) Line& line_for(uint64_t address) {
    Line& line = slot_of(address);
    if (line.address != (address & -kLineBytes)) [[unlikely]]
      fill(line, address & -kLineBytes);
    return line;
  }
  Moment now() const { return {order_.moment(), outlook_.epoch}; }
  void fill(Line& line, uint64_t address);
  void note_store(Line& line, const char* api, SourceLine source, Memory& memory);
  void evict(Line& line);

  PipeOrder& order_;
  const Outlook& outlook_;
  GlobalLog& log_;
  uint32_t news_ = 0;
  uint32_t chances_ = 0;
  std::array<uint64_t, 4> used_{};  // a bit for each slot that holds a line
  std::array<Line, 256> lines_;     // 16 KiB
};

}  // namespace ascendsim::sanitizer
