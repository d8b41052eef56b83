// Results on their way out of L0C: ReLU, then scaling, then the narrower type.
#include "machine/cube/drain.h"

#include "machine/simd/lanes.h"

namespace ascendsim::ASCENDSIM_ISA {
namespace {

ASCENDSIM_LANEWISE Floats rectify(Floats x) { return x <= 0 ? Floats{} : x; }
ASCENDSIM_LANEWISE Ints rectify(Ints x) { return x <= 0 ? Ints{} : x; }

ASCENDSIM_LANEWISE Floats clamp_lanes(Floats x, Floats least, Floats most) {
  return x < least ? least : x > most ? most : x;
}

// The scaled value saturates to nine bits before the offset is added. NaN counts as zero.
ASCENDSIM_LANEWISE Lanes<uint8_t> quantize(Floats x, const Quantizer& quantizer, uint32_t column) {
  constexpr float kRounder = 0x1.8p23F;  // floats of this size are whole numbers
  x *= load<Floats>(quantizer.scale + column);
  x = clamp_lanes(is_nan(x) ? Floats{} : x, splat(-256), splat(255)) + kRounder - kRounder;
  const auto least = load<Floats>(quantizer.least + column);
  return convert<Lanes<uint8_t>>(
      convert<Ints>(clamp_lanes(x + load<Floats>(quantizer.offset + column), least, least + 255)));
}

// `narrow(values, column)` gives a vector of the destination's type.
template <class From, class Narrow>
void drain_with(const Drain& drain, Narrow narrow) {
  constexpr uint32_t kSize = sizeof(narrow(From{}, 0)) / kLanes;
  const auto convert_strip_row = [narrow, relu = drain.relu](uint8_t* to, const uint8_t* from,
                                                             uint32_t column) {
    for (uint32_t lane = 0; lane < kStripColumns; lane += kLanes) {
      const auto values = load<From>(from + lane * kResultBytes);
      store(to + lane * kSize, narrow(relu ? rectify(values) : values, column + lane));
    }
  };

  const uint32_t tail = drain.columns % kStripColumns;
  const uint32_t whole = drain.columns - tail;
  const uint64_t strip_pitch = drain.from_strip_pitch;
  for (uint32_t row = 0; row < drain.rows; ++row) {
    uint8_t* to = drain.to + row * drain.to_row_pitch;
    const uint8_t* from = drain.from + row * kStripRowBytes;
    for (uint32_t column = 0; column < whole; column += kStripColumns, from += strip_pitch) {
      convert_strip_row(to + column * kSize, from, column);
    }
    if (tail == 0) continue;
    uint8_t wide[kStripRowBytes] = {};
    uint8_t converted[kStripColumns * kSize];
    std::memcpy(wide, from, tail * kResultBytes);
    convert_strip_row(converted, wide, whole);
    std::memcpy(to + whole * kSize, converted, tail * kSize);
  }
}

void drain_floats(const Drain& drain) {
  switch (drain.to_dtype) {
    case DType::Float32:
      return drain_with<Floats>(drain, [](Floats x, uint32_t) { return x; });
    case DType::Float16:
      return drain_with<Floats>(drain, [](Floats x, uint32_t) { return narrow_half(x); });
    case DType::BFloat16:
      return drain_with<Floats>(drain, [](Floats x, uint32_t) { return narrow_bfloat16(x); });
    default:
      return drain_with<Floats>(drain, [quantizer = drain.quantizer](Floats x, uint32_t column) {
        return quantize(x, quantizer, column);
      });
  }
}

void drain_integers(const Drain& drain) {
  switch (drain.to_dtype) {
    case DType::Int32:
      return drain_with<Ints>(drain, [](Ints x, uint32_t) { return x; });
    case DType::Float16:
      return drain_with<Ints>(drain, [scale = drain.quantizer.scale](Ints x, uint32_t column) {
        return narrow_half(convert<Floats>(x) * load<Floats>(scale + column));
      });
    default:
      return drain_with<Ints>(drain, [quantizer = drain.quantizer](Ints x, uint32_t column) {
        return quantize(convert<Floats>(x), quantizer, column);
      });
  }
}

void drain_any(const Drain& drain) {
  drain.from_dtype == DType::Int32 ? drain_integers(drain) : drain_floats(drain);
}

}  // namespace

const DrainColumns drain = drain_any;

}  // namespace ascendsim::ASCENDSIM_ISA
