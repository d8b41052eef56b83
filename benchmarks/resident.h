// The peak of this program's resident memory. getrusage would count that of its parent too.
#pragma once
#include <fstream>
#include <string>

inline double peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}
