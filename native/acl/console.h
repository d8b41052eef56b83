// What the runtime prints. All of it goes through stdio, so it keeps its order with the program's output.
#pragma once
#include <string>
#include <string_view>

#include "machine/finding.h"

namespace ascendsim::acl {

// A finding in the style of a compiler error. `kernel` is empty for a finding about host code.
std::string describe(const Finding& finding, std::string_view kernel);

// Prints on stderr. What was printed before for the same lines is left out, unless it is a fault.
void print_finding(const Finding& finding, std::string_view kernel);

// Prints a kernel's output on stdout.
void print_output(std::string_view output);

// Prints a line on stderr, unless it was printed before.
void say_once(const std::string& line);

}  // namespace ascendsim::acl
