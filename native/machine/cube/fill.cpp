// Fill on L1, L0A and L0B.
#include "machine/copy/pattern.h"
#include "machine/cube/fractal.h"
#include "machine/instruction.h"

namespace ascendsim {
namespace {

constexpr const char* kFill = "Fill";

struct FillRuns {
  Operand dst;
  uint64_t pattern;
  uint64_t length;
  Stride runs;

  Description describe() const {
    return {kFill, dst.space == Space::L1 ? Pipe::MTE2 : Pipe::MTE1, CostClass::Load, Flow::None, runs.count};
  }

  void accesses(auto&& touch) const { touch(Access{Use::Write, "dst", dst, length, runs}); }

  void execute(Core& core, SourceLine /*source*/) const {
    for (uint32_t i = 0; i < runs.count; ++i) fill_pattern(core.data(dst) + i * runs.pitch, length, pattern);
  }
};

}  // namespace

void abi::ascendsim_cube_fill(const Fill* record) {
  Core& core = current_core();
  const auto& [header, dst, bits, repeats, length, gap] = *record;
  if (!core.runs(true, header, kFill) || repeats == 0 || length == 0) return;
  if (dst.space != Space::L1 && dst.space != Space::L0A && dst.space != Space::L0B) {
    core.fail(Kind::Parameter, header, "%s: dst is in %s, but must be in L1, L0A or L0B", kFill,
              name_of(dst.space));
  }
  core.require_range(header, kFill, "repeatTimes", repeats, 0, INT16_MAX);
  core.require_range(header, kFill, "blockNum", length, 0, INT16_MAX);
  if (repeats > 1) core.require_range(header, kFill, "dstGap", gap, 0, INT16_MAX);
  const uint64_t unit = dst.space == Space::L1 ? kBlockBytes : kFractalBytes;
  issue(core, header,
        FillRuns{dst, pattern_of(bits, size_of(dst.dtype)), length * unit, {repeats, (length + gap) * unit}});
}

}  // namespace ascendsim
