// The latest accesses to each byte of a core's own memories, and the races among them.
//
// A memory is cut into segments whose bytes share a history. A tiled kernel comes back to the same segments
// again and again, so an access usually costs one look-up, whatever its size.
#pragma once
#include <map>
#include <memory_resource>

#include "sanitizer/buffer_rules.h"
#include "sanitizer/pipe_order.h"

namespace ascendsim::sanitizer {

struct Stamp {
  Time time = 0;
  uint16_t site = 0;
  Pipe pipe = Pipe::S;
  bool chains = false;  // a product that is large enough for the next to follow without a barrier
};

class LocalHistory {
 public:
  LocalHistory(PipeOrder& order, Notebook& notebook, BufferRules& buffers)
      : order_(order), notebook_(notebook), buffers_(buffers) {}

  // Only for when everything so far is complete.
  void clear();
  void forget_sites();

  Stamp stamp(const char* api, SourceLine source, Pipe pipe, Time time) {
    uint16_t& site = recent_sites_[source.line % recent_sites_.size()];
    if (sites_[site].source != source || sites_[site].api != api) [[unlikely]]
      site = find_site({api, source});
    return {time, site, pipe};
  }

  // `owner` is the tag of the tensor that the access goes through.
  __attribute__((always_inline)) void access(Stamp stamp, Use use, Space space, Span span, uint16_t owner) {
    Segment* segment = memo(span.begin);
    if (segment == nullptr || segment->begin != span.begin || segment->end != span.end ||
        segment->space != space) [[unlikely]]
      return access_segments(stamp, use, space, span, owner);
    segment->age = 0;
    apply(*segment, stamp, use, owner);
  }

  // Returns the bytes around it in which others like it need no call, until the next instruction.
  Span access_by_scalar(const char* api, SourceLine source, Span span, bool writes, uint16_t owner);
  // Call it before each instruction, and before the scalar unit's stores complete.
  void record_stores();

  // A tensor that is declared again starts afresh: what it held and lost before is no matter.
  void forget_losses(Space space, Span span, uint16_t owner);

  std::optional<Party> last_writer(Space space, uint64_t address) const;

 private:
  static constexpr size_t kReaders = 3;  // no memory has more pipes that read it

  struct Segment {
    uint32_t begin;
    uint32_t end;
    Stamp write;
    std::array<Stamp, kReaders> reads;
    uint16_t owner = 0;    // the tensor that was written last
    uint16_t evicted = 0;  // and the one before it
    Space space;
    uint8_t age = 0;  // writes that have run over its start since an access began or ended there
  };
  using Segments = std::pmr::map<uint64_t, Segment>;
  struct Site {
    const char* api;
    SourceLine source;
  };

  static constexpr uint64_t key_of(Space space, uint64_t address) { return index_of(space) << 32 | address; }
  static constexpr size_t reader_of(Pipe pipe) { return pipe == Pipe::MTE3 ? 1 : pipe == Pipe::FIX ? 2 : 0; }

  Segment*& memo(uint64_t address) { return memo_[address * 0x9e3779b97f4a7c15 >> (64 - kMemoBits)]; }

  __attribute__((always_inline)) void check(const Segment& segment, Stamp stamp, Use use, uint16_t owner) {
    const Clock& known = order_.known(stamp.pipe);
    const auto is_open = [&](const Stamp& earlier) {
      return earlier.time > known[earlier.pipe] && (earlier.time != stamp.time || earlier.pipe != stamp.pipe);
    };
    if (is_open(segment.write)) [[unlikely]]
      conflict(segment, stamp, use != Use::Read, segment.write, true);
    if (use != Use::Write && segment.evicted == owner && owner != 0) [[unlikely]]
      overlap(segment, stamp);
    if (use == Use::Read) return;
    for (const Stamp& read : segment.reads) {
      if (is_open(read)) [[unlikely]]
        conflict(segment, stamp, true, read, false);
    }
  }

  __attribute__((always_inline)) void apply(Segment& segment, Stamp stamp, Use use, uint16_t owner) {
    check(segment, stamp, use, owner);
    if (use == Use::Read) {
      segment.reads[reader_of(stamp.pipe)] = stamp;
      return;
    }
    if (segment.owner != owner) [[unlikely]]
      change_owner(segment, stamp, owner);
    segment.write = stamp;
    segment.reads = {};
  }

  void access_segments(Stamp stamp, Use use, Space space, Span span, uint16_t owner);
  Segments::iterator holder(Space space, uint64_t address);
  Segments::iterator split(Segments::iterator segment, uint64_t address);
  void change_owner(Segment& segment, Stamp stamp, uint16_t owner);
  void conflict(const Segment& segment, Stamp stamp, bool writes, Stamp earlier, bool wrote);
  void overlap(const Segment& segment, Stamp stamp);
  uint16_t find_site(Site site);
  Party party(Stamp stamp, bool writes) const {
    return {sites_[stamp.site].api, sites_[stamp.site].source, stamp.pipe, writes};
  }

  static constexpr int kMemoBits = 10;

  PipeOrder& order_;
  Notebook& notebook_;
  BufferRules& buffers_;

  bool owners_overlap_ = false;
  struct {
    Stamp stamp;
    Span span{};
    uint16_t owner = 0;
  } stores_;  // adjacent ones that are yet to be recorded

  std::vector<Site> sites_{1};
  std::array<uint16_t, 128> recent_sites_{};
  std::unordered_map<uint64_t, uint16_t> site_numbers_;

  std::pmr::unsynchronized_pool_resource pool_;
  Segments segments_{&pool_};
  Segments::iterator latest_ = segments_.end();  // where the next run of a strided access is near
  std::array<Segment*, 1 << kMemoBits> memo_{};
};

}  // namespace ascendsim::sanitizer
