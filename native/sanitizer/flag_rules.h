// The rules for flags and barriers, in the order in which the scalar unit issues them.
#pragma once
#include "sanitizer/notebook.h"

namespace ascendsim::sanitizer {

class FlagRules {
 public:
  FlagRules(Core& core, Notebook& notebook) : core_(core), notebook_(notebook) {}

  void start_launch();
  void issue_flag(const abi::Flag& flag);
  void issue_barrier(Pipe pipe, SourceLine source) { has_pipe(pipe, "PipeBarrier", source); }
  void issue_cross_flag(const abi::CrossCoreFlag& flag);
  void end_block();

  // Both kinds of core run the source of a mixed kernel, and each skips the other's part. So a line that
  // names a pipe which this core lacks is wrong only if no core that has the pipe ran it.
  void report_missing_pipes(std::span<FlagRules* const> all);

 private:
  struct Call {
    const char* api;
    SourceLine source;
    Pipe pipe;
    bool operator==(const Call&) const = default;
  };
  struct Open {
    uint32_t flag;
    int32_t sets;  // less the waits
    SourceLine source;
  };

  bool has_pipe(Pipe pipe, const char* api, SourceLine source);

  Core& core_;
  Notebook& notebook_;
  std::vector<Open> open_;
  std::vector<Call> calls_;  // on pipes that only one kind of core has
  std::array<uint32_t, 64> recent_calls_{};
};

}  // namespace ascendsim::sanitizer
