#include "sanitizer/bits.h"

#include <sys/mman.h>

#include <cstdlib>
#include <new>

namespace ascendsim::sanitizer {
namespace {

constexpr uint64_t kSmallestMapping = 64 << 10;

}  // namespace

LazyBytes::LazyBytes(uint64_t size)
    : data_(size < kSmallestMapping ? calloc(size, 1)
                                    : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
      size_(size) {
  if (data_ == nullptr || data_ == MAP_FAILED) throw std::bad_alloc();
}

LazyBytes::~LazyBytes() {
  if (size_ < kSmallestMapping) {
    free(data_);
  } else {
    munmap(data_, size_);
  }
}

}  // namespace ascendsim::sanitizer
