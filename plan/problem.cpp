#include "plan/problem.hpp"

#include <algorithm>
#include <stdexcept>

#include "plan/overlap.hpp"

namespace whitecap::plan {
namespace {

constexpr std::int64_t max_span = std::int64_t{1} << 56;

std::string axis_name(const Problem& problem, std::size_t i) {
  const std::size_t rank = problem.axes.size();
  return i < rank ? "axis " + std::to_string(i) : "batch axis " + std::to_string(i - rank);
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
  const std::vector<Extent> axes = extents(problem, side);
  const auto stride = [&](std::size_t i) {
    return axis_name(problem, i) + (side == Side::input ? ": input" : ": output") + " stride " +
           std::to_string(axes[i].stride);
  };
  std::int64_t room = max_span;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].length <= 1) continue;
    const std::int64_t most = room / (axes[i].length - 1);
    if (axes[i].stride > most || axes[i].stride < -most) {
      throw std::length_error(stride(i) + " spreads the array over more than 2^56 elements");
    }
    room -= (axes[i].length - 1) * std::abs(axes[i].stride);
  }
  if (side == Side::input || is_empty(problem)) return;
  if (const auto overlap = find_overlap(axes)) {
    const auto [culprit, other] = *overlap;
    throw std::invalid_argument(stride(culprit) + " makes elements overlap (" + axis_name(problem, other) +
                                " has length " + std::to_string(axes[other].length) + " and stride " +
                                std::to_string(axes[other].stride) + ")");
  }
}

Span span(const Problem& problem, Side side) {
  if (is_empty(problem)) return {};
  const std::int64_t element = format(problem, side).element_bytes();
  Span bytes{0, element};
  for (const auto& [length, stride] : extents(problem, side)) {
    (stride < 0 ? bytes.begin : bytes.end) += (length - 1) * stride * element;
  }
  return bytes;
}

}  // namespace

std::vector<Axis> all_axes(const Problem& problem) {
  std::vector<Axis> axes = problem.axes;
  axes.insert(axes.end(), problem.batch.begin(), problem.batch.end());
  return axes;
}

bool is_empty(const Problem& problem) {
  return std::any_of(problem.batch.begin(), problem.batch.end(), [](const Axis& axis) { return axis.length == 0; });
}

kernels::Access format(const Problem& problem, Side side) {
  const bool input = side == Side::input;
  return {.scalar = problem.precision,
          .real = problem.kind == Kind::r2r || problem.kind == (input ? Kind::r2c : Kind::c2r),
          .planar = input ? problem.planar_input : problem.planar_output};
}

std::vector<Extent> extents(const Problem& problem, Side side) {
  std::vector<Extent> axes;
  for (const Axis& axis : all_axes(problem)) axes.push_back({axis.length, axis.stride(side)});
  if (problem.kind == (side == Side::input ? Kind::c2r : Kind::r2c)) {
    std::int64_t& halved = axes[problem.axes.size() - 1].length;
    halved = halved / 2 + 1;
  }
  return axes;
}

void validate(const Problem& problem) {
  validate_lengths(problem);
  for (const Side side : {Side::input, Side::output}) {
    if (const kernels::Access access = format(problem, side); access.real && access.planar) {
      throw std::invalid_argument(std::string(side == Side::input ? "the input" : "the output") +
                                  " of this transform is real, so it cannot be planar");
    }
    validate_strides(problem, side);
  }
}

Problem normalised(Problem problem) {
  const bool halved = problem.kind == Kind::r2c || problem.kind == Kind::c2r;
  const auto finer = [&](const Axis& a, const Axis& b) {
    const Side side = problem.kind == Kind::c2r ? Side::input : Side::output;
    return std::abs(a.stride(side)) < std::abs(b.stride(side));
  };
  const auto trivial = [](const Axis& axis) { return axis.length == 1; };
  std::vector<Axis>& axes = problem.axes;
  for (Axis& axis : axes) {
    if (trivial(axis)) axis.input_stride = axis.output_stride = 0;
  }
  if (problem.kind != Kind::r2r) {
    const auto end = axes.end() - (halved || std::all_of(axes.begin(), axes.end(), trivial) ? 1 : 0);
    axes.erase(std::remove_if(axes.begin(), end, trivial), end);
  }
  std::stable_sort(axes.rbegin() + (halved ? 1 : 0), axes.rend(), finer);

  std::erase_if(problem.batch, trivial);
  std::stable_sort(problem.batch.begin(), problem.batch.end(), finer);
  std::vector<Axis> merged;
  for (const Axis& axis : problem.batch) {
    if (!merged.empty() && merged.back().length * merged.back().input_stride == axis.input_stride &&
        merged.back().length * merged.back().output_stride == axis.output_stride) {
      merged.back().length *= axis.length;
    } else {
      merged.push_back(axis);
    }
  }
  problem.batch.assign(merged.rbegin(), merged.rend());
  return problem;
}

Span input_span(const Problem& problem) { return span(problem, Side::input); }
Span filter_span(const Problem& problem) { return span(problem, Side::filter); }
Span output_span(const Problem& problem) { return span(problem, Side::output); }

std::int64_t next_fast_length(std::int64_t n) {
  if (n < 1) throw std::invalid_argument("length " + std::to_string(n) + " is less than 1");
  if (n > max_span) throw std::length_error("length " + std::to_string(n) + " is past the limit of 2^56");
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
