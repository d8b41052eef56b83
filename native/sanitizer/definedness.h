// Follows undefined bytes through a core. Computing on them is normal, so they are reported only where they
// steer the scalar unit or stay in GM.
#pragma once
#include "sanitizer/global_log.h"
#include "sanitizer/local_history.h"
#include "sanitizer/twin.h"

namespace ascendsim::sanitizer {

class Definedness {
 public:
  Definedness(Core& core, Notebook& notebook, GlobalLog& log, const LocalHistory& history)
      : core_(core), notebook_(notebook), log_(log), history_(history), twin_(core) {}

  void start_block();
  // From now on everything on this core counts as defined.
  void give_up();
  // Reports what the core stored in GM, and nothing has overwritten.
  void finish(bool completed);

  __attribute__((always_inline)) bool is_defined(Space space, Span span) const {
    const uint64_t* bits = bits_of(space);
    uint64_t missing = 0;
    each_word(span, [&](uint64_t index, uint64_t mask) { missing |= ~bits[index] & mask; });
    return missing == 0;
  }
  __attribute__((always_inline)) void define(Space space, Span span) {
    uint64_t* bits = bits_of(space);
    each_word(span, [&](uint64_t index, uint64_t mask) { bits[index] |= mask; });
    highest_[index_of(space)] = std::max(highest_[index_of(space)], span.end);
  }

  // For the scalar unit's short cut, which sets bits itself, below an address that it has named.
  uint64_t& word_in_ub(uint64_t address) { return bits_of(Space::UB)[address / kWordBytes]; }
  void may_define_up_to(uint64_t end) {
    highest_[index_of(Space::UB)] = std::max(highest_[index_of(Space::UB)], end);
  }

  // Executes an instruction, whose accesses are in Core::declared.
  void perform(const Description& description, SourceLine source, const Arithmetic& arithmetic);

  void report_load(const char* api, SourceLine source, Space space, Span span);
  void check_reduction(SourceLine source);

 private:
  // Stores of undefined bytes from one line: its first few, and its latest.
  struct Spill {
    SourceLine source;
    const char* api;
    bool accumulates;  // the undefined bytes were in GM, under an atomic write
    uint32_t block;
    uint64_t count = 0;
    std::array<std::pair<Memory*, Footprint>, 16> stores;
  };

  uint64_t* bits_of(Space space) const {
    return bits_.data<uint64_t>() + index_of(space) * LocalMemory::kWindow / kWordBytes;
  }
  bool is_defined(const Access& access);
  std::optional<Span> first_undefined(Space space, Span span);
  bool reads_undefined(size_t from);
  void define_writes();
  uint8_t* fill_twin(Flow flow);
  void compare_local();
  void store_undefined(const Description& description, SourceLine source, const Arithmetic& arithmetic,
                       Span span);
  void note_spill(SourceLine source, const char* api, bool accumulates, const Access& access);
  void report(const Spill& spill, Span span, const Region* output);

  Core& core_;
  Notebook& notebook_;
  GlobalLog& log_;
  const LocalHistory& history_;
  LazyBytes bits_{kSpaceCount * LocalMemory::kWindow / 8};
  std::array<uint64_t, kSpaceCount> highest_{};  // no byte past it is defined
  bool given_up_ = false;
  bool reduction_is_undefined_ = false;
  std::vector<Spill> spills_;
  Twin twin_;
};

}  // namespace ascendsim::sanitizer
