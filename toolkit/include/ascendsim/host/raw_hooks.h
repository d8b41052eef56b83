// What the compiler's thread instrumentation calls, in a device image whose source uses raw pointers. These
// stand in for the sanitizer runtime that it expects. An image exports none of them.
#pragma once
#include "ascendsim/abi/core.h"

#define ASCENDSIM_HOOK extern "C" __attribute__((visibility("hidden"), used, noinline, no_sanitize("thread")))

// Most accesses are to the kernel's own frames, which lie just above the hook's.
#define ASCENDSIM_SEE(pointer, bytes, writes)                                                         \
  if ((uintptr_t)(pointer) - (uintptr_t)__builtin_frame_address(0) >= ::ascendsim::abi::kStackMargin) \
  ::ascendsim::abi::ascendsim_raw_access(pointer, bytes, writes, __builtin_return_address(0))

#define ASCENDSIM_HOOKS_OF_SIZE(bytes)                                                            \
  ASCENDSIM_HOOK void __tsan_read##bytes(void* at) { ASCENDSIM_SEE(at, bytes, false); }           \
  ASCENDSIM_HOOK void __tsan_write##bytes(void* at) { ASCENDSIM_SEE(at, bytes, true); }           \
  ASCENDSIM_HOOK void __tsan_unaligned_read##bytes(void* at) { ASCENDSIM_SEE(at, bytes, false); } \
  ASCENDSIM_HOOK void __tsan_unaligned_write##bytes(void* at) { ASCENDSIM_SEE(at, bytes, true); }

ASCENDSIM_HOOKS_OF_SIZE(1)
ASCENDSIM_HOOKS_OF_SIZE(2)
ASCENDSIM_HOOKS_OF_SIZE(4)
ASCENDSIM_HOOKS_OF_SIZE(8)
ASCENDSIM_HOOKS_OF_SIZE(16)
ASCENDSIM_HOOK void __tsan_read_range(void* at, size_t bytes) { ASCENDSIM_SEE(at, bytes, false); }
ASCENDSIM_HOOK void __tsan_write_range(void* at, size_t bytes) { ASCENDSIM_SEE(at, bytes, true); }

// Compilers turn some loops and copies of structs into these. The image is linked with --wrap for each.
extern "C" void* __real_memmove(void* to, const void* from, size_t bytes);
extern "C" void* __real_memset(void* to, int value, size_t bytes);

#define ASCENDSIM_MEMORY_HOOKS(prefix)                                             \
  ASCENDSIM_HOOK void* prefix##memmove(void* to, const void* from, size_t bytes) { \
    ASCENDSIM_SEE(from, bytes, false);                                             \
    ASCENDSIM_SEE(to, bytes, true);                                                \
    return __real_memmove(to, from, bytes);                                        \
  }                                                                                \
  ASCENDSIM_HOOK void* prefix##memcpy(void* to, const void* from, size_t bytes)    \
      __attribute__((alias(#prefix "memmove")));                                   \
  ASCENDSIM_HOOK void* prefix##memset(void* to, int value, size_t bytes) {         \
    ASCENDSIM_SEE(to, bytes, true);                                                \
    return __real_memset(to, value, bytes);                                        \
  }

ASCENDSIM_MEMORY_HOOKS(__wrap_)
ASCENDSIM_MEMORY_HOOKS(__tsan_)

// The rest have nothing to tell. A static variable's guard is read atomically.
ASCENDSIM_HOOK void __tsan_init() {}
ASCENDSIM_HOOK void __tsan_vptr_read(void* /*table*/) {}
ASCENDSIM_HOOK void __tsan_vptr_update(void* /*table*/, void* /*value*/) {}
ASCENDSIM_HOOK unsigned char __tsan_atomic8_load(const volatile void* at, int /*order*/) {
  return __atomic_load_n(static_cast<const volatile unsigned char*>(at), __ATOMIC_ACQUIRE);
}

#undef ASCENDSIM_MEMORY_HOOKS
#undef ASCENDSIM_HOOKS_OF_SIZE
#undef ASCENDSIM_SEE
#undef ASCENDSIM_HOOK
