#include "sanitizer/local_history.h"

namespace ascendsim::sanitizer {
namespace {

// With these, the histories of all cores stay within about 50 MB.
constexpr size_t kMostSegments = 8192;
// A boundary that no access needs outlives this many writes, because the next tile may need it again.
constexpr uint8_t kOldestBoundary = 4;

}  // namespace

void LocalHistory::forget_sites() {
  if (sites_.size() == 1) return;
  sites_.resize(1);
  recent_sites_ = {};
  site_numbers_.clear();
}

void LocalHistory::clear() {
  for (const auto& [key, segment] : segments_) memo(segment.begin) = nullptr;
  segments_.clear();
  latest_ = segments_.end();
  stores_ = {};
  owners_overlap_ = false;
}

uint16_t LocalHistory::find_site(Site site) {
  const uint64_t hash = mix(mix(site.source.line, reinterpret_cast<uint64_t>(site.source.file)),
                            reinterpret_cast<uint64_t>(site.api));
  const auto [entry, fresh] = site_numbers_.try_emplace(hash, std::min<size_t>(sites_.size(), UINT16_MAX));
  if (fresh && sites_.size() <= UINT16_MAX) sites_.push_back(site);
  return entry->second;
}

LocalHistory::Segments::iterator LocalHistory::holder(Space space, uint64_t address) {
  auto near = latest_;
  for (int tries = 0; tries < 3 && near != segments_.end() && near->first <= key_of(space, address);
       ++tries, ++near) {
    if (near->second.space == space && address < near->second.end) return near;
  }
  const auto after = segments_.upper_bound(key_of(space, address));
  if (after != segments_.begin() && std::prev(after)->second.space == space) return std::prev(after);
  return segments_.emplace_hint(after, key_of(space, 0),
                                Segment{.begin = 0, .end = UINT32_MAX, .space = space});
}

// Returns the part from `address` on.
LocalHistory::Segments::iterator LocalHistory::split(Segments::iterator segment, uint64_t address) {
  if (segment->second.begin != address) {
    Segment rest = segment->second;
    segment->second.end = rest.begin = address;
    segment = segments_.emplace_hint(std::next(segment), key_of(rest.space, address), rest);
  }
  segment->second.age = 0;
  return segment;
}

void LocalHistory::access_segments(Stamp stamp, Use use, Space space, Span span, uint16_t owner) {
  if (segments_.size() > kMostSegments) {
    notebook_.add_coarse("its accesses to on-chip memory are so scattered that some were forgotten");
    clear();
  }
  const auto first = split(holder(space, span.begin), span.begin);
  for (auto at = first;; ++at) {
    const bool is_last = at->second.end >= span.end;
    if (is_last) latest_ = split(at->second.end == span.end ? std::next(at) : at, span.end);
    Segment& segment = at->second;
    apply(segment, stamp, use, owner);
    if (use != Use::Read && at != first && ++segment.age > kOldestBoundary) {
      Segment& before = std::prev(at)->second;
      if (before.evicted != segment.evicted) before.evicted = 0;
      before.end = segment.end;
      memo(segment.begin) = nullptr;
      at = std::prev(segments_.erase(at));
    }
    if (is_last) break;
  }
  memo(span.begin) = &first->second;
}

void LocalHistory::change_owner(Segment& segment, Stamp stamp, uint16_t owner) {
  // An instruction that reads one tensor and writes the other in its place means them to be the same.
  const Stamp& read = segment.reads[reader_of(stamp.pipe)];
  const bool in_place = read.time == stamp.time && read.pipe == stamp.pipe;
  segment.evicted = in_place || owner == 0 ? 0 : segment.owner;
  segment.owner = owner;
  owners_overlap_ |= segment.evicted != 0;
}

void LocalHistory::forget_losses(Space space, Span span, uint16_t owner) {
  if (!owners_overlap_) return;
  const uint64_t end = key_of(space, span.end);
  for (auto at = holder(space, span.begin); at != segments_.end() && at->first < end; ++at) {
    if (at->second.evicted == owner) at->second.evicted = 0;
  }
}

void LocalHistory::conflict(const Segment& segment, Stamp stamp, bool writes, Stamp earlier, bool wrote) {
  if (earlier.pipe == stamp.pipe && (stamp.pipe == Pipe::S || earlier.chains)) return;
  if (order_.compiler_orders(earlier.pipe, stamp.pipe))
    return order_.learn(stamp.pipe, order_.reach(earlier.pipe));
  const Party later = party(stamp, writes);
  if (!notebook_.is_new(Kind::Race, later.source, sites_[earlier.site].source)) return;
  const std::string bytes =
      notebook_.name_local(segment.space, {segment.begin, segment.end}, buffers_.declaration(segment.owner));
  notebook_.add_race(later, party(earlier, wrote), bytes, segment.space, notebook_.block());
}

void LocalHistory::overlap(const Segment& segment, Stamp stamp) {
  buffers_.report_overlap(party(stamp, false), segment.evicted, party(segment.write, true), segment.owner,
                          segment.space, {segment.begin, segment.end});
}

// A load is complete at once, and with auto-sync so is a store for all that could tell. Neither is recorded.
Span LocalHistory::access_by_scalar(const char* api, SourceLine source, Span span, bool writes,
                                    uint16_t owner) {
  const Stamp own = stamp(api, source, Pipe::S, order_.store_time());
  if (writes && (!order_.auto_sync() || owners_overlap_)) {
    if (stores_.span.bytes() == 0 || stores_.span.end != span.begin || stores_.stamp.site != own.site ||
        stores_.owner != owner) {
      record_stores();
      stores_ = {own, {span.begin, span.begin}, owner};
    }
    stores_.span.end = span.end;
    return {};
  }
  if (owners_overlap_) record_stores();
  auto at = holder(Space::UB, span.begin);
  Span checked{at->second.begin, 0};
  for (; checked.end < span.end; ++at) {
    Segment part = at->second;
    checked.end = part.end;
    part.begin = std::max<uint64_t>(part.begin, span.begin);
    part.end = std::min<uint64_t>(part.end, span.end);
    check(part, own, writes ? Use::Write : Use::Read, owner);
  }
  return checked;
}

void LocalHistory::record_stores() {
  const auto [stamp, span, owner] = std::exchange(stores_, {});
  if (span.bytes() != 0) access(stamp, Use::Write, Space::UB, span, owner);
}

std::optional<Party> LocalHistory::last_writer(Space space, uint64_t address) const {
  const auto after = segments_.upper_bound(key_of(space, address));
  if (after == segments_.begin()) return std::nullopt;
  const Segment& segment = std::prev(after)->second;
  return segment.space == space && segment.write.time != 0 ? std::optional(party(segment.write, true))
                                                           : std::nullopt;
}

}  // namespace ascendsim::sanitizer
