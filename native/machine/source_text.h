// The user's source, as far as it can still be read.
#pragma once
#include <fstream>
#include <string>

namespace ascendsim {

// A line without its indentation, or nothing if the file cannot be read.
inline std::string source_text(const std::string& path, uint32_t line) {
  std::ifstream file(path);
  std::string text;
  for (uint32_t read = 0; read < line; ++read) {
    if (!std::getline(file, text)) return "";
  }
  text.erase(text.find_last_not_of(" \t\r") + 1);
  return text.erase(0, text.find_first_not_of(" \t"));
}

}  // namespace ascendsim
