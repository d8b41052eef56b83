// The findings that the user does not want to hear of. A fault is never among them.
#pragma once
#include "machine/finding.h"

namespace ascendsim::acl {

struct Suppression {
  std::string kind;
  std::string file;   // the end of a path; empty for any
  uint32_t line = 0;  // 0 for any
};

// Reads items of the form KIND[:FILE[:LINE]], with commas between them.
std::vector<Suppression> parse_suppressions(std::string_view text, std::string& error);

// By ASCENDSIM_SUPPRESS, or by a comment `ascendsim: ignore[KIND, ...]` on one of its lines.
bool is_suppressed(const Finding& finding);

}  // namespace ascendsim::acl
