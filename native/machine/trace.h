// What observers see of a launch: each core's instructions and synchronisation, as plain data.
#pragma once
#include <span>
#include <vector>

#include "machine/finding.h"
#include "machine/names.h"

namespace ascendsim {

// The unit that does an instruction's work, which decides its cost.
enum class CostClass : uint8_t {
  Scalar,
  Sync,
  VectorSimple,
  VectorSlow,
  VectorConvert,
  VectorReduce,
  VectorShuffle,
  VectorSort,
  Copy,
  CopyReshape,
  Load,
  Mmad,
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
  uint32_t work = 0;  // repeats, bursts or fractal products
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

enum class EventKind : uint8_t {
  BlockStart,  // `id` is the block
  Instruction,
  Scalar,  // a run of adjacent scalar accesses from one line; `work` counts them
  Signal,  // `id` names a flag of this core; a queue's buffers have flags too
  Await,
  Barrier,
  CrossSignal,  // `id` names a meeting point of several cores
  CrossAwait,
  CacheFlush,
};

struct Event {
  EventKind kind;
  Description description;
  SourceLine source;
  uint64_t id = 0;
  uint32_t first_access = 0;  // into Trace::accesses
  uint32_t access_count = 0;
};

// What one core did in one round, in the order of execution.
struct Trace {
  std::vector<Event> events;
  std::vector<Access> accesses;

  std::span<const Access> accesses_of(const Event& event) const {
    return {accesses.data() + event.first_access, event.access_count};
  }
};

struct CoreIdentity {
  bool is_cube;
  uint32_t index;  // among the launch's cores, the cube cores first
};

// Called on the launching thread between rounds, in core order, so what it sees is reproducible.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void observe(const CoreIdentity& core, const Trace& trace) = 0;
  virtual void finish(std::vector<Finding>& /*findings*/) {}
};

}  // namespace ascendsim
