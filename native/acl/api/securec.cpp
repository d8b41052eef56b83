// The functions of securec.h.
#include "securec.h"

#include <algorithm>
#include <cstdint>

namespace {

errno_t check_destination(const void* destination, size_t capacity) {
  if (capacity == 0 || capacity > SECUREC_MEM_MAX_LEN) return ERANGE;
  return destination == nullptr ? EINVAL : EOK;
}

bool overlap(const void* first, const void* second, size_t count) {
  const auto a = reinterpret_cast<uintptr_t>(first);
  const auto b = reinterpret_cast<uintptr_t>(second);
  return a != b && std::max(a, b) - std::min(a, b) < count;
}

errno_t check_source(const void* destination, size_t capacity, const void* source, size_t count,
                     bool may_overlap) {
  if (source == nullptr) return EINVAL_AND_RESET;
  if (count > capacity) return ERANGE_AND_RESET;
  return !may_overlap && overlap(destination, source, count) ? EOVERLAP_AND_RESET : EOK;
}

errno_t copy(void* destination, size_t capacity, const void* source, size_t count, bool may_overlap) {
  if (const errno_t error = check_destination(destination, capacity)) return error;
  if (const errno_t error = check_source(destination, capacity, source, count, may_overlap)) {
    memset(destination, 0, capacity);
    return error;
  }
  memmove(destination, source, count);
  return EOK;
}

}  // namespace

errno_t memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
  return copy(dest, destMax, src, count, false);
}

errno_t memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
  return copy(dest, destMax, src, count, true);
}

errno_t memset_s(void* dest, size_t destMax, int c, size_t count) {
  if (const errno_t error = check_destination(dest, destMax)) return error;
  memset(dest, c, std::min(count, destMax));
  return count > destMax ? ERANGE_AND_RESET : EOK;
}

errno_t strncpy_s(char* strDest, size_t destMax, const char* strSrc, size_t count) {
  if (const errno_t error = check_destination(strDest, destMax)) return error;
  const size_t length = strSrc == nullptr ? 0 : strnlen(strSrc, std::min(count, destMax));
  if (const errno_t error = check_source(strDest, destMax, strSrc, length + 1, false)) {
    strDest[0] = '\0';
    return error;
  }
  std::copy_n(strSrc, length, strDest);
  strDest[length] = '\0';
  return EOK;
}

errno_t strcpy_s(char* strDest, size_t destMax, const char* strSrc) {
  return strncpy_s(strDest, destMax, strSrc, destMax);
}
