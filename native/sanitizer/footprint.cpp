#include "sanitizer/footprint.h"

#include <algorithm>
#include <utility>

namespace ascendsim::sanitizer {
namespace {

int64_t floor_div(int64_t value, int64_t unit) { return value / unit - (value % unit < 0 ? 1 : 0); }

}  // namespace

Footprint::Footprint(const Access& access) : begin_(access.begin()), length_(access.length) {
  for (const Stride& stride : {access.inner, access.middle, access.outer})
    add_axis(stride.count, stride.pitch);
  if (rank_ != 0) fold();
}

void Footprint::add_axis(uint64_t count, uint64_t pitch) {
  if (count <= 1 || pitch == 0) return;
  size_t place = rank_++;
  for (; place > 0 && axes_[place - 1].pitch > pitch; --place) axes_[place] = axes_[place - 1];
  axes_[place] = {count, pitch};
}

// Takes each axis that leaves no gap into the run, or into the axis below it.
void Footprint::fold() {
  size_t kept = 0;
  for (size_t each = 0; each < rank_; ++each) {
    const Axis axis = std::exchange(axes_[each], {});
    if (kept == 0 && axis.pitch <= length_) {
      length_ += (axis.count - 1) * axis.pitch;
    } else if (kept != 0 && axis.pitch == axes_[kept - 1].count * axes_[kept - 1].pitch) {
      axes_[kept - 1].count *= axis.count;
    } else {
      axes_[kept++] = axis;
    }
  }
  rank_ = kept;
}

Footprint Footprint::repeated(uint64_t count, int64_t step) const {
  Footprint all = step < 0 ? moved(step * static_cast<int64_t>(count - 1)) : *this;
  all.add_axis(count, std::abs(step));
  if (all.rank_ != rank_) all.fold();
  return all;
}

uint64_t Footprint::bytes() const {
  uint64_t total = length_;
  for (size_t axis = 0; axis < rank_; ++axis) total *= axes_[axis].count;
  return total;
}

uint64_t Footprint::hash() const {
  uint64_t value = mix(mix(0, begin_), length_);
  for (size_t axis = 0; axis < rank_; ++axis) value = mix(mix(value, axes_[axis].count), axes_[axis].pitch);
  return value;
}

std::optional<Span> Footprint::overlap(const Footprint& other) const {
  return overlap({*this, rank_, begin_}, {other, other.rank_, other.begin_});
}

// Peels off the widest stride. Where both have the same one, only the difference of their indices matters,
// so two tiles of one matrix take a few steps however many rows they have.
std::optional<Span> Footprint::overlap(const Part& a, const Part& b) {
  const Span of_a{a.begin, a.begin + a.whole.extent(a.rank)};
  const Span of_b{b.begin, b.begin + b.whole.extent(b.rank)};
  if (!of_a.meets(of_b)) return std::nullopt;
  if (a.rank == 0 && b.rank == 0) return Span{std::max(a.begin, b.begin), std::min(of_a.end, of_b.end)};
  const Axis outer = a.rank != 0 ? a.whole.axes_[a.rank - 1] : Axis{};
  const Axis other = b.rank != 0 ? b.whole.axes_[b.rank - 1] : Axis{};
  if (outer.pitch < other.pitch) return overlap(b, a);

  const bool in_step = outer.pitch == other.pitch;
  const size_t b_rank = in_step ? b.rank - 1 : b.rank;
  const auto pitch = static_cast<int64_t>(outer.pitch);
  const auto gap = static_cast<int64_t>(b.begin - a.begin);
  const int64_t first = std::max<int64_t>(floor_div(gap - a.whole.extent(a.rank - 1), pitch) + 1,
                                          in_step ? 1 - other.count : 0);
  const int64_t last = std::min<int64_t>(floor_div(gap + b.whole.extent(b_rank) - 1, pitch), outer.count - 1);
  for (int64_t index = first; index <= last; ++index) {
    const auto found = overlap({a.whole, a.rank - 1, a.begin + std::max<int64_t>(index, 0) * pitch},
                               {b.whole, b_rank, b.begin + std::max<int64_t>(-index, 0) * pitch});
    if (found) return found;
  }
  return std::nullopt;
}

std::optional<Span> global_bounds(const std::vector<Access>& accesses) {
  std::optional<Span> all;
  for (const Access& access : accesses) {
    if (access.operand.space != Space::GM) continue;
    const Span span{access.begin(), access.begin() + access.extent()};
    all = all ? Span{std::min(all->begin, span.begin), std::max(all->end, span.end)} : span;
  }
  return all;
}

}  // namespace ascendsim::sanitizer
