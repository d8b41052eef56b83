#include "machine/names.h"

#include <algorithm>
#include <cstdarg>
#include <cstdio>

namespace ascendsim {

std::string format_list(const char* pattern, va_list values) {
  va_list measured;
  va_copy(measured, values);
  std::string text(vsnprintf(nullptr, 0, pattern, measured), '\0');
  va_end(measured);
  vsnprintf(text.data(), text.size() + 1, pattern, values);
  return text;
}

std::string format(const char* pattern, ...) {
  va_list values;
  va_start(values, pattern);
  std::string text = format_list(pattern, values);
  va_end(values);
  return text;
}

std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(list.size(), item.size() + 1));
    item.remove_prefix(std::min(item.size(), item.find_first_not_of(' ')));
    if (!item.empty()) items.push_back(item.substr(0, item.find_last_not_of(' ') + 1));
  }
  return items;
}

}  // namespace ascendsim
