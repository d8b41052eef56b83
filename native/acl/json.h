// Writes the little JSON that the runtime needs.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

#include "machine/finding.h"

namespace ascendsim::acl {

// Bytes above ASCII pass unchanged: readers decode them as UTF-8, replacing what is not.
std::string json_text(std::string_view value);
// To six decimals, and without those that are zero.
std::string json_real(double value);

class JsonObject {
 public:
  JsonObject& text(const char* key, std::string_view value) { return json(key, json_text(value)); }
  JsonObject& real(const char* key, double value) { return json(key, json_real(value)); }
  JsonObject& number(const char* key, uint64_t value) { return json(key, std::to_string(value)); }
  JsonObject& flag(const char* key, bool value) { return json(key, value ? "true" : "false"); }
  JsonObject& json(const char* key, std::string_view value);

  std::string str() const { return '{' + members_ + '}'; }

 private:
  std::string members_;
};

template <class Items, class ToJson>
std::string json_array(const Items& items, const ToJson& to_json) {
  std::string array(1, '[');
  for (const auto& item : items) {
    if (array.size() > 1) array += ',';
    array += to_json(item);
  }
  return array + ']';
}

// In the form that ascendsim.runtime.findings reads.
std::string finding_json(const Finding& finding, std::string_view kernel);

}  // namespace ascendsim::acl
