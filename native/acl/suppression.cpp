#include "acl/suppression.h"

#include <algorithm>
#include <charconv>

#include "acl/environment.h"
#include "machine/names.h"
#include "machine/source_text.h"

namespace ascendsim::acl {
namespace {

constexpr std::string_view kComment = "ascendsim: ignore[";

bool matches(const Suppression& rule, const Location& location) {
  const std::string_view path = location.file;
  return (rule.line == 0 || rule.line == location.line) &&
         (path == rule.file || path.ends_with("/" + rule.file) || rule.file.ends_with("/" + location.file));
}

bool comment_ignores(const Location& location, std::string_view kind) {
  const std::string text = source_text(location.file, location.line);
  const size_t start = text.find(kComment);
  if (start == std::string::npos) return false;
  const std::string_view rest = std::string_view(text).substr(start + kComment.size());
  return std::ranges::count(items_of(rest.substr(0, rest.find(']'))), kind) != 0;
}

}  // namespace

std::vector<Suppression> parse_suppressions(std::string_view text, std::string& error) {
  std::vector<Suppression> rules;
  for (const std::string_view item : items_of(text)) {
    Suppression& rule = rules.emplace_back(Suppression{std::string(item.substr(0, item.find(':')))});
    if (std::ranges::count(kKindNames, rule.kind) == 0)
      error = format("ASCENDSIM_SUPPRESS names '%s', which is no kind of finding", rule.kind.c_str());
    const std::string_view place = item.substr(std::min(item.size(), rule.kind.size() + 1));
    const size_t colon = place.rfind(':');
    const char* end = place.data() + place.size();
    const bool has_line = colon != std::string_view::npos &&
                          std::from_chars(place.data() + colon + 1, end, rule.line).ptr == end;
    if (!has_line) rule.line = 0;
    rule.file = has_line ? place.substr(0, colon) : place;
  }
  return rules;
}

bool is_suppressed(const Finding& finding) {
  if (finding.is_fault()) return false;
  const std::string_view kind = name_of(finding.kind);
  const auto applies = [&](const Suppression& rule) {
    const auto is_there = [&](const Location& location) { return matches(rule, location); };
    return rule.kind == kind && (rule.file.empty() || std::ranges::any_of(finding.locations, is_there));
  };
  return std::ranges::any_of(environment().suppressions, applies) ||
         std::ranges::any_of(finding.locations,
                             [&](const Location& location) { return comment_ignores(location, kind); });
}

}  // namespace ascendsim::acl
