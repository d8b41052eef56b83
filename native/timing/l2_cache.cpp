#include "timing/l2_cache.h"

#include <algorithm>
#include <vector>

namespace ascendsim::timing {
namespace {

// They take 128 MiB, and cover 4 GiB of GM.
constexpr size_t kMostPages = 2048;

}  // namespace

void L2Cache::clear(uint64_t capacity_in_lines) {
  if (newest_ > UINT32_MAX / 2) {
    pages_.clear();
    recent_ = {};
    newest_ = 0;
  }
  oldest_ = ++newest_;
  generation(newest_) = {};
  capacity_ = capacity_in_lines;
  generation_lines_ = static_cast<int32_t>(capacity_ / 256);
  held_ = unwritten = 0;
}

void L2Cache::start_generation() {
  while (held_ > capacity_ || newest_ - oldest_ + 1 == generations_.size()) {
    const Generation dropped = generation(oldest_++);
    held_ -= dropped.lines;
    unwritten += dropped.dirty;
  }
  generation(++newest_) = {};
}

L2Cache::Page* L2Cache::page(uint64_t number) {
  if (const auto found = pages_.find(number); found != pages_.end()) return found->second.get();
  if (pages_.size() == kMostPages) forget_pages();
  return (pages_[number] = std::make_unique<Page>()).get();
}

// Forgets the half that was used longest ago. Their lines have nearly always left the cache.
void L2Cache::forget_pages() {
  std::vector<std::pair<uint32_t, uint64_t>> by_age;
  by_age.reserve(pages_.size());
  for (const auto& [number, page] : pages_)
    by_age.emplace_back(std::ranges::max(*page, {}, &Line::generation).generation, number);
  std::ranges::sort(by_age);
  for (size_t i = 0; i < by_age.size() / 2; ++i) pages_.erase(by_age[i].second);
  recent_ = {};
}

}  // namespace ascendsim::timing
