// Refuses senseless problems, and those past the limits, with a sentence that names the axis and the value.
#include <algorithm>
#include <stdexcept>

#include "plan/problem/problem.hpp"

namespace whitecap::plan {
namespace {

std::string axis_name(const Problem& problem, std::size_t i) {
  const std::size_t rank = problem.axes.size();
  return i < rank ? "axis " + std::to_string(i) : "batch axis " + std::to_string(i - rank);
}

std::string side_name(Side side) { return side == Side::input ? "input" : "output"; }

void require_range(const Problem& problem, std::size_t axis, const std::string& what, std::int64_t value,
                   std::int64_t least, std::int64_t most) {
  if (value >= least && value <= most) return;
  throw std::invalid_argument(axis_name(problem, axis) + ": " + what + " " + std::to_string(value) +
                              " is not between " + std::to_string(least) + " and " + std::to_string(most));
}

void validate_lengths(const Problem& problem) {
  const std::vector<Axis> axes = all_axes(problem);
  if (problem.axes.empty()) throw std::invalid_argument("rank 0: a transform needs at least one axis");
  if (axes.size() > max_axes) {
    throw std::length_error(std::to_string(axes.size()) + " axes: the limit is " + std::to_string(max_axes));
  }
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const bool transformed = i < problem.axes.size();
    const bool dct1 = transformed && problem.kind == Kind::r2r && axes[i].symmetry == Symmetry::dct1;
    const int least = dct1 ? 2 : transformed ? 1 : 0;
    if (axes[i].length < least) {
      throw std::invalid_argument(axis_name(problem, i) + ": length " + std::to_string(axes[i].length) +
                                  " is less than " + std::to_string(least) + (dct1 ? ", which a DCT-I needs" : ""));
    }
  }
  std::int64_t elements = 1;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].length > max_elements / elements) {
      throw std::length_error(axis_name(problem, i) + ": length " + std::to_string(axes[i].length) +
                              " takes the problem past the limit of 2^40 elements");
    }
    elements *= std::max<std::int64_t>(axes[i].length, 1);
  }
}

void validate_strides(const Problem& problem, Side side) {
  const auto name = [&](std::size_t i) { return axis_name(problem, i); };
  check_strides(extents(problem, side), side == Side::output, name, side_name(side) + " stride");
}

void validate_fusion(const Problem& problem) {
  const std::size_t axes = problem.axes.size() + problem.batch.size();
  if ((problem.load_hook || problem.store_hook) && axes > kernels::hook_indices) {
    throw std::length_error(std::to_string(axes) + " axes: the limit with a hook is " +
                            std::to_string(kernels::hook_indices));
  }
  for (std::size_t i = 0; i < problem.axes.size(); ++i) {
    const Axis& axis = problem.axes[i];
    const auto full = [&](Kind halving) {
      return problem.kind == halving && i + 1 == problem.axes.size() ? axis.length / 2 + 1 : axis.length;
    };
    require_range(problem, i, "input length", axis.input_length.value_or(1), 1, full(Kind::c2r));
    require_range(problem, i, "output length", axis.output_length.value_or(1), 1, full(Kind::r2c));
  }
}

}  // namespace

void validate(const Problem& problem) {
  validate_lengths(problem);
  validate_fusion(problem);
  for (const Side side : {Side::input, Side::output}) {
    if (const kernels::Access access = format(problem, side); access.real && access.planar) {
      throw std::invalid_argument("the " + side_name(side) + " of this transform is real, so it cannot be planar");
    }
    validate_strides(problem, side);
  }
}

}  // namespace whitecap::plan
