// Boxes of an array, how they lie in memory, and even ways to cut an array into them.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace whitecap::mpi {

/// A 2D array has a last axis of length 1 that is never transformed.
using Index = std::array<std::int64_t, 3>;
using Axes = std::bitset<3>;
/// The axes in memory, slowest first.
using Order = std::array<int, 3>;

constexpr Order row_major{0, 1, 2};

struct Box {
  Index start{};
  Index length{};

  [[nodiscard]] std::int64_t volume() const { return length[0] * length[1] * length[2]; }
  [[nodiscard]] bool empty() const { return volume() == 0; }
  bool operator==(const Box&) const = default;
};

/// Box{} if they share nothing.
Box intersection(const Box& a, const Box& b);

/// The first `length` planes along an axis, and the rest.
std::pair<Box, Box> cut(const Box& box, int axis, std::int64_t length);

/// The strides of a dense box, in elements.
Index strides(const Box& box, const Order& order);

/// Such as "[0, 4) x [2, 8)".
std::string to_string(const Box& box, int rank);

/// A box for each rank. The empty ones equal Box{}.
using Partition = std::vector<Box>;

/// The axes that no box cuts.
Axes whole_axes(const Partition& partition, const Index& shape);

/// The largest box's volume.
std::int64_t largest(const Partition& partition);

/// A grid of ranks laid over two axes, in row-major order. Slabs have one column.
struct Grid {
  int row_axis;
  int rows;
  int column_axis;
  int columns;
};

/// Lengths along an axis differ by at most 1 between ranks.
Box box_in(const Grid& grid, const Index& shape, int rank);

/// The rows of the squarest grid of so many ranks, which are no fewer than its columns.
int squarest_rows(int ranks);

}  // namespace whitecap::mpi
