// The table of conversions, with each rounding mode that the hardware has for a pair of dtypes.
#include <bit>
#include <limits>

#include "machine/simd/elements.h"

namespace ascendsim::ASCENDSIM_ISA {
namespace {

using abi::Rounding;

struct Int4 {};

// ---- Rounding. All modes start from the magnitude rounded towards zero, and may then add one step.

template <Rounding kMode, class Truth>
ASCENDSIM_LANEWISE Truth steps_away(Truth negative, Truth inexact, Truth half_or_more, Truth even) {
  if (kMode == Rounding::Floor) return inexact & negative;
  if (kMode == Rounding::Ceiling) return inexact & ~negative;
  if (kMode == Rounding::NearestAway) return half_or_more;
  if (kMode == Rounding::Odd) return inexact & even;
  return Truth{};
}

ASCENDSIM_LANEWISE Floats with_sign_of(Floats x, Floats size) {
  return as<Floats>(as<Words>(size) | (as<Words>(x) & 0x80000000U));
}

template <Rounding kMode>
ASCENDSIM_LANEWISE Floats round_to_whole(Floats x) {
  constexpr float kAllWhole = 0x1p23F;  // floats from here on have no fraction
  const Floats size = magnitude(x);
  const Floats nearest = size < kAllWhole ? (size + kAllWhole) - kAllWhole : size;
  if (kMode == Rounding::NearestEven) return with_sign_of(x, nearest);
  const Floats down = nearest > size ? nearest - 1.0F : nearest;
  const Ints away = steps_away<kMode, Ints>(x < 0, down < size, size - down >= 0.5F, Ints{});
  return with_sign_of(x, away ? down + 1.0F : down);
}

// To a value that T, a 16-bit floating-point type, holds exactly.
template <Rounding kMode, class T>
ASCENDSIM_LANEWISE Floats round_to_precision(Floats x) {
  constexpr bool kIsHalf = std::is_same_v<T, Half>;
  const auto value_of = [](Ints bits) {
    return kIsHalf ? widen_half(convert<Shorts>(bits)) : widen_bfloat16(convert<Shorts>(bits));
  };
  const Floats size = magnitude(x);
  const auto nearest = convert<Ints>(kIsHalf ? narrow_half(size) : narrow_bfloat16(size));
  const Ints rounded_up = value_of(nearest) > size;
  const Ints down = rounded_up ? nearest - 1 : nearest;
  const Floats below = value_of(down);
  const Floats above = value_of(down + 1);
  const Ints away = steps_away<kMode, Ints>(x < 0, below < size, rounded_up | (size - below >= above - size),
                                            (down & 1) == 0);
  return with_sign_of(x, away ? above : below);
}

template <Rounding kMode>
ASCENDSIM_LANEWISE float round_to_float(int64_t value) {
  if (kMode == Rounding::NearestEven) return static_cast<float>(value);
  const uint64_t size = value < 0 ? -static_cast<uint64_t>(value) : value;
  const uint64_t step = uint64_t{1} << std::bit_width(size >> std::numeric_limits<float>::digits);
  const uint64_t rest = size & (step - 1);
  const int away = steps_away<kMode, int>(value < 0, rest != 0, 2 * rest >= step, 0);
  const auto rounded = static_cast<float>(size - rest + (away != 0 ? step : 0));
  return value < 0 ? -rounded : rounded;
}

// ---- Every conversion but those between integers passes through float32.

template <Rounding kMode, class From>
ASCENDSIM_LANEWISE Floats read_floats(const uint8_t* elements, size_t index) {
  if constexpr (std::is_same_v<From, Int4>) {
    Ints nibbles{};
    for (int lane = 0; lane < kLanes; ++lane) nibbles[lane] = elements[(index + lane) / 2] >> lane % 2 * 4;
    return convert<Floats>(((nibbles & 0xf) ^ 8) - 8);
  } else if constexpr (kIsReal<From>) {
    return read<From>(elements, index);
  } else {
    const auto values = load<Lanes<From>>(elements + index * sizeof(From));
    if constexpr (sizeof(From) < 4 || (sizeof(From) == 4 && kMode == Rounding::NearestEven))
      return convert<Floats>(convert<Ints>(values));
    Floats rounded{};
    for (int lane = 0; lane < kLanes; ++lane) rounded[lane] = round_to_float<kMode>(values[lane]);
    return rounded;
  }
}

// Whole numbers become integers: out of range they saturate, and NaN is 0.
template <class To>
ASCENDSIM_LANEWISE void write_integers(uint8_t* elements, size_t index, Floats whole) {
  whole = is_nan(whole) ? Floats{} : whole;
  if constexpr (std::is_same_v<To, Int4>) {
    const Ints nibbles = convert<Ints>(clamp(whole, -8, 7)) & 0xf;
    for (int lane = 0; lane < kLanes; lane += 2)
      elements[(index + lane) / 2] = nibbles[lane] | nibbles[lane + 1] << 4;
  } else if constexpr (sizeof(To) < 4) {
    const Floats limited = clamp(whole, std::numeric_limits<To>::min(), std::numeric_limits<To>::max());
    store(elements + index * sizeof(To), convert<Lanes<To>>(convert<Lanes<int16_t>>(convert<Ints>(limited))));
  } else {
    // No float equals the largest integer, so lanes past it are set afterwards.
    constexpr auto kLeast = static_cast<float>(std::numeric_limits<To>::min());
    const auto too_large = convert<Lanes<To>>(whole >= -kLeast);
    const auto values = convert<Lanes<To>>(whole >= -kLeast ? Floats{} : clamp(whole, kLeast, -kLeast));
    store(elements + index * sizeof(To), values | (too_large & std::numeric_limits<To>::max()));
  }
}

template <Rounding kMode, class To, class From>
__attribute__((flatten)) void through_float(const Run& shared) {
  const Run run = shared;
  for (size_t i = 0; i < run.count; i += kLanes) {
    const Floats x = read_floats<kMode, From>(run.sources[0], i);
    if constexpr (std::is_integral_v<To> || std::is_same_v<To, Int4>) {
      write_integers<To>(run.dst, i, round_to_whole<kMode>(x));
    } else if constexpr (std::is_same_v<To, From>) {
      write<To>(run.dst, i, round_to_whole<kMode>(x));
    } else if constexpr (std::is_same_v<To, float> || kMode == Rounding::NearestEven) {
      write<To>(run.dst, i, x);
    } else {
      write<To>(run.dst, i, round_to_precision<kMode, To>(x));
    }
  }
}

template <class To, class From>
void saturating(const Run& shared) {
  const Run run = shared;
  using Wider = std::common_type_t<To, From>;
  constexpr Wider kLeast = std::numeric_limits<To>::min();
  constexpr Wider kMost = std::numeric_limits<To>::max();
  const auto* from = reinterpret_cast<const From*>(run.sources[0]);
  auto* to = reinterpret_cast<To*>(run.dst);
  for (size_t i = 0; i < run.count; ++i)
    to[i] = from[i] < kLeast ? kLeast : (from[i] > kMost ? kMost : from[i]);
}

void scaled_to_half(const Run& shared) {
  const Run run = shared;
  const Floats scale = spread<Half>(run.scalar);
  for (size_t i = 0; i < run.count; i += kLanes)
    write<Half>(run.dst, i, convert<Floats>(read<int32_t>(run.sources[0], i)) * scale);
}

// ---- The table

// Beside the five modes that every rounding conversion has.
enum class Also { Nothing, None, NoneAndOdd };

template <class From, class To>
constexpr CastRow& row_of(CastLoops& table) {
  return table.rows[dtype_index<From>()][dtype_index<To>()];
}

template <class From, class To, Also kAlso = Also::Nothing>
constexpr void add_rounding(CastLoops& table) {
  row_of<From, To>(table) = {
      {nullptr, through_float<Rounding::NearestEven, To, From>, through_float<Rounding::Floor, To, From>,
       through_float<Rounding::Ceiling, To, From>, through_float<Rounding::NearestAway, To, From>,
       through_float<Rounding::Truncate, To, From>}};
  LaneLoop* loops = row_of<From, To>(table).loops;
  if constexpr (kAlso != Also::Nothing)
    loops[static_cast<size_t>(Rounding::None)] = through_float<Rounding::NearestEven, To, From>;
  if constexpr (kAlso == Also::NoneAndOdd)
    loops[static_cast<size_t>(Rounding::Odd)] = through_float<Rounding::Odd, To, From>;
}

template <class From, class To>
constexpr void add_exact(CastLoops& table) {
  if constexpr (std::is_integral_v<To>) {
    row_of<From, To>(table) = {{saturating<To, From>}, true};
  } else {
    row_of<From, To>(table) = {{through_float<Rounding::NearestEven, To, From>}, true};
  }
}

constexpr CastLoops build_cast_table() {
  CastLoops table{};
  add_rounding<float, float>(table);
  add_rounding<float, Half, Also::NoneAndOdd>(table);
  add_rounding<float, BFloat16>(table);
  add_rounding<float, int16_t>(table);
  add_rounding<float, int32_t>(table);
  add_rounding<float, int64_t>(table);
  add_rounding<Half, Int4, Also::None>(table);
  add_rounding<Half, int8_t, Also::None>(table);
  add_rounding<Half, uint8_t, Also::None>(table);
  add_rounding<Half, int16_t>(table);
  add_rounding<Half, int32_t>(table);
  add_rounding<BFloat16, int32_t>(table);
  add_rounding<int16_t, Half, Also::None>(table);
  add_rounding<int32_t, float, Also::None>(table);
  add_rounding<int64_t, float>(table);
  add_exact<Half, float>(table);
  add_exact<BFloat16, float>(table);
  add_exact<Int4, Half>(table);
  add_exact<int8_t, Half>(table);
  add_exact<uint8_t, Half>(table);
  add_exact<int16_t, float>(table);
  add_exact<int32_t, int16_t>(table);
  add_exact<int32_t, int64_t>(table);
  add_exact<int64_t, int32_t>(table);
  for (LaneLoop& loop : row_of<int32_t, Half>(table).loops) loop = scaled_to_half;
  return table;
}

}  // namespace

constinit const CastLoops cast_loops = build_cast_table();

}  // namespace ascendsim::ASCENDSIM_ISA
