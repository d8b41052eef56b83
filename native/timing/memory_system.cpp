#include "timing/memory_system.h"

#include <utility>

namespace ascendsim::timing {
namespace {

constexpr auto kLineBytes = static_cast<uint64_t>(Costs().l2_line_bytes);
constexpr auto kSectorBytes = static_cast<uint64_t>(Costs().sector_bytes);

// Requests are booked in packets of this many.
constexpr uint32_t kPacketRequests = 16;

}  // namespace

void MemorySystem::start_launch() {
  const Chip& chip = *settings().chip;
  cache_.clear(chip.l2_bytes / kLineBytes);
  l2_.clear();
  hbm_.clear();
  hbm_wait_ = 0;
  const auto line_time = [](uint64_t gbps, double efficiency) {
    return kLineBytes * cycles_per_byte(static_cast<double>(gbps) * 1e9 * efficiency);
  };
  const Cycles request = line_time(chip.l2_gbps, costs().l2_efficiency);
  const Cycles line = line_time(chip.hbm_gbps, costs().hbm_efficiency);
  figures_ = {cycles_of_ns(costs().l2_latency_ns),
              cycles_of_ns(costs().hbm_latency_ns),
              request,
              line,
              line * costs().hbm_write_cost,
              request * costs().crowd_cost,
              cycles_of_ns(costs().crowd_window_ns),
              kSectorBytes / costs().l1_write_bytes_per_cycle,
              1 / costs().requests_in_flight,
              static_cast<uint32_t>(costs().crowd_cores)};
}

template <bool kReads>
class MemorySystem::Transfer {
 public:
  Transfer(MemorySystem& system, uint32_t core, Port& port, const Bursts& bursts)
      : system_(system), figures_(system.figures_), port_(port), bursts_(bursts), core_(core) {
    start_packet();
  }

  // A burst that starts within a block of 32 bytes goes sector by sector.
  __attribute__((always_inline)) void send(uint64_t address) {
    const bool aligned = address % kBlockBytes == 0;
    const uint64_t end = ceil_div(address + bursts_.length, kSectorBytes);
    constexpr uint64_t kSectors = kLineBytes / kSectorBytes;
    for (uint64_t sector = address / kSectorBytes; sector < end;) {
      const uint64_t line = sector / kSectors;
      const auto sectors = static_cast<uint32_t>(std::min(end, (line + 1) * kSectors) - sector);
      unaligned_ += aligned ? 0 : sectors;
      request(system_.cache_.line(line), sectors, aligned ? 1 : sectors);
      if (packet_.requests >= kPacketRequests) book(), start_packet();
      sector += sectors;
    }
  }

  __attribute__((noinline)) static Cycles run(MemorySystem& system, uint32_t core, Port& port,
                                              const Bursts& bursts, const Stride* strides,
                                              Counters* counters) {
    Transfer transfer(system, core, port, bursts);
    if (bursts.loops == 0) {
      transfer.send(bursts.address);
    } else {
      Stride loops[3];
      for (uint32_t i = 0; i < bursts.loops; ++i) loops[i] = strides[i];
      for (uint32_t i = 0; i < loops[2].count * loops[1].count; ++i) {
        uint64_t address =
            bursts.address + i / loops[1].count * loops[2].pitch + i % loops[1].count * loops[1].pitch;
        for (uint32_t k = 0; k < loops[0].count; ++k, address += loops[0].pitch) transfer.send(address);
      }
    }
    if (transfer.packet_.requests != 0) transfer.book();
    if (counters != nullptr) transfer.count(*counters);
    return transfer.done_;
  }

  __attribute__((always_inline)) void count(Counters& counters) const {
    (kReads ? counters.l2_read_hits : counters.l2_write_hits) += sectors_ - missed_sectors_;
    (kReads ? counters.l2_read_misses : counters.l2_write_misses) += missed_sectors_;
    counters.hbm_bytes += hbm_lines_ * static_cast<double>(kLineBytes);
    counters.gm_requests += requests_;
    counters.crowded_requests += crowded_;
    counters.unaligned_requests += unaligned_;
  }

 private:
  struct Packet {
    uint32_t requests = 0;
    uint32_t sectors = 0;
    uint32_t crowded = 0;
    uint32_t fetching = 0;  // requests that wait for HBM
    uint32_t fetches = 0;   // lines from HBM
    uint32_t writes = 0;    // and to it
    Cycles delay = 0;       // the longest wait for another request's work on a line
    Cycles delays = 0;
  };

  __attribute__((always_inline)) void request(L2Cache::Line& line, uint32_t sectors, uint32_t requests) {
    L2Cache& cache = system_.cache_;
    const bool hits = cache.holds(line);
    const uint32_t now = now_;
    packet_.requests += requests;
    packet_.sectors += sectors;
    if (hits) {
      kReads ? read_held(line, now, requests) : write_held(line, now);
      return cache.use(line, kReads ? 0 : core_ + 1);
    }
    missed_sectors_ += sectors;
    const bool fetches = kReads || bursts_.use == Use::Atomic;
    packet_.fetches += fetches ? 1 : 0;
    packet_.fetching += fetches ? requests : 0;
    if (bursts_.bypasses_l2) {
      packet_.writes += kReads ? 0 : 1;
      return;
    }
    cache.use(line, kReads ? 0 : core_ + 1);
    line.time = fetches ? fetched_ : now;
    line.readers = 1U << core_ % 32;
    line.crowd = 1;
    if (cache.unwritten != 0) --cache.unwritten, ++packet_.writes;
  }

  __attribute__((always_inline)) void start_packet() {
    const Cycles hit = port_.next + figures_.l2_latency;
    now_ = static_cast<int64_t>(hit);
    fetched_ = static_cast<int64_t>(hit + fetch_time());
  }

  // How much longer than a hit a miss takes.
  Cycles fetch_time() const { return figures_.hbm_latency - figures_.l2_latency + system_.hbm_wait_; }

  // The line may be on its way from HBM still.
  __attribute__((always_inline)) void read_held(L2Cache::Line& line, uint32_t now, uint32_t requests) {
    const auto ahead = static_cast<int32_t>(line.time - now);
    if (ahead > 0 && line.writer == 0 && !is_crowded(line)) {
      wait(std::min<Cycles>(ahead, fetch_time()), requests);
    } else if (ahead <= 0) {
      line.time = now;
      if (-static_cast<Cycles>(ahead) > figures_.crowd_window) line.readers = line.crowd = 0;
    }
    const uint32_t reader = 1U << core_ % 32;
    line.crowd += (line.readers & reader) == 0 ? 1 : 0;
    line.readers |= reader;
    packet_.crowded += is_crowded(line) ? requests : 0;
  }

  bool is_crowded(const L2Cache::Line& line) const { return line.crowd > figures_.crowd; }

  // Cores take turns to write to a line.
  __attribute__((always_inline)) void write_held(L2Cache::Line& line, uint32_t now) {
    const Cycles ahead = static_cast<int32_t>(line.time - now) + figures_.l2_latency;
    const bool queues = line.writer != 0 && line.writer != core_ + 1 && ahead > 0;
    if (queues) wait(ahead, 1), ++crowded_;
    line.time = now + (queues ? static_cast<uint32_t>(ahead) : 0);
  }

  __attribute__((always_inline)) void wait(Cycles delay, uint32_t requests) {
    packet_.delay = std::max(packet_.delay, delay);
    packet_.delays += delay * requests;
  }

  __attribute__((always_inline)) void book() {
    const Packet packet = std::exchange(packet_, {});
    const Cycles sent = port_.next;
    const Cycles sending = packet.sectors * port_.sector_time;
    Cycles served = system_.l2_.book(sent, (packet.requests - packet.crowded) * figures_.l2_request +
                                               packet.crowded * figures_.crowded_request);
    Cycles waits = packet.delays + packet.requests * (served - sent + figures_.l2_latency);
    Cycles longest = packet.delay;
    if (packet.fetches + packet.writes != 0) {
      const Cycles work = packet.fetches * figures_.hbm_line + packet.writes * figures_.hbm_write;
      system_.hbm_wait_ = system_.hbm_.book(served, work) - served;
      const Cycles extra = packet.fetching != 0 ? fetch_time() : system_.hbm_wait_;
      waits += extra * (packet.fetching != 0 ? packet.fetching : packet.requests);
      longest = std::max(longest, extra);
    }
    served = std::max(served, sent + sending) + figures_.l2_latency + longest;
    if (port_.l1 != nullptr) {
      const Cycles stored = port_.l1->book(served - sending, packet.sectors * figures_.l1_sector);
      waits += packet.requests * std::max(stored - served, 0.0);
      served = std::max(served, stored);
    }
    done_ = std::max(done_, served);

    // By Little's law, the open requests allow one more for each share of their latency.
    port_.credit = std::max(port_.credit, sent) + waits * figures_.share_of_port;
    port_.next = std::max(sent + sending, port_.credit - waits / packet.requests);
    requests_ += packet.requests;
    sectors_ += packet.sectors;
    crowded_ += packet.crowded;
    hbm_lines_ += packet.fetches + packet.writes;
  }

  MemorySystem& system_;
  const Figures& figures_;
  Port& port_;
  const Bursts bursts_;
  const uint32_t core_;
  Packet packet_;
  uint32_t now_ = 0;      // the low bits of the time at which a hit would be complete
  uint32_t fetched_ = 0;  // and a miss
  Cycles done_ = 0;
  uint32_t requests_ = 0;
  uint32_t sectors_ = 0;
  uint32_t missed_sectors_ = 0;
  uint32_t crowded_ = 0;
  uint32_t unaligned_ = 0;
  uint32_t hbm_lines_ = 0;
};

Cycles MemorySystem::transfer(uint32_t core, Port& port, const Bursts& bursts, const Stride* strides,
                              Counters* counters) {
  const auto run = bursts.use == Use::Read ? Transfer<true>::run : Transfer<false>::run;
  return run(*this, core, port, bursts, strides, counters);
}

}  // namespace ascendsim::timing
