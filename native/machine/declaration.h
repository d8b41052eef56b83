// What an instruction declares of itself. The hardware's checks, the sanitizer and the timing model read it.
#pragma once
#include "machine/finding.h"
#include "machine/names.h"

namespace ascendsim {

// The unit that does an instruction's work, which decides its cost.
enum class CostClass : uint8_t {
  VectorSimple,
  VectorSlow,
  VectorDouble,
  VectorReduce,
  VectorGather,
  VectorBlockGather,
  VectorSort,
  Copy,
  CopyReshape,
  Load,
  Mmad,
  MmadFloat,
  Fixpipe
};

// How undefined bytes pass from what an instruction reads to what it writes. An Indexed one declares
// only its offsets, and reads where they point.
enum class Flow : uint8_t { None, LaneWise, Copy, Reduce, Matrix, Indexed };

struct Description {
  const char* name;  // as the user wrote it
  Pipe pipe;
  CostClass cost;
  Flow flow;
  uint32_t work = 0;    // repeats, bursts or fractal products
  uint32_t stalls = 0;  // cycles that its addresses add
};

enum class Use : uint8_t { Read, Write, Update, Atomic };

struct Stride {
  uint32_t count = 1;
  uint64_t pitch = 0;  // bytes from one start to the next
};

// The exact bytes that an instruction touches: a run of `length` bytes at `offset` from the operand's
// address, repeated along up to three strides.
struct Access {
  Use use;
  const char* role;  // the parameter, such as "dst"
  Operand operand;
  uint64_t length;
  Stride inner = {};
  Stride middle = {};
  Stride outer = {};
  uint64_t offset = 0;
  uint32_t alignment = 0;  // of the operand's address; 0 for the rule of its memory

  constexpr bool empty() const {
    return length == 0 || inner.count == 0 || middle.count == 0 || outer.count == 0;
  }
  constexpr uint64_t begin() const { return operand.address + offset; }
  constexpr uint64_t extent() const {
    return length + (inner.count - 1) * inner.pitch + (middle.count - 1) * middle.pitch +
           (outer.count - 1) * outer.pitch;
  }
  constexpr uint64_t bytes() const { return length * inner.count * middle.count * outer.count; }
};

// The blocks of UB that an operand of a vector instruction has in each repeat.
struct Sweep {
  static constexpr uint32_t kMostBlocks = 16;

  uint32_t address;
  uint32_t blocks;
  uint32_t block_pitch;
  uint32_t repeat_pitch;
};

struct Sweeps {
  static constexpr uint32_t kMostReads = 4;

  void read(const Sweep& sweep) { reads[read_count++] = sweep; }

  Sweep write;
  uint32_t read_count = 0;
  Sweep reads[kMostReads];
};

// Of a flag, or of a meeting between cores.
enum class SyncSide : uint8_t { Signal, Await };

struct CoreIdentity {
  bool is_cube;
  uint32_t index;  // among the launch's cores, the cube cores first
};

}  // namespace ascendsim
