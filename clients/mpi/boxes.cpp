#include "clients/mpi/boxes.hpp"

#include <algorithm>

namespace whitecap::mpi {

Box intersection(const Box& a, const Box& b) {
  Box common;
  for (int axis = 0; axis < 3; ++axis) {
    common.start[axis] = std::max(a.start[axis], b.start[axis]);
    common.length[axis] = std::min(a.start[axis] + a.length[axis], b.start[axis] + b.length[axis]) - common.start[axis];
    if (common.length[axis] <= 0) return {};
  }
  return common;
}

std::pair<Box, Box> cut(const Box& box, int axis, std::int64_t length) {
  Box first = box;
  Box rest = box;
  first.length[axis] = length;
  rest.start[axis] += length;
  rest.length[axis] -= length;
  return {first, rest};
}

Index strides(const Box& box, const Order& order) {
  Index all{};
  std::int64_t stride = 1;
  for (int i = 2; i >= 0; --i) all[order[i]] = std::exchange(stride, stride * box.length[order[i]]);
  return all;
}

std::string to_string(const Box& box, int rank) {
  std::string text;
  for (int axis = 0; axis < rank; ++axis) {
    text.append(axis == 0 ? "[" : " x [").append(std::to_string(box.start[axis])).append(", ");
    text.append(std::to_string(box.start[axis] + box.length[axis])).append(")");
  }
  return text;
}

Axes whole_axes(const Partition& partition, const Index& shape) {
  Axes whole;
  for (int axis = 0; axis < 3; ++axis) {
    whole[axis] =
        std::ranges::all_of(partition, [&](const Box& box) { return box.empty() || box.length[axis] == shape[axis]; });
  }
  return whole;
}

std::int64_t largest(const Partition& partition) { return std::ranges::max(partition, {}, &Box::volume).volume(); }

Box box_in(const Grid& grid, const Index& shape, int rank) {
  Box box{.length = shape};
  const auto take_share = [&](int axis, std::int64_t part, int parts) {
    const std::int64_t spare = shape[axis] % parts;
    box.start[axis] = part * (shape[axis] / parts) + std::min(part, spare);
    box.length[axis] = shape[axis] / parts + (part < spare ? 1 : 0);
  };
  take_share(grid.row_axis, rank / grid.columns, grid.rows);
  take_share(grid.column_axis, rank % grid.columns, grid.columns);
  return box.empty() ? Box{} : box;
}

int squarest_rows(int ranks) {
  int rows = 1;
  while (rows < ranks / rows || ranks % rows != 0) ++rows;
  return rows;
}

}  // namespace whitecap::mpi
