// What an operator's kernel has without asking. The operator build reads this before its source.
//
// The build preprocesses the source twice. In its survey, the macros leave marks that tell it which
// tiling structs the kernel names. It then defines ASCENDSIM_TILING_STRUCT as the one for the tiling key.
#pragma once
#include "ascendsim/kernel/tensor.h"
#include "ascendsim/kernel/tiling_key.h"
#include "kernel_tiling/kernel_tiling.h"

namespace ascendsim {

template <class T>
ASCENDSIM_INLINE void read_tiling(T& value, const void* tiling, size_t offset, Site site = Site::here()) {
  if constexpr (!__is_empty(T)) {
    const void* bytes = abi::ascendsim_scalar_global(reinterpret_cast<uint64_t>(tiling) + offset, sizeof(T),
                                                     abi::ScalarUse::Read, site.file, site.line);
    copy_unseen<sizeof(T)>(&value, bytes);
  }
}

// The struct of REGISTER_TILING_FOR_TILINGKEY if its condition holds, and otherwise the next one.
template <bool holds, class Struct, class Otherwise>
struct TilingIf : Identity<Struct> {};
template <class Struct, class Otherwise>
struct TilingIf<false, Struct, Otherwise> : Identity<Otherwise> {};

}  // namespace ascendsim

// The build puts the structs of the host's BEGIN_TILING_DATA_DEF in the place of this line.
using ascendsim_tiling_structs = void;

#define GET_TILING_DATA_WITH_STRUCT(type, name, tiling) \
  type name;                                            \
  ::ascendsim::read_tiling(name, tiling, 0);

#define GET_TILING_DATA_MEMBER(type, member, name, tiling) \
  decltype(static_cast<type*>(nullptr)->member) name;      \
  ::ascendsim::read_tiling(name, tiling, __builtin_offsetof(type, member));

#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, tiling) \
  const type* name = reinterpret_cast<const type*>(tiling);

#ifdef ASCENDSIM_SURVEY
#define GET_TILING_DATA(name, tiling) ascendsim_reads_tiling
#define REGISTER_TILING_DEFAULT(...) ascendsim_default_tiling(__VA_ARGS__)
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) ascendsim_tiling_for(condition, __VA_ARGS__)
#define REGISTER_NONE_TILING ascendsim_own_tiling
#else
#define GET_TILING_DATA(name, tiling) \
  ASCENDSIM_TILING_STRUCT name;       \
  ::ascendsim::read_tiling(name, tiling, 0);
#define REGISTER_TILING_DEFAULT(...) static_assert(sizeof(__VA_ARGS__) > 0);
#define REGISTER_TILING_FOR_TILINGKEY(condition, ...) static_assert(sizeof(__VA_ARGS__) > 0);
#define REGISTER_NONE_TILING
#endif
