#include "sanitizer/conflicts.h"

namespace ascendsim::sanitizer {
namespace {

bool may_conflict(Touch a, Touch b) {
  if (a == Touch::LineWrite || b == Touch::LineWrite) return a == b;
  if (is_of_cache(a) && is_of_cache(b)) return false;
  return (writes(a) || writes(b)) && (a != Touch::Atomic || b != Touch::Atomic);
}

bool share_a_block(const Series& a, const Series& b) { return a.core == b.core && a.block == b.block; }

// A core's view stays the same through a series, so one comparison serves for all of its accesses. Blocks
// that share a core here need not share one on the board.
std::optional<Conflict> between_cores(const Series& series, uint64_t from, const Footprint& fresh,
                                      const Series& other, const Footprint& others) {
  uint64_t first = 0;
  uint64_t own_first = from;
  if (series.core != other.core) {
    first = other.first_after(View::clock_of(series.view, other.core)[other.origin.lane]);
    if (first == other.count) return std::nullopt;
    own_first =
        std::max(from, series.first_after(View::clock_of(other.view, series.core)[series.origin.lane]));
    if (own_first == series.count) return std::nullopt;
  }
  const auto bytes = (own_first == from ? fresh : series.footprint(own_first, series.count))
                         .overlap(first == 0 ? others : other.footprint(first, other.count));
  return bytes ? std::optional(Conflict{*bytes, true}) : std::nullopt;
}

bool was_issued_first(const Series& a, uint64_t i, const Series& b, uint64_t j) {
  return std::pair(a.known_at(i, kCopies), is_scalar(a.origin.lane)) <
         std::pair(b.known_at(j, kCopies), is_scalar(b.origin.lane));
}

// Each access is unordered with one stretch of the other series.
std::optional<Conflict> within_core(const Series& series, uint64_t from, const Footprint& fresh,
                                    const Series& other, const Footprint& others) {
  const Lane lane = series.origin.lane;
  const Lane other_lane = other.origin.lane;
  const bool is_self = &series == &other;
  from = std::max(from, series.first_after(other.known[lane]));
  const uint64_t to = series.first_knowing(other_lane, other.time_at(other.count - 1));
  if (from >= to) return std::nullopt;
  if (is_self ? series.count == 1 || !series.first.overlap(series.footprint(1, series.count))
              : !fresh.overlap(others))
    return std::nullopt;

  for (uint64_t own = from; own < to; ++own) {
    const uint64_t first = other.first_after(series.known_at(own, other_lane));
    const uint64_t end = is_self ? own : other.first_knowing(lane, series.time_at(own));
    if (first >= end) continue;
    const Footprint access = series.footprint(own, own + 1);
    if (!access.overlap(other.footprint(first, end))) continue;
    for (uint64_t each = first; each < end; ++each) {
      const bool is_one_instruction = lane == other_lane && other.time_at(each) == series.time_at(own);
      const auto bytes = access.overlap(other.footprint(each, each + 1));
      if (bytes && !is_one_instruction) return Conflict{*bytes, was_issued_first(other, each, series, own)};
    }
  }
  return std::nullopt;
}

std::string name_core(const Series& series, std::span<Notebook* const> notebooks) {
  return format("%s block %u", notebooks[series.core]->core().is_cube() ? "cube" : "vector", series.block);
}

Finding word_cache_conflict(const Series& cached, const Series& other, const std::string& bytes) {
  const char* api = cached.origin.api;
  const char* whose = share_a_block(cached, other) ? "" : " on another core";
  Finding finding{Kind::CacheLine, Severity::Error};
  if (cached.origin.touch == Touch::LineWrite) {
    finding.message = format("scalar stores of several cores share the cache line of %s", bytes.c_str());
    finding.advice =
        "each core writes back all 64 bytes, and so undoes the others' stores: give each its own line, or "
        "write with DataCopyPad";
  } else if (cached.origin.touch == Touch::CachedRead) {
    finding.message = format("%s may read a stale copy of %s, which %s wrote%s after the line was cached",
                             api, bytes.c_str(), other.origin.api, whose);
    finding.advice = "call DataCacheCleanAndInvalid on the line before this read";
  } else {
    finding.message = format("what %s stores in %s may still be in the data cache when %s %s it%s", api,
                             bytes.c_str(), other.origin.api, verb(writes(other.origin.touch)), whose);
    finding.advice = "call DataCacheCleanAndInvalid on the line after the store";
  }
  return finding;
}

}  // namespace

std::optional<Conflict> find_conflict(const Series& series, uint64_t from, const Footprint& fresh,
                                      const Series& other, const Footprint& others, bool auto_sync) {
  const Origin& a = series.origin;
  const Origin& b = other.origin;
  if (!may_conflict(a.touch, b.touch)) return std::nullopt;
  if (!share_a_block(series, other)) return between_cores(series, from, fresh, other, others);
  if (is_scalar(a.lane) && is_scalar(b.lane)) return std::nullopt;
  const bool compiler_orders = auto_sync && (is_scalar(a.lane) || is_scalar(b.lane));
  if (compiler_orders && !is_of_cache(a.touch) && !is_of_cache(b.touch)) return std::nullopt;
  return within_core(series, from, fresh, other, others);
}

void report_conflict(const Launch& launch, const Series& series, const Series& other,
                     const Conflict& conflict, std::span<Notebook* const> notebooks) {
  const bool of_cache = is_of_cache(series.origin.touch) || is_of_cache(other.origin.touch);
  const bool is_local = share_a_block(series, other);
  // Between cores, which came first is chance. The read leads, or else the later line.
  const auto rank = [](const Origin& origin) {
    return std::tuple(is_of_cache(origin.touch), !writes(origin.touch), origin.source.line,
                      reinterpret_cast<uint64_t>(origin.source.file));
  };
  const bool leads =
      is_local && !of_cache ? conflict.other_is_earlier : rank(series.origin) >= rank(other.origin);
  const Series& first = leads ? series : other;
  const Series& second = leads ? other : series;
  Notebook& notebook = *notebooks[first.core];
  if (!notebook.is_new(of_cache ? Kind::CacheLine : Kind::Race, first.origin.source, second.origin.source))
    return;

  const std::string bytes = name_global(launch, conflict.bytes);
  if (is_local && !of_cache)
    return notebook.add_race(first.party(), second.party(), bytes, Space::GM, first.block);
  Finding finding{
      Kind::Race,
      Severity::Error,
      format("%s %s %s while %s may be %s it on another core", first.origin.api,
             verb(writes(first.origin.touch)), bytes.c_str(), second.origin.api,
             gerund(writes(second.origin.touch))),
      {},
      writes(first.origin.touch)
          ? "give each core its own bytes, write atomically, or put SyncAll between the two"
          : format("nothing orders the two cores here: put SyncAll between the write and the read, or a "
                   "cross-core flag that is set on the first one's pipe")};
  if (of_cache) finding = word_cache_conflict(first, second, bytes);
  for (const Series* each : {&first, &second}) {
    finding.locations.push_back(location_of(
        each->origin.source,
        format("pipe %s of %s", name_of(pipe_of(each->origin.lane)), name_core(*each, notebooks).c_str())));
  }
  notebook.add(std::move(finding), first.block);
}

}  // namespace ascendsim::sanitizer
