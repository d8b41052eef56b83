// The part of CoreChecker that takes the scalar unit's accesses.
#include <cstring>

#include "sanitizer/core_checker.h"

namespace ascendsim::sanitizer {
namespace {

using abi::ScalarUse;

uint64_t bits_at(const uint8_t* bytes, uint32_t count) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, std::min<size_t>(count, sizeof bits));
  return bits;
}

}  // namespace

void CoreChecker::local_slowly(const char* api, SourceLine source, Span span, bool writes, uint16_t owner) {
  history_.access_by_scalar(api, source, span, writes, owner);
  late_.complete(order.known(Pipe::S));
}

void CoreChecker::global_when_late(Span span) {
  late_.complete_overdue();
  if (order.auto_sync()) late_.complete(span);
}

void* CoreChecker::access_local(Operand element, uint32_t bytes, ScalarUse use, const char* file,
                                uint32_t line) {
  uint8_t* data = core_.data(element);
  // A cube core has no UB. It gets here only as it runs through the vector cores' part of a mixed kernel.
  if (core_.is_cube()) return data;
  const SourceLine source{file, line};
  const Span span{element.address, element.address + bytes};
  const bool writes = use == ScalarUse::Write;
  const char* api = scalar_api(use, source);
  if (reference_.bytes != 0) [[unlikely]]
    settle_reference();
  buffers_.check(api, source, writes, element, span.end);
  if (use == ScalarUse::Reference) [[unlikely]] {
    take_reference(element, bytes, source);
    return data;
  }
  if (!history_.is_quiet(span, writes)) [[unlikely]]
    local_slowly(api, source, span, writes, element.tag);
  if (writes) {
    definedness_.define(Space::UB, span);
  } else {
    global.note_local_load();
    if (!definedness_.is_defined(Space::UB, span)) [[unlikely]]
      definedness_.report_load(api, source, Space::UB, span);
  }
  return data;
}

void* CoreChecker::access_global(uint64_t address, uint32_t bytes, ScalarUse use, const char* file,
                                 uint32_t line) {
  const SourceLine source{file, line};
  const Span span{address, address + bytes};
  if (reference_.bytes != 0) [[unlikely]]
    settle_reference();
  if (is_late_) [[unlikely]]
    global_when_late(span);
  if (use == ScalarUse::Write) {
    global.scalar<true>(scalar_api(use, source), source, span).define(span);
  } else if (use == ScalarUse::Reference) [[unlikely]] {
    take_reference({address, 0, Space::GM}, bytes, source);
  } else if (!global.scalar<false>(scalar_api(use, source), source, span).is_defined(span)) [[unlikely]] {
    definedness_.report_load(scalar_api(use, source), source, Space::GM, span);
  }
  return reinterpret_cast<void*>(address);
}

// It counts as a load that may come before any store, and as a store once its bytes have changed.
void CoreChecker::take_reference(Operand element, uint32_t bytes, SourceLine source) {
  if (sees_pointers_) return;
  const Span span{element.address, element.address + bytes};
  const char* api = scalar_api(ScalarUse::Reference, source);
  if (element.space == Space::GM) {
    global.scalar<false>(api, source, span).define(span);
    if (global.may_be_polling()) return;  // and then it is another core that changes the bytes
  } else {
    global.note_local_load();
    if (!history_.is_quiet(span, order.auto_sync()))
      local_slowly(api, source, span, order.auto_sync(), element.tag);
    definedness_.define(Space::UB, span);
    if (order.auto_sync()) return;
  }
  reference_ = {element, source, bits_at(core_.data(element), bytes), bytes};
}

void CoreChecker::settle_reference() {
  const auto [element, source, before, bytes] = std::exchange(reference_, {});
  if (bits_at(core_.data(element), bytes) == before) return;
  const Span span{element.address, element.address + bytes};
  const char* api = scalar_api(ScalarUse::Reference, source);
  if (element.space == Space::GM) {
    global.scalar<true>(api, source, span);
  } else {
    local_slowly(api, source, span, true, element.tag);
  }
}

void CoreChecker::flush_cache(uint64_t address, bool entire) {
  settle_scalars();
  if (is_late_) late_.complete_overdue();
  global.flush_cache(address, entire);
}

void CoreChecker::read_register(bool of_reduction, SourceLine source) {
  settle_scalars();
  order.learn(Pipe::S, order.reach(Pipe::V));
  late_.complete(order.known(Pipe::S));
  if (of_reduction) definedness_.check_reduction(source);
}

// Nothing says what the kernel does through the pointer.
void CoreChecker::expose_local() {
  if ((core_.launch->kernel->flags & abi::kCpuDebug) == 0) return;
  definedness_.give_up();
  is_late_ = false;
  late_.complete(order.issued());
}

}  // namespace ascendsim::sanitizer
