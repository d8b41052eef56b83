// Loads and stores through raw pointers, which the compiler's instrumentation reports. Most are of the
// kernel's own variables, and only those in UB or GM count.
#include "machine/core.h"
#include "machine/global_memory.h"

namespace ascendsim {
namespace {

using abi::ScalarUse;

constexpr uint64_t kPageBytes = 4096;

bool is_device_memory(Core& core, uint64_t address) {
  uint64_t& known_host_page = core.host_pages[address / kPageBytes % core.host_pages.size()];
  if (known_host_page == address / kPageBytes) return false;
  if (core.knows_global(address, address + 1) || global_memory::find(address) || global_memory::owns(address))
    return true;
  known_host_page = address / kPageBytes;
  return false;
}

}  // namespace

void abi::ascendsim_raw_access(const void* pointer, uint64_t bytes, bool writes, const void* code) {
  Core* core = running_core;
  if (core == nullptr || bytes == 0 || bytes > UINT32_MAX) return;
  const auto address = reinterpret_cast<uint64_t>(pointer);
  const ScalarUse use = writes ? ScalarUse::Write : ScalarUse::Read;
  const SourceLine source = SourceLine::of_code(code);
  const uint64_t offset = address - reinterpret_cast<uint64_t>(core->memory.base(Space::UB));
  if (offset < LocalMemory::kWindow) {
    ascendsim_scalar_element({offset, UINT32_MAX, Space::UB}, bytes, use, source.file, source.line);
  } else if (is_device_memory(*core, address)) {
    ascendsim_scalar_global(address, bytes, use, source.file, source.line);
  }
}

}  // namespace ascendsim
