// Where one core's findings are written, each once, in the user's terms.
#pragma once
#include "machine/core.h"
#include "sanitizer/clock.h"
#include "sanitizer/footprint.h"

namespace ascendsim::sanitizer {

// One side of a race.
struct Party {
  const char* api;
  SourceLine source;
  Lane lane;
  bool writes;
};

// The compiler leaves cube cores alone.
inline bool has_auto_sync(const Core& core) {
  return !core.is_cube() && (core.launch->kernel->flags & abi::kAutoSync) != 0;
}

constexpr const char* verb(bool writes) { return writes ? "writes" : "reads"; }
constexpr const char* gerund(bool writes) { return writes ? "writing" : "reading"; }

// Such as "`x` (GM bytes 64 to 128)".
std::string name_global(const Launch& launch, Span span);
// The variable that a line sets up, or nothing.
std::string variable_of(SourceLine source);
// The same in backquotes, or else where that line is.
std::string name_declared(SourceLine source);

class Notebook {
 public:
  explicit Notebook(Core& core) : core_(core) {}

  void start_launch() {
    noted_.clear();
    closed_ = false;
  }
  // Takes no more findings in this launch.
  void close() { closed_ = true; }

  // Whether a finding on these lines is still to be written. Wording one takes time, so ask first.
  bool is_new(Kind kind, SourceLine first, SourceLine second = {});
  const Core& core() const { return core_; }
  uint32_t block() const { return core_.block_index(); }
  void add(Finding finding) { add(std::move(finding), block()); }
  void add(Finding finding, uint32_t block);

  // Such as "`inQueue` (UB 0x0000-0x00ff)". A placed tensor goes by the line in `declaration`.
  std::string name_local(Space space, Span span, SourceLine declaration = {}) const;

  // A race between two lanes of this core, on bytes that have this name.
  void add_race(const Party& later, const Party& earlier, const std::string& bytes, Space space,
                uint32_t block);
  void add_coarse(const std::string& reason);

 private:
  struct Noted {
    Kind kind;
    SourceLine first;
    SourceLine second;
    bool operator==(const Noted&) const = default;
  };

  Core& core_;
  std::vector<Noted> noted_;
  bool closed_ = false;
};

}  // namespace ascendsim::sanitizer
