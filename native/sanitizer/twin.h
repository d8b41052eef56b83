// Which results depend on undefined bytes? A twin of the core's memories starts with other garbage than they
// do. An instruction that reads undefined bytes runs on both, and the bytes in which the results differ are
// undefined. That is exact for every instruction, and needs to know nothing about any.
#pragma once
#include <bitset>

#include "machine/core.h"
#include "sanitizer/bits.h"

namespace ascendsim::sanitizer {

// Not poison, and an ordinary number in every type.
inline constexpr uint8_t kTwinGarbage = 0x47;

class Twin {
 public:
  explicit Twin(Core& core) : core_(core) {}

  void start_block() { prepared_.reset(); }
  // Puts the core back on its own memories, if it stopped while it was on these.
  void restore();

  // Where address 0 of a memory is, once `span` is ready there.
  uint8_t* base(Space space, Span span);

  // Executes an instruction with no effect on the core, but for the bytes at `global`, where address 0 of GM
  // is. Returns the vector unit's registers as the instruction left them.
  VectorState execute(const Arithmetic& arithmetic, SourceLine source, bool on_twin, uint8_t* global);

 private:
  static constexpr uint64_t kPageBytes = 4096;
  static constexpr uint64_t kBytes = kSpaceCount * LocalMemory::kWindow;

  Core& core_;
  std::optional<LazyBytes> bytes_;
  std::bitset<kBytes / kPageBytes> prepared_;
  std::optional<LocalMemory::Bases> own_bases_;
};

// A stand-in for a span of GM, until the next on this thread with the same number. Returns where address 0
// is.
uint8_t* stand_in(size_t number, Span span);

// The bits of the bytes that are the same in two runs of 64.
uint64_t same_bytes(const uint8_t* a, const uint8_t* b, uint64_t mask);

}  // namespace ascendsim::sanitizer
