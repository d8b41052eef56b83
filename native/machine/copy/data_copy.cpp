// DataCopy of whole blocks.
#include "ascendsim/abi/copy.h"
#include "ascendsim/float16.h"
#include "machine/copy/path.h"
#include "machine/copy/transfer.h"

namespace ascendsim {
namespace {

// From float16 in L1 to float32 in the bias table.
struct WidenBias {
  Operand dst;
  Operand src;
  uint64_t elements;
  Loop bursts;

  Description describe() const {
    return {kDataCopy, Pipe::MTE1, CostClass::Copy, Flow::LaneWise, bursts.count};
  }

  void accesses(auto&& touch) const {
    touch(Access{Use::Read, "src", src, elements * sizeof(Half), bursts.src()});
    touch(Access{Use::Write, "dst", dst, elements * sizeof(float), bursts.dst()});
  }

  void execute(Core& core, SourceLine /*source*/) const {
    for (uint32_t i = 0; i < bursts.count; ++i) {
      auto* to = reinterpret_cast<float*>(core.data(dst) + i * bursts.dst_pitch);
      const auto* from = reinterpret_cast<const Half*>(core.data(src) + i * bursts.src_pitch);
      for (uint64_t j = 0; j < elements; ++j) to[j] = from[j];
    }
  }
};

constexpr uint64_t kPrefetchBytes = 2048;

// Copies whole blocks. The host's own prefetcher stops at each page of GM, so this one runs ahead of it.
void copy_ahead(uint8_t* to, const uint8_t* from, uint64_t bytes, const uint8_t* global) {
  for (uint64_t done = 0; done < bytes; done += kBlockBytes) {
    if (done % 64 == 0) __builtin_prefetch(global + done + kPrefetchBytes);
    std::memcpy(to + done, from + done, kBlockBytes);
  }
}

__attribute__((noinline)) void issue_copy(Core& core, const abi::Copy& record) {
  const auto& [header, dst, src, bytes] = record;
  const Path path = path_of(core, header, kDataCopy, dst.space, src.space);
  if (!core.runs(path.on_cube, header, kDataCopy)) return;
  const uint64_t length = bytes & ~uint64_t{path.unit - 1};
  if (length != bytes) {
    core.warn(
        Kind::TruncatedCopy, header,
        "%s moves whole blocks of %u bytes, so it loses the last %lu of these %lu bytes; use DataCopyPad, "
        "or round the count up",
        kDataCopy, path.unit, bytes - length, uint64_t{bytes});
  }
  if (length == 0) return;
  issue(core, header,
        Transfer{kDataCopy, path.pipe, CostClass::Copy, atomic_mode_for(core, dst), dst, src, length});
}

}  // namespace

void abi::ascendsim_copy(const Copy* record) {
  Core& core = current_core();
  const auto& [header, dst, src, bytes] = *record;
  const bool inwards = src.space == Space::GM;
  const bool plain = !core.is_cube() && inwards != (dst.space == Space::GM) && bytes % kBlockBytes == 0 &&
                     core.is_idle(inwards ? Pipe::MTE2 : Pipe::MTE3) && !core.atomic_mode.enabled() &&
                     core.admits(src, bytes) && core.admits(dst, bytes);
  const auto describe = [&] {
    const Pipe pipe = inwards ? Pipe::MTE2 : Pipe::MTE3;
    return PlainInstruction{
        kDataCopy,    record->header,          pipe,           Use::Write, 1, record->bytes,
        &record->dst, {&record->src, nullptr}, CostClass::Copy};
  };
  if (!plain || !core.start(header, describe)) return issue_copy(core, *record);
  if (inwards) core.memory.mark_written(Space::UB, dst.address + bytes);
  if (bytes >= kPrefetchBytes)
    return copy_ahead(core.data(dst), core.data(src), bytes, core.data(inwards ? src : dst));
  std::memmove(core.data(dst), core.data(src), bytes);
}

void abi::ascendsim_copy_bursts(const BurstCopy* record) {
  Core& core = current_core();
  const auto& [header, dst, src, bursts] = *record;
  const Path path = path_of(core, header, kDataCopy, dst.space, src.space);
  if (!core.runs(path.on_cube, header, kDataCopy) || bursts.count == 0 || bursts.length == 0) return;
  core.require_range(header, kDataCopy, "blockCount", bursts.count, 1, kMaxBursts);

  const uint64_t length = uint64_t{bursts.length} * path.unit;
  Loop loop{bursts.count, length + uint64_t{bursts.dst_gap} * path.unit,
            length + uint64_t{bursts.src_gap} * kBlockBytes};
  if (dst.dtype == src.dtype) {
    issue(
        core, header,
        Transfer{kDataCopy, path.pipe, CostClass::Copy, atomic_mode_for(core, dst), dst, src, length, loop});
    return;
  }
  core.require_space(header, "DataCopy from half to float", "dst", dst, Space::BiasTable);
  loop.dst_pitch += length;
  issue(core, header, WidenBias{dst, src, length / sizeof(Half), loop});
}

}  // namespace ascendsim
