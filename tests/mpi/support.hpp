// What the distributed tests share: this rank's place, ways to cut an array, and the boxes' elements.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "whitecap/mpi.h"
#include "whitecap/whitecap.hpp"

namespace whitecap::test {

using Shape = std::vector<std::int64_t>;
using PlanHandle = std::unique_ptr<whitecap_mpi_plan, whitecap_status (*)(whitecap_mpi_plan*)>;

inline int me() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline int ranks() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

inline double over_ranks(MPI_Op operation, double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, MPI_COMM_WORLD);
  return value;
}

inline const Context& context() {
  static const Context shared;
  return shared;
}

/// Failures are collective, so every rank leaves the test together.
inline void require(whitecap_status status) {
  if (status != WHITECAP_SUCCESS) throw Error(status, whitecap_mpi_last_error());
}

inline PlanHandle make_plan(const whitecap_mpi_problem& problem, const Context& on = context()) {
  whitecap_mpi_plan* plan = nullptr;
  require(whitecap_mpi_plan_create(on.get(), MPI_COMM_WORLD, &problem, &plan));
  return {plan, whitecap_mpi_plan_destroy};
}

/// The first four are whitecap_mpi_split's.
enum class Cut { slabs, pencils, transposed_slabs, transposed_pencils, last_rank_only, ragged };

/// Halves the array again and again at random places, which may be its ends, and shuffles the axes in memory.
inline whitecap_mpi_layout ragged_layout(const Shape& shape, std::mt19937& random) {
  std::vector<whitecap_mpi_box> boxes(1);
  std::ranges::copy(shape, boxes[0].length);
  while (std::ssize(boxes) < ranks()) {
    whitecap_mpi_box& first = boxes[random() % boxes.size()];
    whitecap_mpi_box rest = first;
    const std::size_t axis = random() % shape.size();
    first.length[axis] = static_cast<std::int64_t>(random()) % (first.length[axis] + 1);
    rest.start[axis] += first.length[axis];
    rest.length[axis] -= first.length[axis];
    boxes.push_back(rest);
  }
  std::ranges::shuffle(boxes, random);
  whitecap_mpi_layout layout{boxes[me()]};
  std::iota(layout.order, layout.order + shape.size(), 0);
  std::shuffle(layout.order, layout.order + shape.size(), random);
  return layout;
}

inline whitecap_mpi_layout layout_of(const Shape& shape, Cut cut, unsigned seed = 0) {
  std::mt19937 random(seed);
  if (cut == Cut::ragged) return ragged_layout(shape, random);
  whitecap_mpi_layout layout{};
  if (cut != Cut::last_rank_only) {
    require(whitecap_mpi_propose(MPI_COMM_WORLD, static_cast<int>(shape.size()), shape.data(),
                                 static_cast<whitecap_mpi_split>(cut), &layout.box));
  } else if (me() == ranks() - 1) {
    std::ranges::copy(shape, layout.box.length);
  }
  return layout;
}

inline std::size_t volume(const whitecap_mpi_box& box, std::size_t rank) {
  return std::accumulate(box.length, box.length + rank, std::size_t{1}, std::multiplies());
}

/// The elements of a whole row-major array that a layout holds, in its order.
template <typename T>
std::vector<T> part_of(const std::vector<T>& whole, const Shape& shape, const whitecap_mpi_layout& layout) {
  const int rank = static_cast<int>(shape.size());
  const bool row_major = layout.order[0] == layout.order[1];
  std::vector<T> part(volume(layout.box, rank));
  for (std::size_t i = 0; i < part.size(); ++i) {
    std::int64_t position[3]{};
    auto rest = static_cast<std::int64_t>(i);
    for (int level = rank - 1; level >= 0; --level) {
      const int axis = row_major ? level : layout.order[level];
      position[axis] = layout.box.start[axis] + rest % layout.box.length[axis];
      rest /= layout.box.length[axis];
    }
    std::int64_t index = 0;
    for (int axis = 0; axis < rank; ++axis) index = index * shape[axis] + position[axis];
    part[i] = whole[index];
  }
  return part;
}

struct Case {
  whitecap_kind kind;
  whitecap_precision precision;
  Shape shape;
  Cut input;
  Cut output;
  bool in_place = false;
  whitecap_mpi_transport transport = WHITECAP_MPI_AUTOMATIC;
  unsigned seed = 0;

  [[nodiscard]] Shape shape_of(bool halved) const {
    Shape result = shape;
    if (halved) result.back() = result.back() / 2 + 1;
    return result;
  }
  [[nodiscard]] Shape input_shape() const { return shape_of(kind == WHITECAP_C2R); }
  [[nodiscard]] Shape output_shape() const { return shape_of(kind == WHITECAP_R2C); }

  [[nodiscard]] whitecap_mpi_problem problem() const {
    whitecap_mpi_problem result{.kind = kind,
                                .precision = precision,
                                .rank = static_cast<int>(shape.size()),
                                .input = layout_of(input_shape(), input, 2 * seed),
                                .output = layout_of(output_shape(), output, 2 * seed + 1),
                                .in_place = in_place,
                                .transport = transport};
    std::ranges::copy(shape, result.shape);
    return result;
  }
};

}  // namespace whitecap::test
