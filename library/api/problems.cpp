// From the C API's descriptions of a transform to the planner's. All of these check what they are given.
#include "library/api/problems.hpp"

#include <algorithm>
#include <array>

namespace whitecap::library {
namespace {

using plan::Axis;
using plan::Kind;

static_assert(WHITECAP_MAX_AXES == plan::max_axes && WHITECAP_MAX_ELEMENTS == plan::max_elements);
static_assert(static_cast<Kind>(WHITECAP_R2R) == Kind::r2r && static_cast<Kind>(WHITECAP_R2C) == Kind::r2c);
static_assert(static_cast<kernels::Scalar>(WHITECAP_BF16) == kernels::Scalar::bf16);
static_assert(static_cast<plan::Symmetry>(WHITECAP_DST4) == plan::Symmetry::dst4);

plan::Problem empty_problem(whitecap_kind kind, whitecap_precision precision) {
  return {.kind = static_cast<Kind>(checked(kind, WHITECAP_R2R, "kind of transform")),
          .precision = scalar_of(precision)};
}

std::vector<Axis> axes_of(std::span<const whitecap_axis> given) {
  std::vector<Axis> axes;
  for (const whitecap_axis& axis : given) axes.push_back({axis.length, axis.input_stride, axis.output_stride});
  return axes;
}

/// An overflow becomes a stride that validation refuses, after it has had its say about the lengths.
std::int64_t saturated_product(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

/// Sets one side's strides, given how many elements its rows hold and how many a dense row takes up.
void lay_out(plan::Problem& problem, std::int64_t Axis::*side, const Embedding& embedding, std::int64_t row,
             std::int64_t dense_row, const char* name) {
  const bool dense = embedding.lengths == nullptr;
  std::int64_t stride = dense ? 1 : embedding.stride;
  for (std::size_t index = problem.axes.size(); index-- > 0;) {
    Axis& axis = problem.axes[index];
    const bool last = index + 1 == problem.axes.size();
    const std::int64_t held = last ? row : axis.length;
    const std::int64_t extent = dense ? (last ? dense_row : held) : embedding.lengths[index];
    // The outermost extent sets no stride, and cuFFT ignores it.
    if (!dense && index > 0 && extent < held) {
      throw std::invalid_argument(std::string(name) + "[" + std::to_string(index) + "] is " + std::to_string(extent) +
                                  ", but that axis holds " + std::to_string(held) + " elements");
    }
    axis.*side = stride;
    stride = saturated_product(stride, extent);
  }
  problem.batch[0].*side = dense ? stride : embedding.distance;
}

}  // namespace

plan::Problem unchecked_problem_of(const whitecap_problem* problem) {
  const whitecap_problem& given = required(problem, "the problem");
  plan::Problem result = empty_problem(given.kind, given.precision);
  result.axes = axes_of(items(given.axes, given.rank, "the rank", "axes"));
  result.batch = axes_of(items(given.batch_axes, given.batch_rank, "the batch rank", "batch_axes"));
  if (result.kind == Kind::r2r) {
    const auto kinds = items(given.r2r_kinds, given.rank, "the rank", "r2r_kinds");
    for (std::size_t index = 0; index < kinds.size(); ++index) {
      result.axes[index].symmetry = static_cast<plan::Symmetry>(checked(kinds[index], WHITECAP_DST4, "R2R kind"));
    }
  }
  check_flags(given.flags, WHITECAP_OVERWRITE_INPUT | WHITECAP_PLANAR_INPUT | WHITECAP_PLANAR_OUTPUT | WHITECAP_TUNE,
              "plan flag");
  result.overwrite_input = (given.flags & WHITECAP_OVERWRITE_INPUT) != 0;
  result.planar_input = (given.flags & WHITECAP_PLANAR_INPUT) != 0;
  result.planar_output = (given.flags & WHITECAP_PLANAR_OUTPUT) != 0;
  return result;
}

plan::Problem problem_of(const whitecap_problem* problem) {
  plan::Problem result = unchecked_problem_of(problem);
  plan::validate(result);
  return result;
}

plan::Problem problem_of(Shaped arrays, bool in_place) {
  auto& [kind, shape, input_strides, output_strides, axes] = arrays;
  plan::Problem problem = empty_problem(kind, WHITECAP_F32);
  const auto rank = static_cast<int>(shape.size());
  if (axes.empty()) throw std::invalid_argument("rank 0: a transform needs at least one axis");
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
    const std::string name = "axis " + std::to_string(*axis);
    if (*axis < -rank || *axis >= rank) throw std::invalid_argument(name + " is not among " + std::to_string(rank));
    *axis = (*axis + rank) % rank;
    if (std::find(axes.begin(), axis, *axis) != axis) throw std::invalid_argument(name + " is repeated");
  }
  std::array sides{shape, shape};  // The input's and the output's.
  if (is_halved(problem.kind)) {
    const std::int64_t half = shape[axes.back()] / 2 + 1;
    sides[kind == WHITECAP_R2C][axes.back()] = half;
    if (in_place) sides[kind == WHITECAP_C2R][axes.back()] = saturated_product(2, half);
  }
  set_axes(problem, shape, strides_or_dense(sides[0], input_strides), strides_or_dense(sides[1], output_strides), axes);
  return problem;
}

plan::Problem problem_of(const RowMajor& layout, bool in_place) {
  plan::Problem problem = empty_problem(layout.kind, layout.precision);
  if (problem.kind == Kind::r2r) {
    throw std::invalid_argument("an R2R transform needs its r2r_kinds: use whitecap_plan_create");
  }
  for (const std::int64_t length : items(layout.lengths, layout.rank, "the rank", "n"))
    problem.axes.push_back({length});
  problem.batch = {{layout.batch}};

  const std::int64_t n = problem.axes.empty() ? 1 : problem.axes.back().length;
  const std::int64_t half = n / 2 + 1;
  const auto lay_out_side = [&](std::int64_t Axis::*side, const Embedding& embedding, Kind real_when,
                                const char* name) {
    const bool real = problem.kind == real_when;
    const std::int64_t row = real || problem.kind == Kind::c2c ? n : half;
    lay_out(problem, side, embedding, row, real && in_place ? saturated_product(2, half) : row, name);
  };
  lay_out_side(&Axis::input_stride, layout.input, Kind::r2c, "input_embed");
  lay_out_side(&Axis::output_stride, layout.output, Kind::c2r, "output_embed");
  plan::validate(problem);
  return problem;
}

}  // namespace whitecap::library
