// The one place that knows where a vector instruction's elements are. A Walk says which lanes of which
// repeats are active, and a Layout says where a lane lies in one operand.
#pragma once
#include <algorithm>
#include <bit>
#include <functional>

#include "machine/instruction.h"
#include "machine/vector/kernels.h"

#define ASCENDSIM_HOT inline __attribute__((always_inline))

namespace ascendsim::vector_unit {

inline constexpr uint32_t kRepeatBlocks = 8;
inline constexpr uint32_t kRepeatBytes = kRepeatBlocks * kBlockBytes;
inline constexpr uint32_t kMaxLanes = 128;
inline constexpr int32_t kMaxRepeats = 255;

constexpr uint32_t lanes_for(uint32_t element_bits) {
  return 8 * kRepeatBytes >> std::countr_zero(element_bits);
}

constexpr LaneMask leading_lanes(uint64_t count) {
  return count >= kMaxLanes ? kAllLanes : (LaneMask{1} << count) - 1;
}

// How many lanes there are up to the last active one.
constexpr uint32_t span_of(LaneMask mask) {
  const auto high = static_cast<uint64_t>(mask >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<uint64_t>(mask));
}

// Calls `visit(lane)` for each active lane, in order.
void each_lane(LaneMask mask, auto&& visit) {
  for (uint32_t first = 0; mask != 0; mask >>= 64, first += 64) {
    for (auto word = static_cast<uint64_t>(mask); word != 0; word &= word - 1)
      visit(first + std::countr_zero(word));
  }
}

// Successive repeats that have the same active lanes.
struct Stretch {
  uint32_t first;
  uint32_t repeats;
  LaneMask mask;
};

struct Walk {
  uint64_t count;             // lanes in all repeats, active or not; the last repeat may be cut short
  uint32_t lanes;             // in a repeat
  LaneMask mask = kAllLanes;  // kAllLanes whenever no lane is left out

  // Every lane of some repeats, whatever the mask register holds.
  static constexpr Walk whole(uint32_t repeats, uint32_t lanes) { return {uint64_t{repeats} * lanes, lanes}; }

  uint32_t repeats() const { return ceil_div(count, lanes); }

  void each_stretch(auto&& visit) const {
    const auto whole = static_cast<uint32_t>(count >> std::countr_zero(lanes));
    const uint32_t rest = count & (lanes - 1);
    if (whole != 0) visit(Stretch{0, whole, mask & leading_lanes(lanes)});
    if (rest != 0) visit(Stretch{whole, 1, mask & leading_lanes(rest)});
  }
};

Walk resolve_mask(Core& core, SourceLine source, const abi::VectorCall& call, uint32_t lanes,
                  int32_t most_repeats);

// Checks a call's mask and repeats, and leaves the mask register as the call does.
ASCENDSIM_HOT Walk resolve(Core& core, SourceLine source, const abi::VectorCall& call, uint32_t lanes,
                           int32_t most_repeats = kMaxRepeats) {
  if (call.form != abi::MaskForm::Count) return resolve_mask(core, source, call, lanes, most_repeats);
  core.require_range(source, call.name, "count", static_cast<int64_t>(call.mask[0]), 0, UINT32_MAX);
  core.vector.reset_mask();
  return {call.mask[0], lanes};
}

struct Layout {
  uint32_t bits;  // of one lane
  uint32_t block_bytes;
  uint32_t block_pitch;
  uint32_t repeat_pitch;

  static constexpr Layout of(const abi::Strided& strided) {
    return {bits_of(strided.tensor.dtype), kBlockBytes, strided.block_stride * kBlockBytes,
            strided.repeat_stride * kBlockBytes};
  }

  // A repeat's lanes side by side. A block has at most 64 of them.
  static constexpr Layout adjacent(uint32_t bits, uint32_t repeat_pitch) {
    const uint32_t block_bytes = std::min(8 * bits, kBlockBytes);
    return {bits, block_bytes, block_bytes, repeat_pitch};
  }

  constexpr uint64_t bytes(uint64_t lanes) const { return (lanes * bits + 7) / 8; }
  constexpr bool blocks_adjoin() const { return block_pitch == block_bytes; }
  // Whether this many lanes, in repeats of `lanes`, lie side by side.
  constexpr bool has_no_gaps(uint64_t count, uint32_t lanes) const {
    return blocks_adjoin() && (repeat_pitch * 8 == lanes * bits || count <= lanes);
  }
};

// An operand of an instruction.
struct Tensor {
  const char* role;
  Operand operand;
  Layout layout;
  uint16_t offset = 0;     // from the operand's address to lane 0
  uint16_t alignment = 0;  // as in Access
};

ASCENDSIM_HOT Tensor tensor_in_ub(Core& core, SourceLine source, const char* api, const char* role,
                                  const Operand& operand, Layout layout) {
  core.require_space(source, api, role, operand, Space::UB);
  return {role, operand, layout};
}

ASCENDSIM_HOT Tensor tensor_in_ub(Core& core, SourceLine source, const char* api, const char* role,
                                  const abi::Strided& strided) {
  return tensor_in_ub(core, source, api, role, strided.tensor, Layout::of(strided));
}

// ---- Declaring accesses

void touch_scattered(Walk walk, Tensor tensor, Use use, const std::function<void(const Access&)>& touch);

// Calls `touch` for exactly the bytes of the active lanes.
ASCENDSIM_HOT void touch_lanes(const Walk& walk, const Tensor& tensor, Use use, auto&& touch) {
  if (walk.mask == kAllLanes && tensor.layout.has_no_gaps(walk.count, walk.lanes)) [[likely]] {
    touch(Access{.use = use,
                 .role = tensor.role,
                 .operand = tensor.operand,
                 .length = tensor.layout.bytes(walk.count),
                 .offset = tensor.offset,
                 .alignment = tensor.alignment});
  } else {
    touch_scattered(walk, tensor, use, touch);
  }
}

ASCENDSIM_HOT Sweep sweep_of(const Walk& walk, const Tensor& tensor) {
  const Layout& layout = tensor.layout;
  const uint64_t lanes = std::min<uint64_t>({walk.count, walk.lanes, span_of(walk.mask)});
  return {static_cast<uint32_t>(tensor.operand.address) + tensor.offset,
          static_cast<uint32_t>(
              std::min<uint64_t>(ceil_div(layout.bytes(lanes), layout.block_bytes), Sweep::kMostBlocks)),
          layout.block_pitch, layout.repeat_pitch};
}

// ---- Reaching the bytes

struct View {
  uint8_t* data;
  Layout layout;

  uint8_t* repeat(uint64_t index) const { return data + index * layout.repeat_pitch; }
};

ASCENDSIM_HOT View view_of(const Core& core, const Tensor& tensor) {
  return {core.data(tensor.operand) + tensor.offset, tensor.layout};
}

// The bytes that one repeat's active lanes cover: a bit for each byte of each block.
struct Footprint {
  Footprint(const Layout& layout, LaneMask mask);

  std::array<uint32_t, 2 * kRepeatBlocks> bytes;
  uint32_t blocks = 0;  // up to the last one with an active lane
};

// Moves a repeat between an operand and a buffer in which its lanes lie side by side.
class Repeats {
 public:
  Repeats(const View& view, LaneMask mask) : view_(view), footprint_(view.layout, mask) {}

  void load(uint32_t repeat, void* buffer) const;
  // Faster than `load`, as it also brings the inactive lanes of a block that has active ones.
  void load_blocks(uint32_t repeat, void* buffer) const;
  void store(uint32_t repeat, const void* buffer) const;

 private:
  View view_;
  Footprint footprint_;
};

// ---- Lane-wise work

template <size_t kSources>
struct Mapping {
  LaneLoop loop;
  uint64_t scalar;
  bool accumulates;
  View dst;
  std::array<View, kSources> sources;
};

// Whether a loop over `count` lanes could overwrite what it has yet to read.
ASCENDSIM_HOT bool clash(const uint8_t* dst, const Layout& dst_layout, const uint8_t* src,
                         const Layout& src_layout, uint64_t count) {
  if (dst == src) return dst_layout.bits != src_layout.bits;
  return dst < src + src_layout.bytes(count) && src < dst + dst_layout.bytes(count);
}

// Runs the first `count` lanes as one loop, unless there are gaps between them or their order matters.
template <size_t kSources>
ASCENDSIM_HOT bool map_at_once(const Mapping<kSources>& mapping, uint64_t count, uint32_t lanes) {
  const View& dst = mapping.dst;
  if (count % kGranule != 0 || !dst.layout.has_no_gaps(count, lanes)) return false;
  Run run{dst.data, {}, count, mapping.scalar};
#pragma GCC unroll 3
  for (size_t i = 0; i != kSources; ++i) {
    const View& src = mapping.sources[i];
    if (!src.layout.has_no_gaps(count, lanes) || clash(dst.data, dst.layout, src.data, src.layout, count))
      return false;
    run.sources[i] = src.data;
  }
  mapping.loop(run);
  return true;
}

template <size_t kSources>
void map_by_repeat(Walk walk, Mapping<kSources> mapping);

// Repeats take effect in order, and each reads all of its sources before it writes.
template <size_t kSources>
ASCENDSIM_HOT void map_lanes(const Walk& walk, const Mapping<kSources>& mapping) {
  if (walk.mask != kAllLanes || !map_at_once(mapping, walk.count, walk.lanes)) map_by_repeat(walk, mapping);
}

// The instruction whose every lane depends only on the same lane of its operands.
template <size_t kSources>
struct Lanewise {
  const char* name;
  CostClass cost;
  Walk walk;
  LaneLoop loop;
  uint64_t scalar;
  bool accumulates;
  Tensor dst;
  std::array<Tensor, kSources> sources;

  Description describe() const { return {name, Pipe::V, cost, Flow::LaneWise, walk.repeats()}; }

  Sweeps sweeps() const {
    Sweeps all{sweep_of(walk, dst)};
    for (const Tensor& src : sources) all.read(sweep_of(walk, src));
    if (accumulates) all.read(all.write);
    return all;
  }

  ASCENDSIM_HOT void accesses(auto&& touch) const {
#pragma GCC unroll 3
    for (size_t i = 0; i != kSources; ++i) touch_lanes(walk, sources[i], Use::Read, touch);
    touch_lanes(walk, dst, accumulates ? Use::Update : Use::Write, touch);
  }

  ASCENDSIM_HOT void execute(Core& core, SourceLine /*source*/) const {
    Mapping<kSources> mapping{loop, scalar, accumulates, view_of(core, dst), {}};
#pragma GCC unroll 3
    for (size_t i = 0; i != kSources; ++i) mapping.sources[i] = view_of(core, sources[i]);
    map_lanes(walk, mapping);
  }
};

}  // namespace ascendsim::vector_unit
