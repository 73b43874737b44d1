// Ranges of an axis, and boxes of them: the parts of an array that are not zero, or that are read.
#pragma once

#include <cstdint>
#include <vector>

namespace whitecap::plan::fusion {

/// The indices begin ≤ i < end of an axis. A negative one counts from the axis's end, as a frequency does.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  std::int64_t period = 0;  ///< The axis's length if `begin` is negative, else 0.

  [[nodiscard]] std::int64_t length() const { return end - begin; }
  bool operator==(const Range&) const = default;
};

/// The `length` indices from `first` on of an axis of n, going round its end.
Range around(std::int64_t first, std::int64_t length, std::int64_t n);

/// A range of each axis.
using Box = std::vector<Range>;

Box whole(const std::vector<std::int64_t>& shape);

std::vector<std::int64_t> lengths_of(const Box& box);

/// Widens a box to hold another. An empty list holds nothing. Given the shape, ranges may go round the axes' ends.
void widen(Box& box, const Box& other, const std::vector<std::int64_t>* shape = nullptr);

/// A box that holds all that two have in common, and at least one element.
Box common(const Box& a, const Box& b, const std::vector<std::int64_t>& shape);

}  // namespace whitecap::plan::fusion
