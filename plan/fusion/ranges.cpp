#include "plan/fusion/ranges.hpp"

#include <algorithm>

namespace whitecap::plan::fusion {

Range around(std::int64_t first, std::int64_t length, std::int64_t n) {
  if (length >= n) return {0, n};
  first = (first % n + n) % n;
  return first + length <= n ? Range{first, first + length} : Range{first - n, first - n + length, n};
}

Box whole(const std::vector<std::int64_t>& shape) {
  Box box;
  for (const std::int64_t length : shape) box.push_back({0, length});
  return box;
}

std::vector<std::int64_t> lengths_of(const Box& box) {
  std::vector<std::int64_t> lengths;
  for (const Range& range : box) lengths.push_back(range.length());
  return lengths;
}

void widen(Box& box, const Box& other, const std::vector<std::int64_t>* shape) {
  if (box.empty()) box = other;
  for (std::size_t axis = 0; axis < other.size(); ++axis) {
    const auto hull = [&](std::int64_t moved) {
      return Range{std::min(box[axis].begin, other[axis].begin + moved),
                   std::max(box[axis].end, other[axis].end + moved)};
    };
    if (shape == nullptr) {
      box[axis] = hull(0);
      continue;
    }
    const std::int64_t n = (*shape)[axis];
    const Range shortest =
        std::min({hull(0), hull(-n), hull(n)}, [](Range x, Range y) { return x.length() < y.length(); });
    box[axis] = around(shortest.begin, shortest.length(), n);
  }
}

Box common(const Box& a, const Box& b, const std::vector<std::int64_t>& shape) {
  Box box;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t n = shape[axis];
    std::vector<Range> pieces;
    for (const std::int64_t moved : {-n, std::int64_t{0}, n}) {
      const Range piece{std::max(a[axis].begin, b[axis].begin + moved), std::min(a[axis].end, b[axis].end + moved)};
      if (piece.length() > 0) pieces.push_back(around(piece.begin, piece.length(), n));
    }
    box.push_back(pieces.size() == 1 ? pieces[0] : std::ranges::min(a[axis], b[axis], {}, &Range::length));
  }
  return box;
}

}  // namespace whitecap::plan::fusion
