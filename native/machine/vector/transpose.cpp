// Transpose and TransDataTo5HD.
#include "machine/transpose.h"

#include "machine/vector/walker.h"

namespace ascendsim::vector_unit {
namespace {

constexpr uint32_t kRows = abi::kTransposeRows;
constexpr uint32_t kHalfBlock = kBlockBytes / 2;

// Each repeat transposes 16 rows. A row is a block, or for 8-bit elements half of one. With 32-bit
// elements the result has 8 rows of two blocks, each block at an address of its own.
struct TransposeRows {
  const char* name;
  abi::TransposeRows record;

  uint32_t element_bytes() const { return size_of(record.src[0].dtype); }

  Access row(Use use, uint32_t index) const {
    const bool reads = use == Use::Read;
    const bool halves = element_bytes() == 1;
    const bool upper = halves && (reads ? record.src_upper_half : record.dst_upper_half);
    const uint64_t pitch =
        uint64_t{kBlockBytes} * (reads ? record.src_repeat_stride : record.dst_repeat_stride);
    // A single repeat starts one stride past its address, as the manual says.
    const uint64_t offset = (record.repeats == 1 ? pitch : 0) + (upper ? kHalfBlock : 0);
    return {.use = use,
            .role = reads ? "src" : "dst",
            .operand = (reads ? record.src : record.dst)[index],
            .length = halves ? kHalfBlock : kBlockBytes,
            .inner = {static_cast<uint32_t>(record.repeats), pitch},
            .offset = offset};
  }

  Description describe() const {
    return {name, Pipe::V, CostClass::VectorDouble, Flow::Copy, static_cast<uint32_t>(record.repeats)};
  }

  void accesses(auto&& touch) const {
    for (uint32_t index = 0; index < kRows; ++index) touch(row(Use::Read, index));
    for (uint32_t index = 0; index < kRows; ++index) touch(row(Use::Write, index));
  }

  template <class T, uint32_t kRowBytes>
  void move(Core& core) const {
    const auto start = [&](Use use, uint32_t index, int32_t repeat) {
      const Access access = row(use, index);
      return core.data(access.operand) + access.offset + repeat * access.inner.pitch;
    };
    for (int32_t repeat = 0; repeat < record.repeats; ++repeat) {
      uint8_t from[kRows * kRowBytes];
      uint8_t to[kRows * kRowBytes];
      for (uint32_t i = 0; i < kRows; ++i)
        std::memcpy(from + i * kRowBytes, start(Use::Read, i, repeat), kRowBytes);
      transpose<T, kRows, kRowBytes / sizeof(T)>(to, kRows * sizeof(T), from, kRowBytes);
      for (uint32_t i = 0; i < kRows; ++i)
        std::memcpy(start(Use::Write, i, repeat), to + i * kRowBytes, kRowBytes);
    }
  }

  void execute(Core& core, SourceLine /*source*/) const {
    if (element_bytes() == 1) return move<uint8_t, kHalfBlock>(core);
    if (element_bytes() == 2) return move<uint16_t, kBlockBytes>(core);
    move<uint32_t, kBlockBytes>(core);
  }
};

void issue_rows(const char* name, const abi::TransposeRows& record) {
  Core& core = current_core();
  if (!core.runs(false, record.header, name)) return;
  for (const Operand& row : record.dst) core.require_space(record.header, name, "dst", row, Space::UB);
  for (const Operand& row : record.src) core.require_space(record.header, name, "src", row, Space::UB);
  issue(core, record.header, TransposeRows{name, record});
}

}  // namespace
}  // namespace ascendsim::vector_unit

namespace ascendsim {

void abi::ascendsim_vector_transpose(const Transpose* record) {
  TransposeRows rows{.header = record->header, .repeats = 1};
  for (uint32_t row = 0; row < kTransposeRows; ++row) {
    rows.dst[row] = record->dst;
    rows.src[row] = record->src;
    rows.dst[row].address += row * kBlockBytes;
    rows.src[row].address += row * kBlockBytes;
  }
  vector_unit::issue_rows("Transpose", rows);
}

void abi::ascendsim_vector_transpose_rows(const TransposeRows* record) {
  vector_unit::issue_rows("TransDataTo5HD", *record);
}

}  // namespace ascendsim
