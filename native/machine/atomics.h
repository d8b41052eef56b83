// Atomic writes to GM. A core only logs them; the machine applies the logs between rounds, in core
// order, so that floating-point sums do not depend on how host threads interleave.
#pragma once
#include <vector>

#include "ascendsim/abi/core.h"
#include "machine/declaration.h"

namespace ascendsim {

struct AtomicMode {
  abi::AtomicOp op = abi::AtomicOp::None;
  DType dtype = DType::Float32;

  bool enabled() const { return op != abi::AtomicOp::None; }
  Use use() const { return enabled() ? Use::Atomic : Use::Write; }
};

class AtomicLog {
 public:
  // Where to put `bytes` bytes that are to be combined with those at `destination`. Valid until the
  // next call.
  uint8_t* append(AtomicMode mode, uint8_t* destination, uint64_t bytes);

  bool empty() const { return writes_.empty(); }
  // Whether the log must be applied before this access to GM.
  bool must_precede(Use use, uint64_t begin, uint64_t end) const;
  void commit();

  bool bypassed = false;  // writes go straight to their destination, as plain ones

 private:
  struct Write {
    uint8_t* destination;
    uint64_t bytes;
    AtomicMode mode;
  };
  std::vector<Write> writes_;
  std::vector<uint8_t> values_;
  uint64_t begin_ = UINT64_MAX;
  uint64_t end_ = 0;
};

}  // namespace ascendsim
