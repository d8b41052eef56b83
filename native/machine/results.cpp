#include "machine/results.h"

#include <algorithm>
#include <list>
#include <map>

#include "machine/modules.h"
#include "machine/settings.h"

namespace ascendsim {
namespace {

void collect_output(std::span<Core* const> cores, std::string& text) {
  std::map<std::pair<bool, uint32_t>, std::string> by_block;
  for (Core* core : cores) {
    if (core->output.empty()) continue;
    for (Core::Output& output : core->output)
      by_block[{!core->is_cube(), output.block}] = std::move(output.text);
    core->output.clear();
  }
  for (const auto& [block, printed] : by_block) text += printed;
}

struct Merged {
  Finding finding;
  bool on_cube;
  uint32_t first_block;
  uint32_t cores;
  const Core* last_core;
};

bool same_line(const Location& a, const Location& b) { return a.line == b.line && a.file == b.file; }

// A check's finding is about all of its lines, and a fault is about its first.
bool same_place(const Finding& a, const Finding& b) {
  if (a.locations.empty() || b.locations.empty())
    return a.locations.empty() == b.locations.empty() && a.message == b.message;
  return a.is_fault() ? same_line(a.locations[0], b.locations[0])
                      : std::ranges::equal(a.locations, b.locations, same_line);
}

class Merger {
 public:
  void add(const Core& core, Report& report) {
    Finding& finding = report.finding;
    if (!finding.is_fault() && settings().checked_block.value_or(report.block) != report.block) return;
    if (finding.locations.empty()) place(core, report);
    resolve(finding);
    const auto known = std::ranges::find_if(merged, [&](const Merged& each) {
      return each.finding.kind == finding.kind && each.finding.severity == finding.severity &&
             each.finding.goes_on == finding.goes_on && each.on_cube == core.is_cube() &&
             (finding.kind == Kind::Timeout || same_place(each.finding, finding));
    });
    if (known == merged.end()) {
      merged.push_back({std::move(finding), core.is_cube(), report.block, 1, &core});
    } else if (std::exchange(known->last_core, &core) != &core) {
      ++known->cores;
    }
  }

  void resolve(Finding& finding) {
    for (Location& location : finding.locations) {
      if (location.code == 0) continue;
      if (const auto& line = line_of({location.code})) location = {line->file, line->line, location.note};
    }
    std::erase_if(finding.locations, [](const Location& location) { return location.file.empty(); });
  }

  std::list<Merged> merged;

 private:
  const std::optional<Location>& line_of(const std::vector<uint64_t>& stack) {
    const auto [entry, fresh] = lines_.try_emplace(stack);
    if (fresh) entry->second = find_user_line(stack);
    return entry->second;
  }

  void place(const Core& core, Report& report) {
    if (const auto& line = line_of(report.stack)) {
      report.finding.locations.push_back(*line);
    } else if (core.last_source.file != nullptr) {
      report.finding.locations.push_back(location_of(core.last_source, "at or after this call"));
    }
  }

  std::map<std::vector<uint64_t>, std::optional<Location>> lines_;
};

// Two accesses that nothing orders are also out of step in the data cache, which is no news.
void drop_consequences(std::list<Merged>& merged) {
  merged.remove_if([&](const Merged& stale) {
    const auto& lines = stale.finding.locations;
    return stale.finding.kind == Kind::CacheLine && std::ranges::any_of(merged, [&](const Merged& race) {
             return race.finding.kind == Kind::Race &&
                    std::ranges::is_permutation(race.finding.locations, lines, same_line);
           });
  });
}

}  // namespace

void collect_results(std::span<Core* const> cores, LaunchResult& result) {
  collect_output(cores, result.output);
  Merger merger;
  for (Finding& finding : result.findings) merger.resolve(finding);
  for (Core* core : cores) {
    if (core->reports.empty()) continue;
    for (Report& report : core->reports) merger.add(*core, report);
    core->reports.clear();
  }
  drop_consequences(merger.merged);
  const auto rank = [](const Merged& each) {
    return std::pair(each.finding.is_fault(), each.finding.severity);
  };
  merger.merged.sort([&](const Merged& a, const Merged& b) { return rank(a) > rank(b); });
  for (Merged& each : merger.merged) {
    const auto total =
        std::ranges::count_if(cores, [&](const Core* core) { return core->is_cube() == each.on_cube; });
    each.finding.cores = format("%u of %ld %s cores, first in block %u", each.cores, total,
                                each.on_cube ? "cube" : "vector", each.first_block);
    if (result.findings.empty()) result.failed_on_cube = each.on_cube && each.finding.is_fault();
    result.findings.push_back(std::move(each.finding));
  }
}

}  // namespace ascendsim
