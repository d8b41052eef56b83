// DataCopyPad: lengths and the gaps in GM count bytes, and on the chip each burst takes whole blocks.
#include "ascendsim/abi/copy.h"
#include "machine/copy/path.h"
#include "machine/copy/pattern.h"
#include "machine/copy/transfer.h"

namespace ascendsim {
namespace {

constexpr const char* kDataCopyPad = "DataCopyPad";
constexpr uint32_t kMaxBurstBytes = (1 << 21) - 1;

struct PaddedTransfer {
  Operand dst;
  Operand src;
  Loop bursts;
  uint32_t length;
  uint32_t left;   // bytes of padding before the data
  uint32_t width;  // the padding, the data and the filler after them
  uint64_t pad_bits;
  bool pads;  // otherwise the filler repeats the burst's first element

  Description describe() const {
    return {kDataCopyPad, Pipe::MTE2, CostClass::Copy, Flow::Copy, bursts.count};
  }

  void accesses(auto&& touch) const {
    touch(Access{Use::Read, "src", src, length, bursts.src()});
    touch(Access{Use::Write, "dst", dst, width, bursts.dst()});
  }

  void execute(Core& core, SourceLine /*source*/) const {
    uint8_t* to = core.data(dst);
    const uint8_t* from = core.data(src);
    for (uint32_t i = 0; i < bursts.count; ++i, to += bursts.dst_pitch, from += bursts.src_pitch) {
      std::memcpy(to + left, from, length);
      if (width == length) continue;
      uint64_t bits = pad_bits;
      if (!pads) std::memcpy(&bits, to, sizeof bits);
      const uint64_t pattern = pattern_of(bits, size_of(dst.dtype));
      fill_pattern(to, left, pattern);
      fill_pattern(to + left + length, width - left - length, pattern);
    }
  }
};

// False if there is nothing to copy.
bool check_bursts(Core& core, SourceLine source, const abi::Bursts& bursts) {
  if (bursts.count == 0 || bursts.length == 0) return false;
  core.require_range(source, kDataCopyPad, "blockCount", bursts.count, 1, kMaxBursts);
  core.require_range(source, kDataCopyPad, "blockLen", bursts.length, 1, kMaxBurstBytes);
  return true;
}

}  // namespace

void abi::ascendsim_copy_padded(const PaddedCopy* record) {
  Core& core = current_core();
  const auto& [header, dst, src, bursts, pad_bits, left, right, sets_pad_value] = *record;
  if (!core.runs(path_of(core, header, kDataCopyPad, dst.space, src.space).on_cube, header, kDataCopyPad))
    return;
  if (sets_pad_value) core.copy.pad_bits = pad_bits;
  if (!check_bursts(core, header, bursts)) return;

  const uint32_t size = size_of(dst.dtype);
  core.require_range(header, kDataCopyPad, "leftPadding in bytes", left * size, 0, kBlockBytes);
  core.require_range(header, kDataCopyPad, "rightPadding in bytes", right * size, 0, kBlockBytes);
  const uint32_t width = round_up(bursts.length + (left + right) * size, kBlockBytes);
  const Loop loop{bursts.count, width + uint64_t{bursts.dst_gap} * kBlockBytes,
                  uint64_t{bursts.length} + bursts.src_gap};
  issue(core, header,
        PaddedTransfer{dst, src, loop, bursts.length, left * size, width, core.copy.pad_bits,
                       left + right != 0});
}

void abi::ascendsim_vector_copy_exact(const BurstCopy* record) {
  Core& core = current_core();
  const auto& [header, dst, src, bursts] = *record;
  if (!core.runs(false, header, kDataCopyPad) || !check_bursts(core, header, bursts)) return;
  core.require_space(header, kDataCopyPad, "src", src, Space::UB);
  const Loop loop{bursts.count, uint64_t{bursts.length} + bursts.dst_gap,
                  round_up(bursts.length, kBlockBytes) + uint64_t{bursts.src_gap} * kBlockBytes};
  issue(core, header,
        Transfer{kDataCopyPad, Pipe::MTE3, CostClass::Copy, core.atomic_mode, dst, src, bursts.length, loop});
}

void abi::ascendsim_set_pad_value(uint64_t bits) { current_core().copy.pad_bits = bits; }

}  // namespace ascendsim
