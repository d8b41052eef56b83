// Picking elements: by offset, by block and by bit pattern.
#include <cstring>

#include "machine/vector/walker.h"

namespace ascendsim::vector_unit {
namespace {

// Checks and records a read of `src` whose offset is data, and gives its bytes.
const uint8_t* reach(Core& core, SourceLine source, const char* api, const Operand& src, uint64_t offset,
                     uint32_t bytes, uint64_t which) {
  if (offset % bytes != 0) {
    core.fail(Kind::Misaligned, source,
              "%s: offset %lu gives byte %lu of `src`, which is not a multiple of %u; offsets count bytes",
              api, which, offset, bytes);
  }
  core.touch(source, api,
             Access{.use = Use::Read, .role = "src", .operand = src, .length = bytes, .offset = offset});
  return core.data(src) + offset;
}

template <class T>
struct GatherElements {
  Walk walk;
  Tensor dst;
  Tensor offsets;
  Operand src;
  uint32_t base;

  Description describe() const {
    return {"Gather", Pipe::V, CostClass::VectorGather, Flow::Indexed, walk.repeats()};
  }

  void accesses(auto&& touch) const {
    touch_lanes(walk, offsets, Use::Read, touch);
    touch_lanes(walk, dst, Use::Write, touch);
  }

  void execute(Core& core, SourceLine source) const {
    walk.each_stretch([&](const Stretch& stretch) {
      const Repeats out(view_of(core, dst), stretch.mask);
      for (uint32_t repeat = stretch.first; repeat < stretch.first + stretch.repeats; ++repeat) {
        const auto* from = reinterpret_cast<const uint32_t*>(view_of(core, offsets).repeat(repeat));
        T picked[kMaxLanes];
        each_lane(stretch.mask, [&](uint32_t lane) {
          const uint32_t offset = base + from[lane];
          picked[lane] = *reinterpret_cast<const T*>(
              reach(core, source, "Gather", src, offset, sizeof(T), repeat * walk.lanes + lane));
        });
        out.store(repeat, picked);
      }
    });
  }
};

template <class T>
void issue_gather(Core& core, const abi::Gather& record) {
  const SourceLine source = record.header;
  const Walk walk = resolve(core, source, record.call, lanes_for(8 * sizeof(T)));
  const Layout offsets = Layout::adjacent(32, walk.lanes * sizeof(uint32_t));
  core.require_space(source, "Gather", "src", record.src, Space::UB);
  // Each element adds to the trace, whose length the steps of a turn must bound.
  core.step(source, std::min<uint64_t>(walk.count / 8, Core::kStepsPerTurn));
  issue(core, source,
        GatherElements<T>{walk, tensor_in_ub(core, source, "Gather", "dst", record.dst),
                          tensor_in_ub(core, source, "Gather", "srcOffset", record.offsets, offsets),
                          record.src, record.base});
}

struct GatherBlocks {
  Tensor dst;
  Operand src;
  Operand offsets;
  uint32_t repeats;

  Description describe() const {
    return {"Gatherb", Pipe::V, CostClass::VectorBlockGather, Flow::Indexed, repeats};
  }

  void accesses(auto&& touch) const {
    touch(Access{Use::Read, "offset", offsets, uint64_t{repeats} * kRepeatBlocks * sizeof(uint32_t)});
    touch_lanes(Walk::whole(repeats, lanes_for(dst.layout.bits)), dst, Use::Write, touch);
  }

  void execute(Core& core, SourceLine source) const {
    const auto* from = reinterpret_cast<const uint32_t*>(core.data(offsets));
    const Repeats out(view_of(core, dst), leading_lanes(lanes_for(dst.layout.bits)));
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
      uint8_t picked[kRepeatBlocks][kBlockBytes];
      for (uint32_t block = 0; block < kRepeatBlocks; ++block) {
        const uint32_t which = repeat * kRepeatBlocks + block;
        std::memcpy(picked[block], reach(core, source, "Gatherb", src, from[which], kBlockBytes, which),
                    kBlockBytes);
      }
      out.store(repeat, picked);
    }
  }
};

// The built-in patterns 1 to 7: one element of each two, one of each four, and all.
constexpr uint8_t kPatterns[] = {0x55, 0xaa, 0x11, 0x22, 0x44, 0x88, 0xff};

// Each repeat has `count` elements, which may be more than 256 bytes.
template <class T>
struct KeepMarked {
  static constexpr uint32_t kBlockLanes = kBlockBytes / sizeof(T);

  Operand dst;
  Tensor src;
  Tensor pattern;
  uint32_t repeats;
  uint32_t count;
  uint8_t fixed;  // the bits of a built-in pattern, or 0

  Description describe() const {
    return {"GatherMask", Pipe::V, CostClass::VectorDouble, Flow::Copy,
            static_cast<uint32_t>(repeats * ceil_div(count * sizeof(T), kRepeatBytes))};
  }

  void accesses(auto&& touch) const {
    const Stride blocks{count / kBlockLanes, src.layout.block_pitch};
    const Stride each_repeat{repeats, src.layout.repeat_pitch};
    touch(Access{Use::Read, "src0", src.operand, kBlockBytes, blocks, each_repeat});
    touch(Access{Use::Read,
                 "src0",
                 src.operand,
                 count % kBlockLanes * sizeof(T),
                 {},
                 each_repeat,
                 {},
                 blocks.count * blocks.pitch});
    if (fixed == 0)
      touch(Access{Use::Read,
                   "src1Pattern",
                   pattern.operand,
                   ceil_div(count, 8),
                   {repeats, pattern.layout.repeat_pitch}});
  }

  // Calls `visit(bits, elements)` for each eight elements, which never straddle a block.
  void each_eight(const Core& core, auto&& visit) const {
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
      const uint8_t* marks = fixed == 0 ? view_of(core, pattern).repeat(repeat) : nullptr;
      const uint8_t* row = view_of(core, src).repeat(repeat);
      for (uint64_t first = 0; first < count; first += 8) {
        const uint32_t bits = (marks != nullptr ? marks[first / 8] : fixed) &
                              ((1U << std::min<uint64_t>(count - first, 8)) - 1);
        visit(bits, reinterpret_cast<const T*>(row + first / kBlockLanes * src.layout.block_pitch) +
                        first % kBlockLanes);
      }
    }
  }

  void execute(Core& core, SourceLine source) const {
    uint64_t kept = 0;
    each_eight(core, [&](uint32_t bits, const T* /*elements*/) { kept += std::popcount(bits); });
    core.touch(source, "GatherMask", Access{Use::Write, "dst", dst, kept * sizeof(T)});
    core.vector.kept = kept;
    auto* to = reinterpret_cast<T*>(core.data(dst));
    // A destination that overlaps the pattern could mark more elements than were counted.
    const T* end = to + kept;
    each_eight(core, [&](uint32_t bits, const T* elements) {
      for (; bits != 0 && to != end; bits &= bits - 1) *to++ = elements[std::countr_zero(bits)];
    });
  }
};

template <class T>
void issue_gather_mask(Core& core, const abi::GatherMask& record) {
  const SourceLine source = record.header;
  const char* name = "GatherMask";
  core.require_space(source, name, "dst", record.dst, Space::UB);
  KeepMarked<T> keep{record.dst,     tensor_in_ub(core, source, name, "src0", record.src),     {},
                     record.repeats, record.counted ? record.count : lanes_for(8 * sizeof(T)), 0};
  if (record.fixed) {
    core.require_range(source, name, "src1Pattern", record.fixed_pattern, 1, std::size(kPatterns));
    keep.fixed = kPatterns[record.fixed_pattern - 1];
  } else {
    keep.pattern = tensor_in_ub(core, source, name, "src1Pattern", record.pattern);
  }
  if (record.counted) core.vector.reset_mask();
  issue(core, source, keep);
}

}  // namespace
}  // namespace ascendsim::vector_unit

namespace ascendsim {

void abi::ascendsim_vector_gather(const Gather* record) {
  Core& core = current_core();
  if (!core.runs(false, record->header, "Gather")) return;
  if (size_of(record->src.dtype) == 2) {
    vector_unit::issue_gather<uint16_t>(core, *record);
  } else {
    vector_unit::issue_gather<uint32_t>(core, *record);
  }
}

void abi::ascendsim_vector_gather_blocks(const GatherBlocks* record) {
  Core& core = current_core();
  const SourceLine source = record->header;
  if (!core.runs(false, source, "Gatherb")) return;
  core.require_range(source, "Gatherb", "repeatTime", record->repeats, 0, vector_unit::kMaxRepeats);
  core.require_space(source, "Gatherb", "src", record->src, Space::UB);
  core.require_space(source, "Gatherb", "offset", record->offsets, Space::UB);
  core.step(source, record->repeats);
  issue(core, source,
        vector_unit::GatherBlocks{vector_unit::tensor_in_ub(core, source, "Gatherb", "dst", record->dst),
                                  record->src, record->offsets, static_cast<uint32_t>(record->repeats)});
}

uint64_t abi::ascendsim_vector_gather_mask(const GatherMask* record) {
  Core& core = current_core();
  if (!core.runs(false, record->header, "GatherMask")) return 0;
  if (size_of(record->dst.dtype) == 2) {
    vector_unit::issue_gather_mask<uint16_t>(core, *record);
  } else {
    vector_unit::issue_gather_mask<uint32_t>(core, *record);
  }
  core.pipes.finish(Pipe::V, record->header);
  if (core.monitor != nullptr) core.monitor->read_register(false, record->header);
  return core.vector.kept;
}

}  // namespace ascendsim
