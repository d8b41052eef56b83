#include "machine/vector/walker.h"

#include <cstring>
#include <utility>

namespace ascendsim::vector_unit {
namespace {

constexpr uint64_t low_bits(uint32_t count) { return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1; }

// Calls `visit(first, length)` for each run of set bits.
void each_run(uint64_t bits, auto&& visit) {
  while (bits != 0) {
    const uint32_t first = std::countr_zero(bits);
    const uint32_t length = std::countr_one(bits >> first);
    visit(first, length);
    bits &= ~low_bits(first + length);
  }
}

void copy_bytes(uint8_t* to, const uint8_t* from, uint32_t bytes) {
  if (bytes == UINT32_MAX) {
    std::memcpy(to, from, kBlockBytes);
  } else {
    each_run(bytes, [&](uint32_t first, uint32_t length) { std::memcpy(to + first, from + first, length); });
  }
}

// Folds strides that leave no gap into the length, and drops those that revisit the same bytes.
Access simplified(Access access) {
  for (Stride* stride : {&access.inner, &access.middle, &access.outer}) {
    if (stride->pitch == access.length) access.length *= std::exchange(stride->count, 1);
    if (stride->pitch == 0 || stride->count == 1) *stride = {};
  }
  return access;
}

// Completes `blocks` with the runs of one block's bytes. Runs that are alike and evenly spaced, as those
// of every other lane are, make one access.
void touch_runs(const Access& blocks, uint32_t bytes, const std::function<void(const Access&)>& touch) {
  Access pending = blocks;
  each_run(bytes, [&](uint32_t first, uint32_t length) {
    const uint64_t offset = blocks.offset + first;
    const uint64_t distance = offset - pending.offset;
    Stride& runs = pending.inner;
    if (length == pending.length && (runs.count == 1 || distance == runs.count * runs.pitch)) {
      runs = {runs.count + 1, distance / runs.count};
      return;
    }
    if (pending.length != 0) touch(simplified(pending));
    pending.offset = offset;
    pending.length = length;
    runs = {};
  });
  if (pending.length != 0) touch(simplified(pending));
}

template <size_t kSources, size_t... kIndex>
void map_stretch(const Mapping<kSources>& mapping, const Stretch& stretch, std::index_sequence<kIndex...>) {
  const uint32_t count = round_up(span_of(stretch.mask), kGranule);
  const bool all_active = stretch.mask == leading_lanes(count);
  const bool in_place = all_active && mapping.dst.layout.blocks_adjoin();
  const Repeats dst(mapping.dst, stretch.mask);
  const std::array<Repeats, kSources> sources{Repeats(mapping.sources[kIndex], stretch.mask)...};
  alignas(64) uint8_t staged[kSources + 1][kRepeatBytes];
  Run run{staged[kSources], {}, count, mapping.scalar};

  for (uint32_t repeat = stretch.first; repeat < stretch.first + stretch.repeats; ++repeat) {
    if (in_place) {
      run.dst = mapping.dst.repeat(repeat);
    } else if (mapping.accumulates) {
      dst.load_blocks(repeat, run.dst);
    }
    for (size_t i = 0; i != kSources; ++i) {
      const Layout& layout = mapping.sources[i].layout;
      run.sources[i] = mapping.sources[i].repeat(repeat);
      if (all_active && layout.blocks_adjoin() &&
          !clash(run.dst, mapping.dst.layout, run.sources[i], layout, count))
        continue;
      sources[i].load_blocks(repeat, staged[i]);
      run.sources[i] = staged[i];
    }
    mapping.loop(run);
    if (!in_place) dst.store(repeat, run.dst);
  }
}

}  // namespace

Walk resolve_mask(Core& core, SourceLine source, const abi::VectorCall& call, uint32_t lanes,
                  int32_t most_repeats) {
  VectorState& state = core.vector;
  if (call.form == abi::MaskForm::Leading && !state.counting) {
    core.require_range(source, call.name, "mask", static_cast<int64_t>(call.mask[0]), 0, lanes);
    state.mask = leading_lanes(call.mask[0]);
  } else if (call.form != abi::MaskForm::Register) {
    state.mask = LaneMask{call.mask[1]} << 64 | call.mask[0];
  }
  if (state.counting) {
    const auto count = static_cast<uint64_t>(state.mask);
    core.require_range(source, call.name, "the mask in counter mode", static_cast<int64_t>(count), 0,
                       UINT32_MAX);
    return {count, lanes};
  }
  core.require_range(source, call.name, "repeatTime", call.repeats, 0, most_repeats);
  const LaneMask mask = state.mask & leading_lanes(lanes);
  const uint32_t span = span_of(mask);
  const uint64_t count = uint64_t{lanes} * call.repeats;
  if (span == 0) return {0, lanes};
  if (mask != leading_lanes(span)) return {count, lanes, mask};
  if (call.repeats == 1) return {span, lanes};
  return {count, lanes, span == lanes ? kAllLanes : mask};
}

Footprint::Footprint(const Layout& layout, LaneMask mask) {
  const uint32_t block_lanes = 8 * layout.block_bytes >> std::countr_zero(layout.bits);
  for (; mask != 0; mask >>= block_lanes) {
    const uint64_t active = mask & low_bits(block_lanes);
    uint32_t covered = 0;
    if (active == low_bits(block_lanes)) {
      covered = low_bits(layout.block_bytes);
    } else {
      each_run(active, [&](uint32_t first, uint32_t length) {
        covered |= low_bits(layout.bytes(first + length)) & ~low_bits(first * layout.bits / 8);
      });
    }
    bytes[blocks++] = covered;
  }
}

void touch_scattered(Walk walk, Tensor tensor, Use use, const std::function<void(const Access&)>& touch) {
  const Layout& layout = tensor.layout;
  walk.each_stretch([&](const Stretch& stretch) {
    const Footprint footprint(layout, stretch.mask);
    for (uint32_t block = 0, alike = 0; block < footprint.blocks; block += alike) {
      const uint32_t bytes = footprint.bytes[block];
      alike = 1;
      while (block + alike < footprint.blocks && footprint.bytes[block + alike] == bytes) ++alike;
      const uint64_t offset =
          uint64_t{stretch.first} * layout.repeat_pitch + uint64_t{block} * layout.block_pitch;
      const Access blocks{.use = use,
                          .role = tensor.role,
                          .operand = tensor.operand,
                          .length = 0,
                          .middle = {alike, layout.block_pitch},
                          .outer = {stretch.repeats, layout.repeat_pitch},
                          .offset = tensor.offset + offset,
                          .alignment = tensor.alignment};
      touch_runs(blocks, bytes, touch);
    }
  });
}

void Repeats::load(uint32_t repeat, void* buffer) const {
  const Layout layout = view_.layout;
  const uint8_t* from = view_.repeat(repeat);
  auto* to = static_cast<uint8_t*>(buffer);
  for (uint32_t block = 0; block < footprint_.blocks; ++block) {
    copy_bytes(to + block * layout.block_bytes, from + block * layout.block_pitch, footprint_.bytes[block]);
  }
}

void Repeats::load_blocks(uint32_t repeat, void* buffer) const {
  const Layout layout = view_.layout;
  const uint32_t whole = low_bits(layout.block_bytes);
  const uint8_t* from = view_.repeat(repeat);
  auto* to = static_cast<uint8_t*>(buffer);
  for (uint32_t block = 0; block < footprint_.blocks; ++block) {
    if (footprint_.bytes[block] != 0)
      copy_bytes(to + block * layout.block_bytes, from + block * layout.block_pitch, whole);
  }
}

void Repeats::store(uint32_t repeat, const void* buffer) const {
  const Layout layout = view_.layout;
  const auto* from = static_cast<const uint8_t*>(buffer);
  uint8_t* to = view_.repeat(repeat);
  for (uint32_t block = 0; block < footprint_.blocks; ++block) {
    copy_bytes(to + block * layout.block_pitch, from + block * layout.block_bytes, footprint_.bytes[block]);
  }
}

template <size_t kSources>
void map_by_repeat(Walk walk, Mapping<kSources> mapping) {
  walk.each_stretch([&](const Stretch& stretch) {
    const bool whole_repeats = stretch.first == 0 && stretch.mask == leading_lanes(walk.lanes);
    if (whole_repeats && map_at_once(mapping, uint64_t{stretch.repeats} * walk.lanes, walk.lanes)) return;
    map_stretch(mapping, stretch, std::make_index_sequence<kSources>());
  });
}

template void map_by_repeat(Walk, Mapping<0>);
template void map_by_repeat(Walk, Mapping<1>);
template void map_by_repeat(Walk, Mapping<2>);
template void map_by_repeat(Walk, Mapping<3>);

}  // namespace ascendsim::vector_unit
