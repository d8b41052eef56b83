// The vector unit's arithmetic, as loops over adjacent elements. They are built in machine/simd, once per
// instruction set, and know nothing of masks, repeats or strides.
#pragma once
#include <cstddef>

#include "ascendsim/abi/vector.h"
#include "machine/dispatch.h"

namespace ascendsim {

inline constexpr size_t kDTypeCount = static_cast<size_t>(abi::DType::Float64) + 1;
inline constexpr size_t kVectorOpCount = static_cast<size_t>(abi::VectorOp::MulAddRelu) + 1;
inline constexpr size_t kRoundingCount = static_cast<size_t>(abi::Rounding::Odd) + 1;

// Loops take elements in multiples of this, which is a whole number of registers on every host.
inline constexpr size_t kGranule = 16;
inline constexpr size_t kMaxSources = 3;

// A source either is `dst` itself, with elements of the same size, or does not overlap it.
struct Run {
  uint8_t* dst;
  const uint8_t* sources[kMaxSources];
  size_t count;
  uint64_t scalar;
};
using LaneLoop = void (*)(const Run&);

struct ElementwiseRow {
  uint8_t sources;
  bool accumulates;             // it reads `dst` too
  bool slow;                    // on the board
  LaneLoop loops[kDTypeCount];  // by the dtype of all operands
  LaneLoop widening;            // float16 sources and a float32 destination
};

struct ElementwiseLoops {
  ElementwiseRow rows[kVectorOpCount];
  // As far off as the board's estimates can be.
  ElementwiseRow worst_rsqrt;
  ElementwiseRow worst_reciprocal;
};
ASCENDSIM_DISPATCH(ElementwiseLoops, elementwise_loops)

// The loop is null for a rounding mode that the pair lacks. From int32 to float16, `scalar` is the scale.
struct CastRow {
  LaneLoop loops[kRoundingCount];
  bool exact;  // nothing is rounded
};

struct CastLoops {
  CastRow rows[kDTypeCount][kDTypeCount];  // by source, then destination
};
ASCENDSIM_DISPATCH(CastLoops, cast_loops)

// Comparisons write a bit for each element, and selections read theirs from the first source.
struct CompareLoops {
  LaneLoop (*compare)(abi::DType dtype, abi::Comparison comparison, bool with_scalar);
  LaneLoop (*select)(abi::DType dtype, bool with_scalar);
};
ASCENDSIM_DISPATCH(CompareLoops, compare_loops)

// Sums of float16 stop here, and never reach infinity.
inline constexpr float kLargestHalf = 65504;

// The most elements that one call of `fold` takes.
inline constexpr size_t kFoldElements = 4096;

// The first of the greatest or least elements. A NaN beats every number.
struct Extreme {
  float value;
  uint32_t index;
};

// For float16 or float32. Both take a multiple of 64 elements.
struct ReduceLoop {
  // Combines adjacent pairs, `levels` times over. It may write up to a granule past its results.
  void (*fold)(void* results, const void* elements, size_t count, int levels);
  Extreme (*extreme)(const void* elements, size_t count);  // null for sums
};

struct ReduceLoops {
  ReduceLoop float16[3];  // by abi::ReduceOp
  ReduceLoop float32[3];
};
ASCENDSIM_DISPATCH(ReduceLoops, reduce_loops)

}  // namespace ascendsim
