// What an instruction costs by itself, apart from GM.
#pragma once
#include <span>

#include "machine/declaration.h"
#include "timing/banks.h"
#include "timing/counters.h"

namespace ascendsim::timing {

struct Price {
  Cycles cycles;   // until its pipe can start the next
  Cycles latency;  // from then to its result
};

// `dtype` is that of its first operand.
Price price_vector(CostClass cost, uint32_t repeats, DType dtype, BankTime banks, Counters& counters);
Price price_product(const Description& description, DType dtype, Counters& counters);
Price price_move(const Description& description, Space to, uint64_t bytes, bool reaches_gm);

// For a detailed profile.
void count_bytes(Pipe pipe, std::span<const Access> accesses, Counters& counters);

}  // namespace ascendsim::timing
