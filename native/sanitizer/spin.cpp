#include "sanitizer/spin.h"

#include <unwind.h>

#include "machine/modules.h"
#include "sanitizer/footprint.h"

namespace ascendsim::sanitizer {
namespace {

// The DWARF numbers of the registers that outlast a call.
#if defined(__x86_64__)
constexpr int kKeptRegisters[] = {3, 6, 12, 13, 14, 15};
#else
constexpr int kKeptRegisters[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif

size_t hash_of(uint64_t begin, uint64_t end) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(begin), end - begin});
}

// The kernel's innermost frame.
struct Frame {
  uint64_t code = 0;
  uint64_t stack = 0;
  uint64_t registers = 0;
};

Frame kernel_frame() {
  Frame found;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* result) {
        if (is_runtime_code(_Unwind_GetIP(context))) return _URC_NO_REASON;
        Frame& frame = *static_cast<Frame*>(result) = {_Unwind_GetIP(context), _Unwind_GetCFA(context)};
        for (const int number : kKeptRegisters)
          frame.registers = mix(frame.registers, _Unwind_GetGR(context, number));
        return _URC_END_OF_STACK;
      },
      &found);
  return found;
}

}  // namespace

void Spin::look(const Core& core, SourceLine source) {
  __builtin_unwind_init();  // saves every kept register where the unwinder finds it
  --looks_;
  const Frame frame = kernel_frame();
  const auto module = find_module(frame.code);
  if (!module) return;
  const size_t frames = mix(mix(frame.code, frame.registers), hash_of(frame.stack, core.fiber.top()));
  if (std::exchange(frames_, frames) != frames) return memory_.reset();

  const auto ub = reinterpret_cast<uint64_t>(core.memory.base(Space::UB));
  const size_t memory = mix(mix(core.scalar.clock_reads, hash_of(ub, ub + core.memory.capacity(Space::UB))),
                            hash_of(module->variables, module->end));
  if (std::exchange(memory_, memory) == memory) endless_ = source;
}

}  // namespace ascendsim::sanitizer
