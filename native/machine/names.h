// Names and sizes of the ABI's enumerations, and text formatting for messages.
#pragma once
#include <cstdarg>
#include <string>
#include <vector>

#include "ascendsim/abi/base.h"

namespace ascendsim {

using abi::DType;
using abi::Operand;
using abi::Pipe;
using abi::Space;

inline constexpr int kPipeCount = static_cast<int>(Pipe::All);
inline constexpr int kSpaceCount = static_cast<int>(Space::FixpipeBuffer) + 1;
inline constexpr uint32_t kBlockBytes = 32;

template <class Enum>
constexpr size_t index_of(Enum value) {
  return static_cast<size_t>(value);
}

constexpr uint64_t ceil_div(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t round_up(uint64_t value, uint64_t unit) { return ceil_div(value, unit) * unit; }

constexpr const char* name_of(Space space) {
  constexpr const char* kNames[] = {
      "no memory", "GM", "UB", "L1", "L0A", "L0B", "L0C", "the bias table", "the fixpipe buffer"};
  return kNames[index_of(space)];
}

constexpr const char* name_of(Pipe pipe) {
  constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
  return kNames[index_of(pipe)];
}

constexpr const char* name_of(DType dtype) {
  constexpr const char* kNames[] = {"unknown", "bool",    "int4",     "int8",    "uint8",
                                    "int16",   "uint16",  "int32",    "uint32",  "int64",
                                    "uint64",  "float16", "bfloat16", "float32", "float64"};
  return kNames[index_of(dtype)];
}

inline constexpr uint8_t kDTypeBits[] = {8, 8, 4, 8, 8, 16, 16, 32, 32, 64, 64, 16, 16, 32, 64};
constexpr uint32_t bits_of(DType dtype) { return kDTypeBits[index_of(dtype)]; }

// The bytes of one element. For int4, which has half a byte, use bits_of.
constexpr uint32_t size_of(DType dtype) { return (bits_of(dtype) + 7) / 8; }

// What the hardware asks of a start address in this memory.
inline constexpr uint32_t kAlignments[] = {1, 1, 32, 32, 512, 512, 64, 64, 128};
constexpr uint32_t alignment_of(Space space) { return kAlignments[index_of(space)]; }

__attribute__((format(printf, 1, 2))) std::string format(const char* pattern, ...);
__attribute__((format(printf, 1, 0))) std::string format_list(const char* pattern, va_list values);

// The items of a list with commas, without spaces around them.
std::vector<std::string_view> items_of(std::string_view list);

}  // namespace ascendsim
