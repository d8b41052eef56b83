// One core's dealings with GM and with other cores.
#pragma once
#include "sanitizer/data_cache.h"
#include "sanitizer/global_history.h"
#include "sanitizer/polls.h"
#include "sanitizer/spin.h"

namespace ascendsim::sanitizer {

class GlobalChecker {
 public:
  GlobalChecker(Core& core, PipeOrder& order, Notebook& notebook, Meetings& meetings)
      : log(core, outlook), core_(core), order_(order), notebook_(notebook), meetings_(meetings) {}

  void start_launch(uint64_t launch) { log.start_launch(launch); }
  void start_block();
  void end_block();
  void end_launch();

  // The access of a copy that has started.
  __attribute__((always_inline)) void copy(const char* api, SourceLine source, Pipe pipe, Time time,
                                           Touch touch, const Footprint& footprint, DType dtype) {
    const Clock known = order_.start_copy(pipe);
    cache_.note_chance();
    if (writes(touch)) cache_.note_news();
    if (polls_.is_watching() ||  !footprint.is_run() ||
        log.extend(source, touch, footprint.bounds(), time, known) == nullptr) [[unlikely]] {
      const bool of_integers = dtype < DType::Float16;
      add({{source, api, &log.memory_at(footprint.begin()), pipe, touch,  outlook.epoch},
           footprint,
           time,
           known},
          of_integers);
    }
  }

  // A load or a store of the scalar unit.
  template <bool kStore>
  __attribute__((always_inline)) Memory& scalar(const char* api, SourceLine source, Span span) {
    const bool in_one_line = span.begin % DataCache::kLineBytes + span.bytes() <= DataCache::kLineBytes;
    Memory* memory =
        polls_.is_watching() || !in_one_line
            ? nullptr
            : log.extend(source, kStore ? Touch::Write : Touch::Read, span,
                         kStore ? order_.store_time() : order_.load_time(), order_.known_in_gm(Pipe::S));
    if (memory == nullptr) [[unlikely]]
      return scalar_slowly(api, source, span, kStore);
    through_cache(api, source, span, kStore, *memory);
    return *memory;
  }
  void note_local_load() { polls_.note_load(); }
  bool may_be_polling() const { return polls_.is_watching(); }

  void flush_cache(uint64_t address, bool entire);
  void mark_loop(bool entering);
  // Returns what the signal says is complete.
  Clock signal(Pipe pipe, Meeting meeting, SourceLine source);
  void await(Meeting meeting);

  // Between rounds, for a core that has paused at the end of a poll.
  void settle_poll(const GlobalHistory& history);

  Outlook outlook;
  GlobalLog log;
  Spin spin;

 private:
  __attribute__((always_inline)) void through_cache(const char* api, SourceLine source, Span span,
                                                    bool stores, Memory& memory) {
    if (stores) return cache_.store(span, api, source, memory);
    if (cache_.load(span) && memory.has_writer(log.launch())) [[unlikely]]
      add_cached_read(api, source, span, memory);
  }
  Memory& scalar_slowly(const char* api, SourceLine source, Span span, bool stores);
  void add_cached_read(const char* api, SourceLine source, Span span, Memory& memory);
  void add(Sighting sighting, bool of_integers);
  void interrupt_poll();
  void end_poll();
  void adopt(View::Pointer view);

  Core& core_;
  PipeOrder& order_;
  Notebook& notebook_;
  Meetings& meetings_;
  Polls polls_{log};
  View::Pointer acquired_;
  DataCache cache_{order_, outlook, log};
};

}  // namespace ascendsim::sanitizer
