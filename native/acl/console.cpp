#include "acl/console.h"

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <unordered_set>

#include "acl/immortal.h"
#include "machine/source_text.h"

namespace ascendsim::acl {
namespace {

class Printed {
 public:
  bool is_new(const std::string& text) {
    const std::lock_guard lock(mutex_);
    return hashes_.insert(std::hash<std::string>()(text)).second;
  }

 private:
  std::mutex mutex_;
  std::unordered_set<size_t> hashes_;
};

std::string place_of(const Location& location) { return location.file + ":" + std::to_string(location.line); }

std::string padded(std::string text, size_t width) {
  text.resize(width, ' ');
  return text;
}

// A row for each location: its place, its source and its note, in columns.
std::string location_table(const std::vector<Location>& locations) {
  std::vector<std::string> sources;
  size_t place_width = 0;
  size_t source_width = 0;
  for (const Location& location : locations) {
    sources.push_back(source_text(location.file, location.line));
    place_width = std::max(place_width, place_of(location).size());
    source_width = std::max(source_width, sources.back().size());
  }
  std::string table;
  for (size_t i = 0; i < locations.size(); ++i) {
    table += "  " + padded(place_of(locations[i]), place_width + 3);
    if (source_width != 0) table += padded(sources[i], source_width + 4);
    table += locations[i].note;
    table.erase(table.find_last_not_of(' ') + 1);
    table += '\n';
  }
  return table;
}

std::string indented(std::string_view lines) {
  std::string text;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    text.append("  ").append(line).append("\n");
    lines.remove_prefix(std::min(lines.size(), line.size() + 1));
  }
  return text;
}

void print(std::FILE* file, std::string_view text) {
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), file);
  std::fflush(file);
}

}  // namespace

std::string describe(const Finding& finding, std::string_view kernel) {
  std::string text = finding.severity == Severity::Error ? "error[" : "warning[";
  text.append(name_of(finding.kind)).append("]: ").append(finding.message).append("\n");
  text += location_table(finding.locations) + indented(finding.advice);
  if (kernel.empty()) return text;
  return text.append("  kernel ").append(kernel).append(finding.cores.empty() ? "" : ", ") + finding.cores +
         "\n";
}

void print_finding(const Finding& finding, std::string_view kernel) {
  if (!finding.is_fault()) {
    std::string identity = finding.locations.empty() ? finding.message : name_of(finding.kind);
    for (const Location& location : finding.locations) identity += place_of(location);
    if (!immortal<Printed>().is_new(identity.append(kernel))) return;
  }
  print(stderr, describe(finding, kernel));
}

void print_output(std::string_view output) { print(stdout, output); }

void say_once(const std::string& line) {
  if (immortal<Printed>().is_new(line)) print(stderr, "ascendsim: " + line + "\n");
}

}  // namespace ascendsim::acl
