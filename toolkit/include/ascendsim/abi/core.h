// The scalar unit, the buffer manager and synchronisation.
#pragma once
#include "ascendsim/abi/base.h"

namespace ascendsim::abi {

// ---- The scalar unit

enum class Register : uint32_t {
  OnCore,  // 1 inside a kernel and 0 in host code, where nothing else may be asked
  IsCube,
  Block,
  BlockCount,
  SubBlock,
  SubBlockCount,
  SystemWorkspace,
  CurrentPipe,
  TilingKey
};

ASCENDSIM_ABI uint64_t ascendsim_get_register(Register which);
ASCENDSIM_ABI void ascendsim_set_register(Register which, uint64_t value);
ASCENDSIM_ABI uint64_t ascendsim_system_cycle(const char* file, uint32_t line);

// Scalar code of the vendor's libraries that ours lacks, and whose time counts.
enum class ScalarWork : uint8_t { MatmulStep, MatmulMdlStep };
ASCENDSIM_ABI void ascendsim_scalar_work(ScalarWork work, const char* file, uint32_t line);

// Puts masks, atomics and the other modes back as they are when a kernel starts.
ASCENDSIM_ABI void ascendsim_reset_modes();

enum class ScalarUse : uint32_t { Read, Write, Reference };

// Checks a scalar access of `bytes` bytes and returns where they are. These calls are the most frequent
// of all, so they take registers rather than a record.
ASCENDSIM_ABI void* ascendsim_scalar_element(Operand element, uint32_t bytes, ScalarUse use, const char* file,
                                             uint32_t line);
ASCENDSIM_ABI void* ascendsim_scalar_global(uint64_t address, uint32_t bytes, ScalarUse use, const char* file,
                                            uint32_t line);

// No device memory lies this near above a kernel's stack.
inline constexpr uint64_t kStackMargin = 64 << 10;

// A load or store of instrumented code, anywhere in memory. `code` is the address that its hook returns to.
ASCENDSIM_ABI void ascendsim_raw_access(const void* pointer, uint64_t bytes, bool writes, const void* code);

// The kernel enters or leaves a loop that may end on what it reads, and so may be a poll.
ASCENDSIM_ABI void ascendsim_mark_loop(bool entering);

// The host address of a local tensor.
ASCENDSIM_ABI void* ascendsim_local_pointer(Operand tensor);

struct CacheFlush {
  Header header;
  uint64_t address;
  bool entire_cache;
};
ASCENDSIM_ABI void ascendsim_flush_cache(const CacheFlush* record);

enum class AtomicOp : uint8_t { None, Add, Max, Min, Unchanged };
ASCENDSIM_ABI void ascendsim_set_atomic(AtomicOp op, DType dtype);

// ---- Buffers. Pools, queues and buffers are numbered by the machine; 0 is "not set up".

inline constexpr uint32_t kAnyAddress = UINT32_MAX;

struct PoolSetup {
  Header header;
  uint16_t parent;  // 0 makes a TPipe, which spans every memory
  uint16_t shared;  // a pool whose memory this one reuses, or 0
  uint32_t length;
  uint32_t buffer_limit;
  Space space;
};
ASCENDSIM_ABI uint16_t ascendsim_pool_create(const PoolSetup* record);
// Drops all that was taken from a pool, and with `destroy` the pool too.
ASCENDSIM_ABI void ascendsim_pool_reset(uint16_t pool, bool destroy, const char* file, uint32_t line);

struct QueueSetup {
  Header header;
  uint16_t pool;
  uint16_t extend;  // a queue that gains these buffers, or 0 for a new queue
  uint32_t buffer_count;
  uint32_t length;
  uint32_t address;  // of the first buffer, or kAnyAddress
  uint32_t depth;
  Space space;
  Pipe producer;  // Pipe::All on both for a plain buffer, which has no queue operations
  Pipe consumer;
};
ASCENDSIM_ABI uint16_t ascendsim_queue_create(const QueueSetup* record);

// Queue operations, in registers for the same reason as scalar accesses. A pipe of Pipe::All means the
// queue's own producer or consumer. `buffer` is an operand's tag; for a dequeue, 0 asks for the oldest.
ASCENDSIM_ABI Operand ascendsim_queue_buffer(uint16_t queue, const char* file, uint32_t line);
ASCENDSIM_ABI Operand ascendsim_queue_alloc(uint16_t queue, const char* file, uint32_t line);
ASCENDSIM_ABI void ascendsim_queue_push(uint16_t queue, uint16_t buffer, Pipe from, Pipe to, const char* file,
                                        uint32_t line);
ASCENDSIM_ABI Operand ascendsim_queue_pop(uint16_t queue, uint16_t buffer, const char* file, uint32_t line);
ASCENDSIM_ABI void ascendsim_queue_free(uint16_t queue, uint16_t buffer, const char* file, uint32_t line);

// Waits for the readers of every buffer that was freed.
ASCENDSIM_ABI void ascendsim_queue_settle(uint16_t queue, const char* file, uint32_t line);

// Where a buffer keeps the tag of SetUserTag.
ASCENDSIM_ABI int32_t* ascendsim_buffer_tag(uint16_t buffer);

enum class QueueFact : uint32_t { Queued, Vacancies, IdleBuffers };
ASCENDSIM_ABI uint32_t ascendsim_queue_ask(uint16_t queue, QueueFact fact, const char* file, uint32_t line);

// Declares a tensor at a fixed address, as static tensor programming does.
struct Placement {
  Header header;
  uint64_t address;
  uint64_t length;
  Space space;
  DType dtype;
};
// Returns the tensor's tag: 0, or one that no buffer has.
inline constexpr uint16_t kFirstPlacedTag = 256;
ASCENDSIM_ABI uint16_t ascendsim_place_tensor(const Placement* record);

// What the kernel has left free at the top of a memory: the scratch space of high-level calls.
ASCENDSIM_ABI Operand ascendsim_spare_memory(Space space);

// Scratch space whose padding a high-level API computes on, which is no fault of the kernel's.
ASCENDSIM_ABI void ascendsim_assume_defined(Operand scratch);

// ---- Synchronisation

enum class FlagOp : uint8_t { Set, Wait, FetchId, AllocId, ReleaseId };

struct Flag {
  Header header;
  int32_t id;
  FlagOp op;
  Pipe from;
  Pipe to;
};
ASCENDSIM_ABI int32_t ascendsim_flag(const Flag* record);  // returns the id

struct Barrier {
  Header header;
  Pipe pipe;
};
ASCENDSIM_ABI void ascendsim_barrier(const Barrier* record);

struct CrossCoreFlag {
  Header header;
  uint32_t id;
  uint8_t mode;
  Pipe pipe;
  bool wait;
};
ASCENDSIM_ABI void ascendsim_cross_core_flag(const CrossCoreFlag* record);

struct SyncAll {
  Header header;
  Operand workspace;  // Space::None for the hardware form
  int32_t cores;      // 0 for all
  bool vector_only;
};
ASCENDSIM_ABI void ascendsim_sync_all(const SyncAll* record);

// IBSet and IBWait.
struct BlockSignal {
  Header header;
  Operand workspace;
  int32_t block;
  int32_t id;
  bool wait;
  bool vector_only;
};
ASCENDSIM_ABI void ascendsim_block_signal(const BlockSignal* record);

}  // namespace ascendsim::abi
