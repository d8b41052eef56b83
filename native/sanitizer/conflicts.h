// Whether two series of accesses to GM conflict, and what to tell the user.
#pragma once
#include "sanitizer/series.h"

namespace ascendsim::sanitizer {

struct Conflict {
  Span bytes;
  bool other_is_earlier;  // within a core: it was issued first
};

// Compares the accesses of `series` from `from` on, whose bytes are `fresh`, with those of `other`, which
// were all handed over before them, and whose bytes are `others`. The two may be one series.
std::optional<Conflict> find_conflict(const Series& series, uint64_t from, const Footprint& fresh,
                                      const Series& other, const Footprint& others, bool auto_sync);

void report_conflict(const Launch& launch, const Series& series, const Series& other,
                     const Conflict& conflict, std::span<Notebook* const> notebooks);

}  // namespace ascendsim::sanitizer
