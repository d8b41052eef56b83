// The table of elementwise instructions: a row gives the operands, the dtypes and the arithmetic.
#include <initializer_list>

#include "machine/simd/elements.h"
#include "machine/simd/functions.h"

namespace ascendsim::ASCENDSIM_ISA {
namespace {

using abi::VectorOp;

// What a row's function takes, in this order.
struct Form {
  uint8_t sources;
  bool scalar = false;
  bool dst = false;
};
constexpr Form kScalar{0, true};
constexpr Form kUnary{1};
constexpr Form kWithScalar{1, true};
constexpr Form kBinary{2};
constexpr Form kWithScalarAndDst{1, true, true};
constexpr Form kBinaryWithDst{2, false, true};

template <Form kForm, class Function, class To, class From = To>
__attribute__((flatten)) void loop(const Run& shared) {
  const Run run = shared;  // a copy, which the stores below cannot alias
  const Values<From> scalar = spread<From>(run.scalar);
  const auto compute = [&](size_t i) __attribute__((always_inline)) {
    if constexpr (kForm.sources == 0) {
      return Function{}(scalar);
    } else if constexpr (kForm.sources == 1 && !kForm.scalar) {
      return Function{}(read<From>(run.sources[0], i));
    } else {
      const Values<From> first = read<From>(run.sources[0], i);
      const Values<From> second = kForm.scalar ? scalar : read<From>(run.sources[1], i);
      if constexpr (kForm.dst) {
        return Function{}(first, second, read<To>(run.dst, i));
      } else {
        return Function{}(first, second);
      }
    }
  };
  for (size_t granule = 0; granule < run.count; granule += kGranule) {
#pragma GCC unroll 2
    for (size_t i = 0; i < kGranule; i += kStep<To>) write<To>(run.dst, granule + i, compute(granule + i));
  }
}

template <Form kForm, class... T, class Function>
constexpr ElementwiseRow row(Function /*function*/) {
  ElementwiseRow result{kForm.sources, kForm.dst};
  ((result.loops[dtype_index<T>()] = loop<kForm, Function, T>), ...);
  return result;
}

// A row that moves elements of any type, and keeps their bits.
template <Form kForm>
constexpr ElementwiseRow moving_row() {
  ElementwiseRow result = row<kForm, uint16_t, uint32_t>([](auto x) { return x; });
  for (size_t dtype : {dtype_index<Half>(), dtype_index<BFloat16>(), dtype_index<int16_t>()}) {
    result.loops[dtype] = result.loops[dtype_index<uint16_t>()];
  }
  for (size_t dtype : {dtype_index<float>(), dtype_index<int32_t>()}) {
    result.loops[dtype] = result.loops[dtype_index<uint32_t>()];
  }
  return result;
}

// A row that can also accumulate float16 sources in float32.
template <Form kForm, class Function>
constexpr ElementwiseRow widening_row(Function function) {
  ElementwiseRow result = row<kForm, Half, float>(function);
  result.widening = loop<kForm, Function, float, Half>;
  return result;
}

constexpr ElementwiseRow slow(ElementwiseRow result) {
  result.slow = true;
  return result;
}

template <class V>
using ElementOf = std::remove_cvref_t<decltype(V{}[0])>;

// Integers as unsigned ones, whose arithmetic wraps round.
template <class V>
ASCENDSIM_LANEWISE auto wrapping(V x) {
  if constexpr (std::is_same_v<V, Floats>) {
    return x;
  } else {
    return as<Lanes<std::make_unsigned_t<ElementOf<V>>, sizeof(V) / sizeof(ElementOf<V>)>>(x);
  }
}

constexpr auto kAdd = []<class V>(V a, V b) { return as<V>(wrapping(a) + wrapping(b)); };
constexpr auto kSubtract = []<class V>(V a, V b) { return as<V>(wrapping(a) - wrapping(b)); };
constexpr auto kMultiply = []<class V>(V a, V b) { return as<V>(wrapping(a) * wrapping(b)); };
constexpr auto kMaximum = [](auto a, auto b) { return maximum(a, b); };
constexpr auto kMinimum = [](auto a, auto b) { return minimum(a, b); };
constexpr auto kRelu = []<class V>(V x) { return x <= 0 ? V{} : x; };
constexpr auto kMultiplyAdd = [](Floats a, Floats b, Floats dst) { return a * b + dst; };

// A shift may be as wide as the element, which C++ leaves undefined, so it is made in two halves.
constexpr auto kShiftLeft = []<class V>(V x, V n) {
  return as<V>(wrapping(x) << n[0] / 2 << (n[0] + 1) / 2);
};
constexpr auto kShiftRight = []<class V>(V x, V n) -> V { return x >> n[0] / 2 >> (n[0] + 1) / 2; };
// Adds the last bit shifted out.
constexpr auto kShiftRightRounded = []<class V>(V x, V n) -> V {
  return n[0] == 0 ? x : kShiftRight(x, n) + (x >> (n[0] - 1) & 1);
};

// The manual gives no bound, but the estimates in its examples have nine significant bits.
constexpr float kWorstEstimate = 1 - 0x1p-8F;

constexpr ElementwiseLoops build_table() {
  ElementwiseLoops table{};
  const auto set = [&](VectorOp op, const ElementwiseRow& entry) {
    table.rows[static_cast<size_t>(op)] = entry;
  };
  set(VectorOp::Duplicate, moving_row<kScalar>());
  set(VectorOp::Copy, moving_row<kUnary>());

  set(VectorOp::Exp, slow(row<kUnary, Half, float>([](Floats x) { return exponential(x); })));
  set(VectorOp::Ln, slow(row<kUnary, Half, float>([](Floats x) { return logarithm(x); })));
  set(VectorOp::Abs, row<kUnary, Half, float>([](Floats x) { return magnitude(x); }));
  set(VectorOp::Sqrt, slow(row<kUnary, Half, float>([](Floats x) { return square_root(x); })));
  set(VectorOp::Rsqrt, row<kUnary, Half, float>([](Floats x) { return 1.0F / square_root(x); }));
  set(VectorOp::Reciprocal, row<kUnary, Half, float>([](Floats x) { return 1.0F / x; }));
  table.worst_rsqrt = row<kUnary, Half, float>([](Floats x) { return kWorstEstimate / square_root(x); });
  table.worst_reciprocal = row<kUnary, Half, float>([](Floats x) { return kWorstEstimate / x; });
  set(VectorOp::Relu, row<kUnary, Half, float, int32_t>(kRelu));
  set(VectorOp::Not, row<kUnary, int16_t, uint16_t>([](auto x) { return ~x; }));

  set(VectorOp::Add, row<kBinary, Half, float, int16_t, int32_t>(kAdd));
  set(VectorOp::Sub, row<kBinary, Half, float, int16_t, int32_t>(kSubtract));
  set(VectorOp::Mul, row<kBinary, Half, float, int16_t, int32_t>(kMultiply));
  set(VectorOp::Div, slow(row<kBinary, Half, float>([](Floats a, Floats b) { return a / b; })));
  set(VectorOp::Max, row<kBinary, Half, float, int16_t, int32_t>(kMaximum));
  set(VectorOp::Min, row<kBinary, Half, float, int16_t, int32_t>(kMinimum));
  set(VectorOp::And, row<kBinary, int16_t, uint16_t>([](auto a, auto b) { return a & b; }));
  set(VectorOp::Or, row<kBinary, int16_t, uint16_t>([](auto a, auto b) { return a | b; }));
  set(VectorOp::AddRelu,
      row<kBinary, Half, float, int16_t>([](auto a, auto b) { return kRelu(kAdd(a, b)); }));
  set(VectorOp::SubRelu,
      row<kBinary, Half, float, int16_t>([](auto a, auto b) { return kRelu(kSubtract(a, b)); }));

  set(VectorOp::Adds, row<kWithScalar, Half, float, int16_t, int32_t>(kAdd));
  set(VectorOp::Muls, row<kWithScalar, Half, float, int16_t, int32_t>(kMultiply));
  set(VectorOp::Maxs, row<kWithScalar, Half, float, int16_t, int32_t>(kMaximum));
  set(VectorOp::Mins, row<kWithScalar, Half, float, int16_t, int32_t>(kMinimum));
  set(VectorOp::LeakyRelu,
      row<kWithScalar, Half, float>([](Floats x, Floats slope) { return x < 0 ? x * slope : x; }));
  set(VectorOp::ShiftLeft, row<kWithScalar, int16_t, uint16_t, int32_t, uint32_t>(kShiftLeft));
  set(VectorOp::ShiftRight, row<kWithScalar, int16_t, uint16_t, int32_t, uint32_t>(kShiftRight));
  set(VectorOp::ShiftRightRounded, row<kWithScalar, int16_t, int32_t>(kShiftRightRounded));

  set(VectorOp::Axpy, widening_row<kWithScalarAndDst>(kMultiplyAdd));
  set(VectorOp::MulAddDst, widening_row<kBinaryWithDst>(kMultiplyAdd));
  set(VectorOp::FusedMulAdd,
      row<kBinaryWithDst, Half, float>([](Floats a, Floats b, Floats dst) { return a * dst + b; }));
  set(VectorOp::MulAddRelu,
      row<kBinaryWithDst, Half, float>([](Floats a, Floats b, Floats dst) { return kRelu(a * dst + b); }));
  return table;
}

}  // namespace

constinit const ElementwiseLoops elementwise_loops = build_table();

}  // namespace ascendsim::ASCENDSIM_ISA
