#include "acl/json.h"

#include <charconv>
#include <cmath>

#include "machine/names.h"

namespace ascendsim::acl {

std::string json_text(std::string_view value) {
  std::string text(1, '"');
  for (const unsigned char byte : value) {
    if (byte < ' ' || byte == '"' || byte == '\\') {
      text += format("\\u%04x", byte);
    } else {
      text += static_cast<char>(byte);
    }
  }
  return text + '"';
}

std::string json_real(double value) {
  char text[400];
  return {text,
          std::to_chars(text, std::end(text), std::round(value * 1e6) / 1e6, std::chars_format::fixed).ptr};
}

JsonObject& JsonObject::json(const char* key, std::string_view value) {
  members_.append(members_.empty() ? "\"" : ",\"").append(key).append("\":").append(value);
  return *this;
}

std::string finding_json(const Finding& finding, std::string_view kernel) {
  const auto location_json = [](const Location& location) {
    return JsonObject()
        .text("file", location.file)
        .number("line", location.line)
        .text("note", location.note)
        .str();
  };
  return JsonObject()
      .text("kind", name_of(finding.kind))
      .text("severity", finding.severity == Severity::Error ? "error" : "warning")
      .text("message", finding.message)
      .json("locations", json_array(finding.locations, location_json))
      .text("advice", finding.advice)
      .text("kernel", kernel)
      .text("cores", finding.cores)
      .flag("fault", finding.is_fault())
      .str();
}

}  // namespace ascendsim::acl
