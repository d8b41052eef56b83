#include "sanitizer/flag_rules.h"

#include <algorithm>

namespace ascendsim::sanitizer {
namespace {

constexpr uint32_t kLastUserFlag = 10;

constexpr bool is_cube_pipe(Pipe pipe) { return pipe == Pipe::M || pipe == Pipe::MTE1 || pipe == Pipe::FIX; }

}  // namespace

void FlagRules::start_launch() {
  open_.clear();
  calls_.clear();
}

bool FlagRules::has_pipe(Pipe pipe, const char* api, SourceLine source) {
  if (pipe != Pipe::V && !is_cube_pipe(pipe)) return true;
  const bool has = is_cube_pipe(pipe) == core_.is_cube();
  if (has && core_.launch->kernel->mix < abi::CoreMix::OneCubeOneVector) return true;
  const Call call{api, source, pipe};
  uint32_t& recent = recent_calls_[source.line % recent_calls_.size()];
  if (recent >= calls_.size() || calls_[recent] != call) {
    recent = std::ranges::find(calls_, call) - calls_.begin();
    if (recent == calls_.size()) calls_.push_back(call);
  }
  return has;
}

void FlagRules::issue_flag(const abi::Flag& flag) {
  const bool sets = flag.op == abi::FlagOp::Set;
  const char* api = sets ? "SetFlag" : "WaitFlag";
  const bool has_source = has_pipe(flag.from, api, flag.header);
  if (!has_pipe(flag.to, api, flag.header) || !has_source) return;

  const uint32_t id = event_flag(flag.from, flag.to, flag.id);
  const auto open = std::ranges::find(open_, id, &Open::flag);
  if (open == open_.end()) return open_.push_back({id, sets ? 1 : -1, flag.header});
  if (sets && open->sets > 0) {
    if (notebook_.is_new(Kind::Sync, flag.header, open->source)) {
      notebook_.add({Kind::Sync,
                     Severity::Error,
                     format("SetFlag sets %s again before any wait for it", name_flag(id).c_str()),
                     {location_of(flag.header), location_of(open->source, "set here first")},
                     "an event is one bit, so the board may hang: wait between the two, or use another id"});
    }
    return;
  }
  open->sets += sets ? 1 : -1;
  if (open->sets != 0) return;
  *open = open_.back();
  open_.pop_back();
}

void FlagRules::issue_cross_flag(const abi::CrossCoreFlag& flag) {
  if (flag.wait) return;
  has_pipe(flag.pipe, "CrossCoreSetFlag", flag.header);
  if (flag.id > kLastUserFlag) {
    core_.warn(Kind::Sync, flag.header, "CrossCoreSetFlag: flagId is %u, but those past %u are SyncAll's own",
               flag.id, kLastUserFlag);
  }
}

void FlagRules::end_block() {
  for (const Open& open : open_) {
    if (open.sets <= 0 || !notebook_.is_new(Kind::Sync, open.source)) continue;
    notebook_.add(
        {Kind::Sync,
         Severity::Error,
         format("SetFlag sets %s, and no WaitFlag follows", name_flag(open.flag).c_str()),
         {location_of(open.source)},
         "it stays set, and lets a wait of the next kernel pass too early: wait for it before the end"});
  }
  open_.clear();
}

void FlagRules::report_missing_pipes(std::span<FlagRules* const> all) {
  for (const Call& call : calls_) {
    if (is_cube_pipe(call.pipe) == core_.is_cube()) continue;
    // Each kind of core may run its own build of the source, with its own copy of the file's name.
    const auto is_same = [&](const Call& other) {
      return other.pipe == call.pipe && other.source.line == call.source.line;
    };
    const bool is_shared = std::ranges::any_of(all, [&](const FlagRules* rules) {
      return rules->core_.is_cube() != core_.is_cube() && std::ranges::any_of(rules->calls_, is_same);
    });
    if (is_shared || !notebook_.is_new(Kind::Sync, call.source)) continue;
    notebook_.add({Kind::Sync,
                   Severity::Error,
                   format("%s names pipe %s, which a %s core does not have", call.api, name_of(call.pipe),
                          core_.is_cube() ? "cube" : "vector"),
                   {location_of(call.source)},
                   core_.is_cube()
                       ? "its pipes are S, MTE2, MTE1, M, FIX and MTE3: name the one that did the work"
                       : "its pipes are S, MTE2, V and MTE3: name the one that did the work"});
  }
}

}  // namespace ascendsim::sanitizer
