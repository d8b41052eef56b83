// Reductions: of each pair, block or repeat, and of a whole tensor.
#include <cmath>
#include <cstring>
#include <limits>

#include "ascendsim/float16.h"
#include "machine/global_memory.h"
#include "machine/vector/walker.h"

namespace ascendsim::vector_unit {
namespace {

using abi::ReduceOp;
using abi::ReduceOutput;
using abi::ReduceRegister;
using abi::ReduceScope;

// What all reductions share: the source, and the arithmetic for its dtype T.
template <class T>
struct Input {
  static constexpr uint32_t kLanes = lanes_for(8 * sizeof(T));
  static constexpr uint32_t kBatchRepeats = kFoldElements / kLanes;
  static constexpr int kRepeatLevels = std::countr_zero(kLanes);
  using Index = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

  Walk walk;
  Tensor src;
  ReduceOp op;

  const ReduceLoop& loop() const {
    return (sizeof(T) == 2 ? reduce_loops().float16 : reduce_loops().float32)[index_of(op)];
  }

  T identity() const {
    constexpr float kInfinity = std::numeric_limits<float>::infinity();
    return op == ReduceOp::Sum ? 0 : op == ReduceOp::Max ? -kInfinity : kInfinity;
  }

  // Calls `visit(stretch, elements)` for a few repeats at a time. Their lanes lie side by side, and the
  // inactive ones hold the identity.
  void each_batch(const Core& core, auto&& visit) const {
    const View view = view_of(core, src);
    walk.each_stretch([&](const Stretch& stretch) {
      const bool in_place = stretch.mask == leading_lanes(kLanes) &&
                            view.layout.has_no_gaps(uint64_t{stretch.repeats} * kLanes, kLanes);
      const Repeats repeats(view, in_place ? 0 : stretch.mask);
      alignas(64) T staged[kFoldElements];
      if (!in_place) std::fill_n(staged, std::min(stretch.repeats, kBatchRepeats) * kLanes, identity());
      for (uint32_t done = 0; done < stretch.repeats; done += kBatchRepeats) {
        const Stretch batch{stretch.first + done, std::min(stretch.repeats - done, kBatchRepeats),
                            stretch.mask};
        for (uint32_t i = 0; !in_place && i < batch.repeats; ++i)
          repeats.load(batch.first + i, staged + i * kLanes);
        visit(batch, in_place ? reinterpret_cast<const T*>(view.repeat(batch.first)) : staged);
      }
    });
  }

  // The extreme of some repeats of a batch, with its index from their start.
  Extreme extreme(const T* elements, uint32_t repeats, LaneMask mask) const {
    Extreme found = loop().extreme(elements, repeats * kLanes);
    // An inactive lane wins only if every element is the identity.
    if ((mask >> found.index % kLanes & 1) == 0) {
      found.index = 0;
      while ((mask >> found.index & 1) == 0) ++found.index;
    }
    return found;
  }

  // Takes the extreme of a later part of the source into that of the earlier parts.
  void keep_better(std::optional<Extreme>& best, Extreme later, uint32_t first_repeat) const {
    const uint32_t repeat = first_repeat + later.index / kLanes;
    later.index = repeat * (src.layout.repeat_pitch / sizeof(T)) + later.index % kLanes;
    if (best && std::isnan(best->value)) return;
    if (!best || std::isnan(later.value) ||
        (op == ReduceOp::Max ? later.value > best->value : later.value < best->value))
      best = later;
  }

  static void set_register(Core& core, ReduceRegister which, T value) {
    core.vector.reduced[index_of(which)] = std::bit_cast<Index>(value);
  }

  static void set_registers(Core& core, const Extreme& best) {
    set_register(core, ReduceRegister::Extreme, best.value);
    core.vector.reduced[index_of(ReduceRegister::ExtremeIndex)] = best.index;
  }

  static constexpr uint32_t bytes_of(ReduceOutput output) {
    return output == ReduceOutput::Value   ? sizeof(T)
           : output == ReduceOutput::Index ? sizeof(uint32_t)
                                           : 2 * sizeof(T);
  }

  static void write(uint8_t* to, ReduceOutput output, const Extreme& found) {
    const auto value = std::bit_cast<Index>(T(found.value));
    const auto index = static_cast<Index>(found.index);
    const Index pair[] = {output == ReduceOutput::IndexValue ? index : value,
                          output == ReduceOutput::IndexValue ? value : index};
    std::memcpy(to, output == ReduceOutput::Index ? static_cast<const void*>(&found.index) : pair,
                bytes_of(output));
  }
};

// A lane for each group of `1 << levels` lanes, active if any of them is.
LaneMask groups_of(LaneMask mask, int levels) {
  LaneMask groups = 0;
  const LaneMask group = leading_lanes(1U << levels);
  for (uint32_t index = 0; mask != 0; ++index, mask = mask >> 1 >> ((1U << levels) - 1)) {
    groups |= LaneMask{(mask & group) != 0} << index;
  }
  return groups;
}

// One result for each pair, block or repeat that has an active lane.
template <class T>
struct Fold {
  const char* name;
  Input<T> input;
  Tensor dst;
  int levels;

  Walk results() const {
    const Walk& walk = input.walk;
    return {ceil_div(walk.count, 1U << levels), walk.lanes >> levels,
            walk.mask == kAllLanes ? kAllLanes : groups_of(walk.mask, levels)};
  }

  Description describe() const {
    const bool is_quick = levels == 1 || (sizeof(T) == 4 && levels < input.kRepeatLevels);
    return {name, Pipe::V, is_quick ? CostClass::VectorSimple : CostClass::VectorReduce, Flow::Reduce,
            input.walk.repeats()};
  }

  Sweeps sweeps() const { return {{}, 1, {sweep_of(input.walk, input.src)}}; }

  void accesses(auto&& touch) const {
    touch_lanes(input.walk, input.src, Use::Read, touch);
    touch_lanes(results(), dst, Use::Write, touch);
  }

  void execute(Core& core, SourceLine /*source*/) const {
    input.each_batch(core, [&](const Stretch& batch, const T* elements) {
      T folded[kFoldElements / 2 + kGranule];
      input.loop().fold(folded, elements, batch.repeats * input.kLanes, levels);
      const Repeats out(view_of(core, dst), groups_of(batch.mask, levels));
      for (uint32_t i = 0; i < batch.repeats; ++i)
        out.store(batch.first + i, folded + i * (input.kLanes >> levels));
    });
  }
};

// The maximum or minimum of each repeat, with its lane.
template <class T>
struct RepeatExtremes {
  const char* name;
  Input<T> input;
  Operand dst;
  uint64_t pitch;
  ReduceOutput output;

  Description describe() const {
    return {name, Pipe::V, CostClass::VectorReduce, Flow::Reduce, input.walk.repeats()};
  }

  void accesses(auto&& touch) const {
    touch_lanes(input.walk, input.src, Use::Read, touch);
    touch(Access{.use = Use::Write,
                 .role = "dst",
                 .operand = dst,
                 .length = input.bytes_of(output),
                 .inner = {input.walk.repeats(), pitch},
                 .alignment = sizeof(T)});
  }

  void execute(Core& core, SourceLine /*source*/) const {
    std::optional<Extreme> best;
    input.each_batch(core, [&](const Stretch& batch, const T* elements) {
      for (uint32_t i = 0; i < batch.repeats; ++i) {
        const Extreme found = input.extreme(elements + i * input.kLanes, 1, batch.mask);
        input.write(core.data(dst) + (batch.first + i) * pitch, output, found);
        input.keep_better(best, found, batch.first + i);
      }
    });
    if (best) input.set_registers(core, *best);
  }
};

// Adds the repeats' sums, one after the other or as a binary tree.
template <class T>
class Total {
 public:
  explicit Total(bool as_tree) : as_tree_(as_tree) {}

  void take(T value) {
    // A tree joins two subtrees for each carry in the count of its leaves.
    int joins = as_tree_ ? std::countr_one(count_) : count_ != 0;
    for (++count_; joins != 0; --joins) value = add(pending_[--depth_], value);
    pending_[depth_++] = value;
  }

  T finish() {
    T value = pending_[--depth_];
    while (depth_ != 0) value = add(pending_[--depth_], value);
    return std::isnan(float(value)) ? T(std::numeric_limits<float>::quiet_NaN()) : value;
  }

 private:
  static T add(float a, float b) {
    return sizeof(T) == 2 ? std::clamp(a + b, -kLargestHalf, kLargestHalf) : a + b;
  }

  bool as_tree_;
  uint32_t count_ = 0;
  uint32_t depth_ = 0;
  std::array<T, 33> pending_{};
};

// ReduceSum, ReduceMax and ReduceMin. What the board leaves in the work tensor is undefined, so it is
// poisoned.
template <class T>
struct ReduceAll {
  const char* name;
  Input<T> input;
  Operand dst;
  Operand work;
  ReduceOutput output;
  bool by_count;

  Description describe() const {
    // The repeats' results are reduced in their turn.
    const uint32_t repeats = input.walk.repeats();
    const auto again = static_cast<uint32_t>(ceil_div(work_bytes(), kRepeatBytes));
    return {name, Pipe::V, CostClass::VectorReduce, Flow::Reduce, repeats + again + (again > 1 ? 1 : 0)};
  }

  void accesses(auto&& touch) const {
    touch_lanes(input.walk, input.src, Use::Read, touch);
    touch(Access{Use::Write, "work", work, work_bytes()});
    if (input.walk.count != 0)
      touch(Access{.use = Use::Write,
                   .role = "dst",
                   .operand = dst,
                   .length = input.bytes_of(output),
                   .alignment = sizeof(T)});
  }

  // The board keeps each repeat's result there, unless it sums them in a register.
  uint64_t work_bytes() const {
    const uint64_t repeats = input.walk.repeats();
    return repeats > 1 && !(by_count && input.op == ReduceOp::Sum) ? repeats * input.bytes_of(output) : 0;
  }

  void use_work(const Core& core) const { std::memset(core.data(work), kPoison, work_bytes()); }

  void sum(Core& core) const {
    Total<T> total(!by_count);
    input.each_batch(core, [&](const Stretch& batch, const T* elements) {
      T sums[Input<T>::kBatchRepeats + kGranule];
      input.loop().fold(sums, elements, batch.repeats * input.kLanes, input.kRepeatLevels);
      for (uint32_t i = 0; i < batch.repeats; ++i) total.take(sums[i]);
    });
    const T value = total.finish();
    use_work(core);
    std::memcpy(core.data(dst), &value, sizeof value);
    input.set_register(core, ReduceRegister::Sum, value);
  }

  void execute(Core& core, SourceLine /*source*/) const {
    if (input.walk.count == 0) return;
    if (input.op == ReduceOp::Sum) return sum(core);
    std::optional<Extreme> best;
    input.each_batch(core, [&](const Stretch& batch, const T* elements) {
      input.keep_better(best, input.extreme(elements, batch.repeats, batch.mask), batch.first);
    });
    if (!best) return;
    use_work(core);
    input.write(core.data(dst), output, *best);
    input.set_registers(core, *best);
  }
};

template <class T>
void issue_reduce(Core& core, const abi::Reduce& record) {
  using Source = Input<T>;
  const SourceLine source = record.header;
  const char* name = record.call.name;
  const Operand& dst = record.dst.tensor;
  const bool whole = record.scope == ReduceScope::All;
  core.require_space(source, name, "dst", dst, Space::UB);
  core.require_range(source, name, "dstRepStride", record.dst.repeat_stride, 0, UINT16_MAX);
  core.require_range(source, name, "srcBlkStride", record.src.block_stride, 0, UINT16_MAX);
  core.require_range(source, name, "srcRepStride", record.src.repeat_stride, 0, UINT16_MAX);
  core.require_range(source, name, "order", index_of(record.output), 0, index_of(ReduceOutput::Index));
  const Source input{resolve(core, source, record.call, Source::kLanes, whole ? INT32_MAX : kMaxRepeats),
                     tensor_in_ub(core, source, name, "src", record.src), record.op};

  if (whole) {
    core.require_space(source, name, "work", record.work, Space::UB);
    const bool by_count = record.call.form == abi::MaskForm::Count || core.vector.counting;
    issue(core, source, ReduceAll<T>{name, input, dst, record.work, record.output, by_count});
  } else if (record.scope == ReduceScope::Repeat && record.op != ReduceOp::Sum) {
    const uint64_t pitch = uint64_t{Source::bytes_of(record.output)} * record.dst.repeat_stride;
    issue(core, source, RepeatExtremes<T>{name, input, dst, pitch, record.output});
  } else {
    const int levels = record.scope == ReduceScope::Pair
                           ? 1
                           : Source::kRepeatLevels - (record.scope == ReduceScope::Block ? 3 : 0);
    const Layout layout =
        Layout::adjacent(8 * sizeof(T), (kRepeatBytes >> levels) * record.dst.repeat_stride);
    issue(core, source, Fold<T>{name, input, {"dst", dst, layout, 0, sizeof(T)}, levels});
  }
}

}  // namespace
}  // namespace ascendsim::vector_unit

namespace ascendsim {

void abi::ascendsim_vector_reduce(const Reduce* record) {
  Core& core = current_core();
  if (!core.runs(false, record->header, record->call.name)) return;
  if (record->src.tensor.dtype == DType::Float16) {
    vector_unit::issue_reduce<Half>(core, *record);
  } else {
    vector_unit::issue_reduce<float>(core, *record);
  }
}

uint32_t abi::ascendsim_vector_reduce_result(const ReduceResult* record) {
  Core& core = current_core();
  core.step(record->header);
  core.pipes.finish(Pipe::V, record->header);
  if (core.monitor != nullptr) core.monitor->read_register(true, record->header);
  return core.vector.reduced[index_of(record->which)];
}

}  // namespace ascendsim
