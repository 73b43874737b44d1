#include "plan/problem/problem.hpp"

#include <algorithm>
#include <stdexcept>

namespace whitecap::plan {
namespace {

constexpr std::int64_t max_fast_length = std::int64_t{1} << 56;

bool holds_spectrum(const Problem& problem, Side side) {
  return problem.kind == (side == Side::input ? Kind::c2r : Kind::r2c);
}

bool is_trivial(const Axis& axis) { return axis.length == 1; }

bool chains(const Axis& finer, const Axis& axis) {
  return finer.length * finer.input_stride == axis.input_stride &&
         finer.length * finer.output_stride == axis.output_stride;
}

Span span(const Problem& problem, Side side) {
  if (is_empty(problem)) return {};
  return span_of(extents(problem, side), format(problem, side).element_bytes());
}

}  // namespace

const char* name_of(Kind kind) { return std::array{"c2c", "r2c", "c2r", "r2r"}.at(static_cast<int>(kind)); }

const char* name_of(kernels::Scalar precision) {
  return std::array{"f32", "f64", "f16", "bf16"}.at(static_cast<int>(precision));
}

const char* name_of(Symmetry symmetry) {
  return std::array{"dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"}.at(static_cast<int>(symmetry));
}

std::string name_of(Kind kind, kernels::Scalar precision) {
  return name_of(kind) + (" " + std::string(name_of(precision)));
}

void set_axes(Problem& problem, const std::vector<std::int64_t>& shape, const std::vector<std::int64_t>& input_strides,
              const std::vector<std::int64_t>& output_strides, const std::vector<int>& axes) {
  const auto axis_at = [&](int k) { return Axis{shape[k], input_strides[k], output_strides[k]}; };
  problem.axes.clear();
  problem.batch.clear();
  for (const int k : axes) problem.axes.push_back(axis_at(k));
  for (int k = 0; k < std::ssize(shape); ++k) {
    if (std::ranges::count(axes, k) == 0) problem.batch.push_back(axis_at(k));
  }
}

std::vector<Axis> all_axes(const Problem& problem) {
  std::vector<Axis> axes = problem.axes;
  axes.insert(axes.end(), problem.batch.begin(), problem.batch.end());
  return axes;
}

bool is_empty(const Problem& problem) {
  return std::any_of(problem.batch.begin(), problem.batch.end(), [](const Axis& axis) { return axis.length == 0; });
}

kernels::Access format(const Problem& problem, Side side) {
  const bool real = has_real_signal(problem.kind) && !holds_spectrum(problem, side);
  if (side == Side::input)
    return {.scalar = problem.input_scalar.value_or(problem.precision), .real = real, .planar = problem.planar_input};
  return {.scalar = problem.precision, .real = real || problem.real_output, .planar = problem.planar_output};
}

std::vector<Extent> extents(const Problem& problem, Side side) {
  std::vector<Extent> axes;
  for (const Axis& axis : problem.axes) {
    std::int64_t length = axis.length;
    if (is_halved(problem.kind) && holds_spectrum(problem, side) && &axis == &problem.axes.back())
      length = length / 2 + 1;
    length = (side == Side::input ? axis.input_length : axis.output_length).value_or(length);
    axes.push_back({length, axis.stride(side)});
  }
  for (const Axis& axis : problem.batch) axes.push_back({axis.length, axis.stride(side)});
  return axes;
}

Problem normalised(Problem problem) {
  int number = 0;
  for (std::vector<Axis>* list : {&problem.axes, &problem.batch}) {
    for (Axis& axis : *list) {
      axis.number = number++;
      if (is_trivial(axis)) axis.input_stride = axis.output_stride = 0;
      // Nothing checks the stride of a lone element, and a huge one would overflow the planner's sums.
      for (auto [length, stride] :
           {std::pair{axis.input_length, &axis.input_stride}, {axis.output_length, &axis.output_stride}}) {
        if (length == 1) *stride = std::clamp(*stride, -max_elements, max_elements);
      }
    }
  }
  const auto finer = [&](const Axis& a, const Axis& b) {
    const Side side = problem.kind == Kind::c2r ? Side::input : Side::output;
    return std::abs(a.stride(side)) < std::abs(b.stride(side));
  };
  const bool halved = is_halved(problem.kind);
  std::vector<Axis>& axes = problem.axes;
  if (problem.kind != Kind::r2r) {
    const auto end = axes.end() - (halved || std::all_of(axes.begin(), axes.end(), is_trivial) ? 1 : 0);
    axes.erase(std::remove_if(axes.begin(), end, is_trivial), end);
  }
  std::stable_sort(axes.rbegin() + (halved ? 1 : 0), axes.rend(), finer);

  std::erase_if(problem.batch, is_trivial);
  std::stable_sort(problem.batch.begin(), problem.batch.end(), finer);
  std::vector<Axis> merged;
  for (const Axis& axis : problem.batch) {
    if (!merged.empty() && !problem.load_hook && !problem.store_hook && chains(merged.back(), axis)) {
      merged.back().length *= axis.length;
    } else {
      merged.push_back(axis);
    }
  }
  problem.batch.assign(merged.rbegin(), merged.rend());
  return problem;
}

Span input_span(const Problem& problem) { return span(problem, Side::input); }
Span output_span(const Problem& problem) { return span(problem, Side::output); }

std::int64_t next_fast_length(std::int64_t n) {
  if (n < 1) throw std::invalid_argument("length " + std::to_string(n) + " is less than 1");
  if (n > max_fast_length) throw std::length_error("length " + std::to_string(n) + " is past the limit of 2^56");
  std::int64_t best = 2 * n;
  for (std::int64_t sevens = 1; sevens < best; sevens *= 7) {
    for (std::int64_t fives = sevens; fives < best; fives *= 5) {
      for (std::int64_t odd = fives; odd < best; odd *= 3) {
        std::int64_t length = odd;
        while (length < n) length *= 2;
        best = std::min(best, length);
      }
    }
  }
  return best;
}

}  // namespace whitecap::plan
