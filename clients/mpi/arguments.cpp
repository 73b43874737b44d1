#include "clients/mpi/arguments.hpp"

#include <algorithm>
#include <charconv>

namespace whitecap::mpi {
namespace {

/// Each rank compares its own box with the others, so that the work grows only as the number of ranks.
Side gather_side(const Communicator& communicator, const whitecap_mpi_layout& layout, int rank, const Index& shape,
                 const std::string& name) {
  Box mine;
  Side side;
  communicator.together([&] {
    mine = checked_box(layout.box, rank, shape, name);
    side.order = checked_order(layout.order, rank, name);
  });
  const Index order{side.order[0], side.order[1], side.order[2]};
  communicator.require_same("the " + name + "'s order", in_words(std::span(order).first(rank)));
  side.partition = communicator.gather(mine);

  communicator.together([&] {
    for (int other = 0; other < communicator.size(); ++other) {
      const Box common = intersection(mine, side.partition[other]);
      if (other == communicator.rank() || common.empty()) continue;
      refuse("the " + name + " box overlaps rank " + std::to_string(other) + "'s in " + to_string(common, rank));
    }
  });
  std::int64_t covered = 0;
  for (const Box& box : side.partition) covered += box.volume();
  if (const Box whole{.length = shape}; covered < whole.volume()) {
    refuse("the " + name + " boxes leave a hole: they hold " + std::to_string(covered) + " of the " +
           std::to_string(whole.volume()) + " elements of " + to_string(whole, rank));
  }
  return side;
}

}  // namespace

Index checked_shape(int rank, const std::int64_t* shape) {
  if (rank != 2 && rank != 3) refuse("a distributed array has 2 or 3 axes, not " + std::to_string(rank));
  required(shape, "the shape");
  Index lengths{1, 1, 1};
  std::int64_t room = WHITECAP_MAX_ELEMENTS;
  for (int axis = 0; axis < rank; ++axis) {
    const std::string subject = "axis " + std::to_string(axis) + ": length " + std::to_string(shape[axis]);
    if (shape[axis] < 1) refuse(subject + " is less than 1");
    if (shape[axis] > room) {
      throw Error(WHITECAP_LIMIT_EXCEEDED, subject + " takes the array past the limit of 2^40 elements");
    }
    room /= lengths[axis] = shape[axis];
  }
  return lengths;
}

Box checked_box(const whitecap_mpi_box& box, int rank, const Index& shape, const std::string& side) {
  if (std::count(box.length, box.length + rank, 0) > 0) return {};
  Box result{.length = {1, 1, 1}};
  for (int axis = 0; axis < rank; ++axis) {
    const std::int64_t start = result.start[axis] = box.start[axis];
    const std::int64_t length = result.length[axis] = box.length[axis];
    if (start < 0 || length < 0 || length > shape[axis] - start) {
      refuse("axis " + std::to_string(axis) + ": the " + side + " box, of length " + std::to_string(length) + " from " +
             std::to_string(start) + ", is not inside the array's length of " + std::to_string(shape[axis]));
    }
  }
  return result;
}

Order checked_order(const int* order, int rank, const std::string& side) {
  Order result = row_major;
  if (std::count(order, order + rank, 0) == rank) return result;
  std::copy_n(order, rank, result.begin());
  if (!std::ranges::is_permutation(result, row_major)) {
    refuse("the " + side + "'s order (" + in_words(std::vector<std::int64_t>(order, order + rank)) +
           ") does not name each axis once");
  }
  return result;
}

std::string in_words(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string in_words(std::span<const std::int64_t> values) {
  std::string text;
  for (const std::int64_t value : values) text.append(text.empty() ? "" : ", ").append(std::to_string(value));
  return text;
}

GlobalProblem gather_problem(const Communicator& communicator, const whitecap_mpi_problem* problem, bool has_input) {
  GlobalProblem global{};
  communicator.together([&] {
    required(problem, "the problem");
    global.kind = checked(problem->kind, WHITECAP_C2R, "a distributed transform is C2C, R2C or C2R: kind");
    global.precision = checked(problem->precision, WHITECAP_F64, "a distributed transform is F32 or F64: precision");
    global.shape = checked_shape(problem->rank, problem->shape);
    global.rank = problem->rank;
    global.in_place = problem->in_place != 0;
    checked(problem->transport, WHITECAP_MPI_HOST_MEMORY, "transport");
  });
  communicator.require_same("the transform", std::string(std::array{"C2C", "R2C", "C2R"}[global.kind]) +
                                                 (global.precision == WHITECAP_F32 ? " f32" : " f64") +
                                                 (global.in_place ? " in place" : "") + " of shape " +
                                                 in_words(std::span(global.shape).first(global.rank)));

  const bool inverse = global.kind == WHITECAP_C2R;
  const Index spectrum = spectrum_shape(global);
  if (has_input) {
    global.input = gather_side(communicator, problem->input, global.rank, inverse ? spectrum : global.shape, "input");
  }
  global.output = gather_side(communicator, problem->output, global.rank, inverse ? global.shape : spectrum, "output");
  return global;
}

}  // namespace whitecap::mpi
