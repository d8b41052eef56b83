// The bookkeeping behind TPipe, TBufPool, TQue and TBuf: which bytes of a core's memories belong to
// which buffer, and what state each buffer is in.
#pragma once
#include <array>
#include <vector>

#include "ascendsim/abi/core.h"
#include "machine/pipes.h"

namespace ascendsim {

inline constexpr uint32_t kBuffersPerPipe = 64;

struct Buffer {
  enum class State : uint8_t { Idle, Held, Queued };
  Operand operand{};
  uint16_t queue = 0;  // 0 while this entry is unused
  uint16_t next = 0;   // the ring of its queue's buffers
  State state = State::Idle;
  bool freed = false;       // FreeTensor has signalled, and AllocTensor has yet to wait for that
  Pipe reader = Pipe::All;  // the pipe that DeQue holds back
  int32_t user_tag = 0;
  SourceLine freed_at;  // the latest FreeTensor
};

struct Queue {
  uint16_t pool = 0;  // 0 while this entry is unused
  Pipe producer = Pipe::All;
  Pipe consumer = Pipe::All;
  uint16_t last_allocated = 0;
  uint32_t buffer_count = 0;
  uint32_t depth = 0;
  uint32_t pushed = 0;
  uint32_t popped = 0;
  SourceLine source;
  std::array<uint8_t, kBuffersPerPipe> ring{};

  uint32_t queued() const { return pushed - popped; }
  uint16_t oldest() const { return ring[popped % kBuffersPerPipe]; }
};

class Buffers {
 public:
  explicit Buffers(Core& core) : core_(core) {}

  uint16_t create_pool(const abi::PoolSetup& setup);
  void reset_pool(uint16_t id, bool destroy, SourceLine source);
  uint16_t create_queue(const abi::QueueSetup& setup);
  void place(const abi::Placement& placement);
  Operand spare(Space space) const;
  void reset();

  uint16_t highest() const { return highest_; }
  Queue& queue(uint16_t id) { return queues_[id % kMaxBuffers]; }
  Buffer& buffer(uint16_t id) { return buffers_[id % kMaxBuffers]; }

 private:
  struct Pool {
    bool live = false;
    uint16_t parent = 0;
    uint32_t buffer_limit = 0;
    // By memory. A TPipe spans all of each, and a TBufPool a part of one.
    std::array<uint64_t, kSpaceCount> begin{};
    std::array<uint64_t, kSpaceCount> next{};
    std::array<uint64_t, kSpaceCount> end{};
  };

  Pool& pool(uint16_t id, SourceLine source);
  uint64_t take(uint16_t pool_id, Space space, uint64_t bytes, SourceLine source);
  void check_place(const char* api, Space space, uint64_t address, uint64_t bytes, SourceLine source);
  void check_buffer_count(const abi::QueueSetup& setup);
  template <class Table, class IsFree>
  uint16_t claim(Table& table, IsFree is_free, SourceLine source);
  [[noreturn]] void fail_overflow(uint16_t pool_id, Space space, uint64_t bytes, SourceLine source);

  Core& core_;
  uint16_t highest_ = 0;                       // no entry of either table past this one has been used
  std::array<Buffer, kMaxBuffers> buffers_{};  // entry 0 of each table stays unused
  std::array<Queue, kMaxBuffers> queues_{};
  std::vector<Pool> pools_;
  std::array<uint64_t, kSpaceCount> placed_{};  // the end of the highest tensor at a fixed address
};

}  // namespace ascendsim
