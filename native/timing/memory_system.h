// L2 and HBM, which all cores share. A copy becomes requests of at most a line, and a pipe keeps only so many
// of them open. So a copy is bound by its pipe's rate, by latency, by L2's rate of requests or by HBM.
#pragma once
#include "machine/declaration.h"
#include "timing/calendar.h"
#include "timing/counters.h"
#include "timing/l2_cache.h"

namespace ascendsim::timing {

// One pipe's way to GM.
struct Port {
  Cycles sector_time = 0;
  Calendar* l1 = nullptr;  // if it shares L1 with MTE1
  Cycles next = 0;         // when it can send a request
  Cycles credit = 0;       // runs ahead of `next` by the share of the open requests, times their latency
};

// The bursts of one access.
struct Bursts {
  uint64_t address;
  uint32_t length;
  Use use;
  bool bypasses_l2;
  uint8_t loops;  // how many strides go with it
  bool has_more;  // the instruction has another
};

class MemorySystem {
 public:
  void start_launch();

  // Returns when the last request is complete. `counters` may be null.
  Cycles transfer(uint32_t core, Port& port, const Bursts& bursts, const Stride* strides, Counters* counters);

 private:
  template <bool kReads>
  class Transfer;

  L2Cache cache_;
  Calendar l2_{1 << 15};
  Calendar hbm_{1 << 15};
  Cycles hbm_wait_ = 0;  // of the latest request

  struct Figures {
    Cycles l2_latency, hbm_latency, l2_request, hbm_line, hbm_write, crowded_request, crowd_window, l1_sector;
    double share_of_port;  // of one open request
    uint32_t crowd;
  } figures_{};
};

}  // namespace ascendsim::timing
