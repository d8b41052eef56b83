// Every finding goes both to the console and into the run's records.
#pragma once
#include "acl/console.h"
#include "acl/environment.h"
#include "acl/records.h"

namespace ascendsim::acl {

inline void report(const Finding& finding, std::string_view kernel) {
  record_finding(finding, kernel);
  if (environment().prints_findings) print_finding(finding, kernel);
}

// An error of the host program, which has no line of a kernel to point at.
inline void report_error(Kind kind, const std::string& message, std::string_view kernel = {}) {
  report({kind, Severity::Error, message}, kernel);
}

}  // namespace ascendsim::acl
