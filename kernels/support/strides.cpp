#include "kernels/support/strides.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

namespace whitecap::kernels {
namespace {

constexpr std::int64_t max_span = std::int64_t{1} << 56;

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
      if (left == 0 || --steps_left_ < 0) return true;
      if (axis > 0 && search(axis - 1, left, 1 - axes_[axis - 1].length)) return true;
    }
    return false;
  }

  const std::vector<Extent>& axes_;
  std::vector<std::int64_t> reach_;  ///< How far the axes below each one go together.
  std::int64_t steps_left_ = 10'000'000;
};

}  // namespace

std::vector<Extent> extents_of(const std::vector<std::int64_t>& shape, const std::vector<std::int64_t>& strides) {
  std::vector<Extent> axes(shape.size());
  for (std::size_t axis = 0; axis < shape.size(); ++axis) axes[axis] = {shape[axis], strides[axis]};
  return axes;
}

std::vector<std::int64_t> dense_strides(const std::vector<std::int64_t>& shape, const std::vector<int>& order) {
  std::vector<std::int64_t> strides(shape.size());
  std::int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    strides[*axis] = stride;
    // An overflow becomes a stride that check_strides refuses.
    if (__builtin_mul_overflow(stride, shape[*axis], &stride)) stride = INT64_MAX;
  }
  return strides;
}

std::vector<std::int64_t> row_major_strides(const std::vector<std::int64_t>& shape) {
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  return dense_strides(shape, order);
}

std::vector<Extent> merged(std::vector<Extent> axes) {
  std::erase_if(axes, [](const Extent& axis) { return axis.length == 1; });
  std::sort(axes.begin(), axes.end(), finer);
  std::vector<Extent> fewer;
  for (const Extent& axis : axes) {
    if (!fewer.empty() && fewer.back().length * fewer.back().stride == axis.stride) {
      fewer.back().length *= axis.length;
    } else {
      fewer.push_back(axis);
    }
  }
  return fewer;
}

Span span_of(const std::vector<Extent>& axes, std::int64_t element_bytes) {
  Span span{0, element_bytes};
  for (const auto& [length, stride] : axes)
    (stride < 0 ? span.begin : span.end) += (length - 1) * stride * element_bytes;
  return span;
}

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

void check_strides(const std::vector<Extent>& axes, bool written, const std::function<std::string(std::size_t)>& name,
                   const std::string& noun) {
  const auto stride = [&](std::size_t i) { return name(i) + ": " + noun + " " + std::to_string(axes[i].stride); };
  std::int64_t room = max_span;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].length <= 1) continue;
    const std::int64_t most = room / (axes[i].length - 1);
    if (axes[i].stride > most || axes[i].stride < -most)
      throw std::length_error(stride(i) + " spreads the array over more than 2^56 elements");
    room -= (axes[i].length - 1) * std::abs(axes[i].stride);
  }
  if (!written || std::ranges::count(axes, 0, &Extent::length) > 0) return;
  if (const auto overlap = find_overlap(axes)) {
    const auto [culprit, other] = *overlap;
    throw std::invalid_argument(stride(culprit) + " makes elements overlap (" + name(other) + " has length " +
                                std::to_string(axes[other].length) + " and stride " +
                                std::to_string(axes[other].stride) + ")");
  }
}

bool pieces_are_apart(const Footprint& read, const Footprint& written, std::vector<Extent> pieces) {
  if (read.element_bytes == written.element_bytes && merged(read.axes) == merged(written.axes)) return true;
  // Axes that both sides have shift the rest as the pieces do. The rest of both must fit between those shifts.
  Footprint only_read{.element_bytes = read.element_bytes};
  Footprint only_written = written;
  for (const Extent& axis : read.axes) {
    const auto twin = std::find(only_written.axes.begin(), only_written.axes.end(), axis);
    (twin == only_written.axes.end() ? only_read.axes : pieces).push_back(axis);
    if (twin != only_written.axes.end()) only_written.axes.erase(twin);
  }
  const Span from = span_of(only_read.axes, 1);
  const Span to = span_of(only_written.axes, 1);
  const std::int64_t end = std::max(from.end + read.element_bytes, to.end + written.element_bytes) - 1;
  pieces.push_back({end - std::min(from.begin, to.begin), 1});
  return !find_overlap(pieces);
}

}  // namespace whitecap::kernels
