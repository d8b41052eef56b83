// Sets of bytes: a run, repeated along strides.
#pragma once
#include <array>
#include <optional>

#include "machine/declaration.h"

namespace ascendsim::sanitizer {

struct Span {
  uint64_t begin;
  uint64_t end;

  uint64_t bytes() const { return end - begin; }
  bool holds(uint64_t address) const { return address - begin < end - begin; }
  bool meets(const Span& other) const { return begin < other.end && other.begin < end; }
};

// Equal sets that are described in the usual ways have equal footprints.
class Footprint {
 public:
  Footprint() = default;
  Footprint(uint64_t begin, uint64_t length) : begin_(begin), length_(length) {}
  explicit Footprint(const Access& access);

  // `count` copies, of which this is the first.
  Footprint repeated(uint64_t count, int64_t step) const;
  Footprint moved(int64_t bytes) const {
    Footprint copy = *this;
    copy.begin_ += bytes;
    return copy;
  }

  uint64_t begin() const { return begin_; }
  Span bounds() const { return {begin_, begin_ + extent(rank_)}; }
  bool is_run() const { return rank_ == 0; }
  uint64_t bytes() const;
  bool has_shape_of(const Footprint& other) const {
    return length_ == other.length_ && rank_ == other.rank_ && (rank_ == 0 || axes_ == other.axes_);
  }
  bool operator==(const Footprint& other) const { return begin_ == other.begin_ && has_shape_of(other); }
  uint64_t hash() const;

  // A run of bytes that both have, if there is one.
  std::optional<Span> overlap(const Footprint& other) const;

  // Calls `test(run)` for each run until it says no, and returns whether it never did.
  bool all_runs(auto&& test) const {
    if (rank_ == 0) return test(Span{begin_, begin_ + length_});
    std::array<uint64_t, kMaxRank> index{};
    for (uint64_t start = begin_;;) {
      for (uint64_t i = 0, at = start; i < axes_[0].count; ++i, at += axes_[0].pitch) {
        if (!test(Span{at, at + length_})) return false;
      }
      size_t axis = 1;
      for (; axis < rank_ && ++index[axis] == axes_[axis].count; index[axis++] = 0)
        start -= (axes_[axis].count - 1) * axes_[axis].pitch;
      if (axis == rank_) return true;
      start += axes_[axis].pitch;
    }
  }

  void each_run(auto&& visit) const {
    all_runs([&](Span run) {
      visit(run);
      return true;
    });
  }

 private:
  static constexpr size_t kMaxRank = 4;  // an access has three strides, and a series of them one more
  struct Axis {
    uint64_t count = 0;
    uint64_t pitch = 0;
    bool operator==(const Axis&) const = default;
  };
  // The first `rank` axes of a footprint, placed at `begin`.
  struct Part {
    const Footprint& whole;
    size_t rank;
    uint64_t begin;
  };

  uint64_t extent(size_t rank) const {
    uint64_t bytes = length_;
    for (size_t axis = 0; axis < rank; ++axis) bytes += (axes_[axis].count - 1) * axes_[axis].pitch;
    return bytes;
  }
  void add_axis(uint64_t count, uint64_t pitch);
  void fold();
  static std::optional<Span> overlap(const Part& a, const Part& b);

  uint64_t begin_ = 0;
  uint64_t length_ = 0;
  size_t rank_ = 0;
  std::array<Axis, kMaxRank> axes_{};  // by rising pitch
};

// The bytes from the first to the last that these touch in GM.
std::optional<Span> global_bounds(const std::vector<Access>& accesses);

constexpr uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash * 0xd6e8feb86659fd93 ^ value) * 0x9e3779b97f4a7c15;  // two small numbers must not cancel
  return hash ^ hash >> 32;
}

}  // namespace ascendsim::sanitizer
