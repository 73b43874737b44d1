#include "plan/problem/overlap.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace whitecap::plan {
namespace {

bool finer(const Extent& a, const Extent& b) { return std::abs(a.stride) < std::abs(b.stride); }

/// Searches for steps along axes that cancel. Layouts that nest, as nearly all do, need no search.
class Cancellation {
 public:
  /// The axes are ascending, with positive strides.
  explicit Cancellation(const std::vector<Extent>& axes) : axes_(axes), reach_{0} {
    for (const Extent& axis : axes) reach_.push_back(reach_.back() + (axis.length - 1) * axis.stride);
  }

  /// Whether some steps along `axis` can be undone along finer ones. A search that runs too long says yes.
  bool cancels(std::size_t axis) { return search(axis, 0, 1); }

 private:
  bool search(std::size_t axis, std::int64_t distance, std::int64_t least_steps) {
    const auto [length, stride] = axes_[axis];
    const std::int64_t first = std::max(least_steps, (-reach_[axis] - distance) / stride);
    const std::int64_t last = std::min(length - 1, (reach_[axis] - distance) / stride);
    for (std::int64_t steps = first; steps <= last; ++steps) {
      const std::int64_t left = distance + steps * stride;
      if (left == 0 || --patience_ < 0) return true;
      if (axis > 0 && search(axis - 1, left, 1 - axes_[axis - 1].length)) return true;
    }
    return false;
  }

  const std::vector<Extent>& axes_;
  std::vector<std::int64_t> reach_;  ///< How far the axes below each one go together.
  std::int64_t patience_ = 10'000'000;
};

/// The same set of addresses with as few axes as possible, ascending.
std::vector<Extent> simplified(std::vector<Extent> axes) {
  std::sort(axes.begin(), axes.end(), finer);
  std::vector<Extent> merged;
  for (const Extent& axis : axes) {
    if (axis.length == 1) continue;
    if (!merged.empty() && merged.back().length * merged.back().stride == axis.stride) {
      merged.back().length *= axis.length;
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

}  // namespace

std::optional<std::pair<std::size_t, std::size_t>> find_overlap(const std::vector<Extent>& axes) {
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase_if(order, [&](std::size_t i) { return axes[i].length <= 1; });
  std::stable_sort(order.begin(), order.end(), [&](std::size_t i, std::size_t j) { return finer(axes[i], axes[j]); });
  if (!order.empty() && axes[order[0]].stride == 0) return std::pair{order[0], order[0]};
  std::vector<Extent> ascending(order.size());
  for (std::size_t i = 0; i < order.size(); ++i)
    ascending[i] = {axes[order[i]].length, std::abs(axes[order[i]].stride)};
  Cancellation cancellation(ascending);
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (cancellation.cancels(i)) return std::pair{order[i], order[i - 1]};
  }
  return std::nullopt;
}

bool pieces_are_apart(const Footprint& read, const Footprint& written, std::vector<Extent> pieces) {
  if (read.element_bytes == written.element_bytes && simplified(read.axes) == simplified(written.axes)) return true;
  // Axes that both sides have shift the rest as the pieces do. The rest of both must fit between those shifts.
  Footprint only_read{.element_bytes = read.element_bytes};
  Footprint only_written = written;
  for (const Extent& axis : read.axes) {
    const auto twin = std::find(only_written.axes.begin(), only_written.axes.end(), axis);
    (twin == only_written.axes.end() ? only_read.axes : pieces).push_back(axis);
    if (twin != only_written.axes.end()) only_written.axes.erase(twin);
  }
  std::int64_t begin = 0;
  std::int64_t end = 0;
  for (const Footprint* side : {&only_read, &only_written}) {
    std::int64_t low = 0;
    std::int64_t high = side->element_bytes;
    for (const auto& [length, stride] : side->axes) (stride < 0 ? low : high) += (length - 1) * stride;
    begin = std::min(begin, low);
    end = std::max(end, high);
  }
  pieces.push_back({end - begin, 1});
  return !find_overlap(pieces);
}

}  // namespace whitecap::plan
