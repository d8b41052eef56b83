// LoadData in three dimensions.
//
// The feature map is [channel block][height][width], in lines of 32 bytes. The matrix has a row for each
// position of the filter, and a strip, one line wide, for each channel block and tap of the filter.
#include <algorithm>

#include "machine/copy/path.h"
#include "machine/copy/pattern.h"
#include "machine/cube/fractal.h"
#include "machine/cube/scratch.h"
#include "machine/instruction.h"
#include "machine/transpose.h"

namespace ascendsim {
namespace {

constexpr const char* kLoadData = "LoadData";

// How many positions the filter has along an axis of this padded size.
int64_t positions(const abi::FilterAxis& axis, int64_t padded_size) {
  const int64_t room = padded_size - int64_t{axis.dilation} * (axis.size - 1) - 1;
  return room < 0 ? 0 : room / axis.stride + 1;
}

struct Unfold {
  abi::Img2Col window;
  abi::FeatureMap map;
  uint64_t pad_pattern;
  int64_t output_width;
  bool transposes;

  uint32_t line() const { return line_elements(window.src.dtype); }
  uint32_t strips() const { return ceil_div(window.columns, line()); }

  // The fractals that the result has, across its lines and along them.
  uint32_t across() const { return ceil_div(transposes ? window.columns : window.rows, kFractalLines); }
  uint32_t along() const {
    if (!transposes) return strips();
    // L0A is transposed in squares of 16, which are two fractals of 32-bit elements.
    return ceil_div(window.dst.space == Space::L0A ? round_up(window.rows, kFractalLines) : window.rows,
                    line());
  }
  FractalPitches pitches() const {
    if (window.dst.space == Space::L0A) return {uint64_t{along()} * kFractalBytes, kFractalBytes};
    return {kFractalBytes, uint64_t{across()} * kFractalBytes};
  }

  // Calls `visit(row, offset, lines)` for each run of the window's rows that lies inside the map.
  void for_each_run(uint32_t strip, auto&& visit) const {
    const abi::FilterAxis& down = window.down;
    const abi::FilterAxis& across = window.across;
    const int64_t index = window.first_column / line() + strip;
    const int64_t channel_block = index / across.size / down.size;
    const int64_t top = index / across.size % down.size * down.dilation - map.top;
    const int64_t left = index % across.size * across.dilation - map.left;
    const int64_t first_inside = left < 0 ? ceil_div(-left, across.stride) : 0;
    const int64_t end_inside =
        left < map.width ? std::min<int64_t>(ceil_div(map.width - left, across.stride), output_width) : 0;

    const int64_t begin = window.first_row;
    const int64_t end = begin + window.rows;
    for (int64_t output_row = begin / output_width; output_row * output_width < end; ++output_row) {
      const int64_t y = top + output_row * down.stride;
      const int64_t start = output_row * output_width;
      const int64_t first = std::max(first_inside, begin - start);
      const int64_t count = std::min(end_inside, end - start) - first;
      if (y < 0 || y >= map.height || count <= 0) continue;
      const uint64_t pixel = (channel_block * map.height + y) * map.width + left + first * across.stride;
      visit(start + first - begin, pixel * kBlockBytes,
            Stride{static_cast<uint32_t>(count), across.stride * kBlockBytes});
    }
  }

  // A fractal takes longer if its pixels are a stride apart, or in several rows of the map.
  Description describe() const {
    const uint64_t map_rows = ceil_div(kFractalLines, output_width);
    const auto stalls =
        std::min<uint32_t>(2 * (window.across.stride - 1) + (map_rows > 1 ? map_rows : 0), 14);
    return {kLoadData,  Pipe::MTE1,         CostClass::Load,
            Flow::Copy, across() * along(), across() * along() * stalls};
  }

  void accesses(auto&& touch) const {
    for (uint32_t strip = 0; strip < strips(); ++strip) {
      for_each_run(strip, [&](uint64_t /*row*/, uint64_t offset, Stride lines) {
        touch(Access{Use::Read, "src", window.src, kBlockBytes, lines, {}, {}, offset});
      });
    }
    touch(Access{Use::Write, "dst", window.dst, uint64_t{across()} * along() * kFractalBytes});
  }

  void execute(Core& core, SourceLine /*source*/) const {
    const uint64_t strip_bytes = round_up(window.rows, kFractalLines) * kBlockBytes;
    auto* lines = static_cast<uint8_t*>(scratch_memory(strip_bytes));
    const uint32_t padded_strips = transposes ? across() * kFractalLines / line() : strips();
    for (uint32_t strip = 0; strip < padded_strips; ++strip) {
      const uint64_t gathered = strip < strips() ? gather(lines, core.data(window.src), strip) : 0;
      fill_pattern(lines + gathered, strip_bytes - gathered, pad_pattern);
      if (!transposes) {
        store(core.data(window.dst), lines, strip);
      } else if (size_of(window.src.dtype) == sizeof(uint16_t)) {
        store_transposed<uint16_t>(core.data(window.dst), lines, strip);
      } else {
        store_transposed<uint32_t>(core.data(window.dst), lines, strip);
      }
    }
  }

  // Writes a strip as far as its last line inside the map, and returns how many bytes that is.
  uint64_t gather(uint8_t* to, const uint8_t* from, uint32_t strip) const {
    uint64_t done = 0;
    for_each_run(strip, [&](uint64_t row, uint64_t offset, Stride lines) {
      fill_pattern(to + done, row * kBlockBytes - done, pad_pattern);
      done = row * kBlockBytes;
      for (uint32_t i = 0; i < lines.count; ++i, done += kBlockBytes) {
        std::memcpy(to + done, from + offset + i * lines.pitch, kBlockBytes);
      }
    });
    return done;
  }

  void store(uint8_t* to, const uint8_t* lines, uint32_t strip) const {
    const FractalPitches pitch = pitches();
    for (uint32_t i = 0, count = across(); i < count; ++i) {
      std::memcpy(to + i * pitch.across + strip * pitch.along, lines + i * kFractalBytes, kFractalBytes);
    }
  }

  template <class T>
  void store_transposed(uint8_t* to, const uint8_t* lines, uint32_t strip) const {
    constexpr uint32_t kSide = kBlockBytes / sizeof(T);
    const FractalPitches pitch = pitches();
    to += strip * kSide / kFractalLines * pitch.across + strip * kSide % kFractalLines * kBlockBytes;
    for (uint32_t i = 0, count = along(); i < count; ++i) {
      transpose<T, kSide, kSide>(to + i * pitch.along, kBlockBytes, lines + i * kSide * kBlockBytes,
                                 kBlockBytes);
    }
  }
};

void check_limits(Core& core, const abi::Img2Col& window, const abi::FeatureMap& map) {
  const SourceLine source = window.header;
  core.require_range(source, kLoadData, "l1H", map.height, 1, INT16_MAX);
  core.require_range(source, kLoadData, "l1W", map.width, 1, INT16_MAX);
  core.require_range(source, kLoadData, "mStartPt", window.first_row, 0, INT16_MAX);
  core.require_range(source, kLoadData, "filterH", window.down.size, 1, 511);
  core.require_range(source, kLoadData, "filterW", window.across.size, 1, 511);
  core.require_range(source, kLoadData, "strideH", window.down.stride, 1, 63);
  core.require_range(source, kLoadData, "strideW", window.across.stride, 1, 63);
  if (window.down.size > 1)
    core.require_range(source, kLoadData, "dilationFilterH", window.down.dilation, 1, 255);
  if (window.across.size > 1)
    core.require_range(source, kLoadData, "dilationFilterW", window.across.dilation, 1, 255);

  const uint32_t line = line_elements(window.src.dtype);
  if (window.first_column % line != 0) {
    core.fail(Kind::Parameter, source, "%s: kStartPt is %u, but the hardware takes a multiple of %u",
              kLoadData, window.first_column, line);
  }
  if (window.channels % line != 0) {
    core.fail(Kind::NotModelled, source,
              "%s: a channelSize of %u, which is not a multiple of %u, is not modelled", kLoadData,
              window.channels, line);
  }
  if (window.small_k)
    core.fail(Kind::Parameter, source, "%s: Atlas A2 and A3 have no enSmallK mode", kLoadData);
}

}  // namespace

void abi::ascendsim_cube_img2col(const Img2Col* record) {
  Core& core = current_core();
  const Img2Col& window = *record;
  if (!core.runs(true, window.header, kLoadData) || window.rows == 0 || window.columns == 0 ||
      window.channels == 0)
    return;
  const Space to = window.dst.space;
  if (window.src.space != Space::L1 || (to != Space::L0A && to != Space::L0B)) {
    fail_path(core, window.header, kLoadData, to, window.src.space);
  }
  const FeatureMap& map = core.cube.feature_maps[window.second_map];
  check_limits(core, window, map);

  const DType dtype = window.src.dtype;
  const bool can_transpose = bits_of(dtype) >= 16;
  if (to == Space::L0B && !can_transpose) {
    core.fail(Kind::Parameter, window.header,
              "%s with LoadData3DParamsV2 cannot load %s into L0B; use LoadDataWithTranspose", kLoadData,
              name_of(dtype));
  }
  const int64_t output_width = positions(window.across, map.left + map.width + map.right);
  if (output_width == 0 || positions(window.down, map.top + map.height + map.bottom) == 0) {
    core.fail(Kind::Parameter, window.header, "%s: the filter is larger than the padded feature map",
              kLoadData);
  }
  const uint64_t pad_bits = dtype == DType::Int4 ? (core.cube.pad_bits & 0xf) * 0x11 : core.cube.pad_bits;
  issue(core, window.header,
        Unfold{window, map, pattern_of(pad_bits, size_of(dtype)), output_width,
               to == Space::L0B || (window.transpose && can_transpose)});
}

}  // namespace ascendsim
