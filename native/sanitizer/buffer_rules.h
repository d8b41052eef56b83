// The rules for tensors: each stays within its buffer, and lasts from AllocTensor to FreeTensor.
#pragma once
#include <unordered_map>

#include "sanitizer/notebook.h"

namespace ascendsim::sanitizer {

class BufferRules {
 public:
  BufferRules(Core& core, Notebook& notebook) : core_(core), notebook_(notebook) {}

  void start_block() {
    if (placed_.empty()) return;
    placed_.clear();
    tags_.clear();
  }

  // For an access on the chip that reaches as far as `end`.
  __attribute__((always_inline)) void check(const char* api, SourceLine source, bool writes,
                                            const Operand& operand, uint64_t end) {
    if (operand.tag == 0) return;
    if (operand.tag >= abi::kFirstPlacedTag) {
      const size_t index = operand.tag - abi::kFirstPlacedTag;
      if (index < placed_.size() && end > placed_[index].address + placed_[index].length) [[unlikely]]
        check_bounds(api, source, writes, operand, end);
      return;
    }
    const Buffer& buffer = core_.buffers.buffer(operand.tag);
    if (end > buffer.operand.address + buffer.operand.length || buffer.freed) [[unlikely]]
      check_slowly(api, source, writes, operand, end);
  }
  // For an access that only shows as its instruction runs, which may be after FreeTensor was called.
  void check_bounds(const char* api, SourceLine source, bool writes, const Operand& operand, uint64_t end);

  // The bytes in which `check` has nothing to say of this tensor, for now.
  Span allowed(const Operand& operand) const;

  uint16_t place(const abi::Placement& placement);
  // The line that set up the buffer or the placed tensor with this tag.
  SourceLine declaration(uint16_t tag) const;
  // `victim` reads bytes that it wrote, and that `intruder` has written since.
  void report_overlap(const Party& reader, uint16_t victim, const Party& writer, uint16_t intruder,
                      Space space, Span span);

 private:
  void check_slowly(const char* api, SourceLine source, bool writes, Operand operand, uint64_t end);
  Span slot_of(const Operand& operand) const;
  const abi::Placement* placed(uint16_t tag) const;

  Core& core_;
  Notebook& notebook_;
  std::vector<abi::Placement> placed_;
  std::unordered_map<uint64_t, uint16_t> tags_;  // by a hash of the placement
};

}  // namespace ascendsim::sanitizer
