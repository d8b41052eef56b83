// DataCopy between the row-major ND format and the cube's NZ format.
#include "ascendsim/abi/copy.h"
#include "machine/copy/path.h"
#include "machine/copy/transfer.h"

namespace ascendsim {
namespace {

constexpr uint32_t kStripColumns = 16;
constexpr uint32_t kRowsAhead = 8;

// Cuts each row into blocks, one for each strip. A partial last block is filled with zeros.
struct SplitRows {
  Operand dst;
  Operand src;
  uint64_t row_bytes;
  uint64_t strip_pitch;
  Loop rows;
  Loop matrices;

  uint32_t strips() const { return ceil_div(row_bytes, kBlockBytes); }

  Description describe() const {
    return {kDataCopy, Pipe::MTE2, CostClass::CopyReshape, Flow::Copy, rows.count * matrices.count};
  }

  void accesses(auto&& touch) const {
    touch(Access{Use::Read, "src", src, row_bytes, rows.src(), matrices.src()});
    touch(Access{Use::Write, "dst", dst, kBlockBytes, rows.dst(), {strips(), strip_pitch}, matrices.dst()});
  }

  void execute(Core& core, SourceLine /*source*/) const {
    for (uint32_t matrix = 0; matrix < matrices.count; ++matrix) {
      uint8_t* to = core.data(dst) + matrix * matrices.dst_pitch;
      const uint8_t* from = core.data(src) + matrix * matrices.src_pitch;
      for (uint32_t row = 0; row < rows.count; ++row, to += rows.dst_pitch, from += rows.src_pitch) {
        if (row + kRowsAhead < rows.count) prefetch(from + kRowsAhead * rows.src_pitch);
        split(to, from);
      }
    }
  }

  // Rows are often a page or more apart, where the host does not prefetch by itself.
  void prefetch(const uint8_t* row) const {
    for (uint64_t at = 0; at < std::min<uint64_t>(row_bytes, 1024); at += 64) __builtin_prefetch(row + at);
  }

  void split(uint8_t* to, const uint8_t* from) const {
    uint64_t left = row_bytes;
    for (; left >= kBlockBytes; left -= kBlockBytes, from += kBlockBytes, to += strip_pitch) {
      std::memcpy(to, from, kBlockBytes);
    }
    if (left == 0) return;
    std::memset(to, 0, kBlockBytes);
    std::memcpy(to, from, left);
  }
};

}  // namespace

void abi::ascendsim_copy_nd_to_nz(const NdToNz* record) {
  Core& core = current_core();
  const NdToNz& copy = *record;
  if (!core.runs(path_of(core, copy.header, kDataCopy, copy.dst.space, copy.src.space).on_cube, copy.header,
                 kDataCopy))
    return;
  if (copy.matrices == 0 || copy.rows == 0 || copy.columns == 0) return;

  const uint64_t size = size_of(copy.src.dtype);
  const uint64_t row_bytes = copy.columns * size;
  core.require_range(copy.header, kDataCopy, "ndNum", copy.matrices, 0, kMaxBursts);
  core.require_range(copy.header, kDataCopy, "nValue", copy.rows, 0, 16384);
  if (row_bytes > kBlockBytes)
    core.require_range(copy.header, kDataCopy, "dstNzC0Stride", copy.dst_strip_pitch, 1, 16384);
  if (copy.rows > 1) core.require_range(copy.header, kDataCopy, "dstNzNStride", copy.dst_row_pitch, 1, 16384);
  if (copy.matrices > 1 && copy.dst_matrix_pitch * size % kBlockBytes != 0) {
    core.fail(Kind::Misaligned, copy.header,
              "%s: dstNzMatrixStride is %u elements, which is not a multiple of 32 bytes", kDataCopy,
              copy.dst_matrix_pitch);
  }
  issue(core, copy.header,
        SplitRows{copy.dst,
                  copy.src,
                  row_bytes,
                  uint64_t{copy.dst_strip_pitch} * kBlockBytes,
                  {copy.rows, uint64_t{copy.dst_row_pitch} * kBlockBytes, copy.src_row_pitch * size},
                  {copy.matrices, copy.dst_matrix_pitch * size, copy.src_matrix_pitch * size}});
}

void abi::ascendsim_vector_copy_nz_to_nd(const NzToNd* record) {
  Core& core = current_core();
  const NzToNd& copy = *record;
  if (!core.runs(false, copy.header, kDataCopy) || copy.matrices == 0 || copy.rows == 0 || copy.columns == 0)
    return;
  core.require_space(copy.header, "DataCopy from NZ to ND", "src", copy.src, Space::UB);
  core.require_range(copy.header, kDataCopy, "ndNum", copy.matrices, 0, kMaxBursts);
  core.require_range(copy.header, kDataCopy, "nValue", copy.rows, 1, 8192);
  core.require_range(copy.header, kDataCopy, "dValue", copy.columns, 1, 8192);
  core.require_range(copy.header, kDataCopy, "srcNStride", copy.src_strip_pitch, 0, 4096);
  if (copy.matrices > 1)
    core.require_range(copy.header, kDataCopy, "srcNdMatrixStride", copy.src_matrix_pitch, 1, 512);
  if (copy.columns % kStripColumns != 0) {
    core.fail(Kind::Parameter, copy.header, "%s: dValue is %u, but the hardware takes a multiple of 16",
              kDataCopy, copy.columns);
  }

  const uint64_t size = size_of(copy.src.dtype);
  const uint64_t run = kStripColumns * size;
  const Loop strips{copy.columns / kStripColumns, run, copy.src_strip_pitch * run};
  const Loop rows{copy.rows, copy.dst_row_pitch * size, run};
  const Loop matrices{copy.matrices, copy.dst_matrix_pitch * size,
                      copy.src_matrix_pitch * kStripColumns * run};
  issue(core, copy.header,
        Transfer{kDataCopy, Pipe::MTE3, CostClass::CopyReshape, core.atomic_mode, copy.dst, copy.src, run,
                 strips, rows, matrices});
}

}  // namespace ascendsim
