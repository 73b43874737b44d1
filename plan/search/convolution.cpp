#include "plan/search/convolution.hpp"

#include <algorithm>
#include <bit>
#include <exception>
#include <stdexcept>
#include <utility>

#include "kernels/support/numbers.hpp"
#include "plan/algorithms/overlap_save.hpp"
#include "plan/search/search.hpp"

namespace whitecap::plan {
namespace {

std::int64_t power_of_two(std::int64_t least) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

/// The problem with every period settled, in a few ways: the shortest fast ones, powers of two, and blocks of a few
/// filters' length.
std::vector<Problem> with_periods(const Problem& problem) {
  std::vector<Problem> all;
  for (const int filters : {0, 1, 4, 8, 32}) {
    Problem settled = problem;
    for (Axis& axis : settled.axes) {
      if (axis.period != 0) continue;
      const std::int64_t whole = whole_period(problem.mode, axis);
      const std::int64_t block = power_of_two(std::max<std::int64_t>(axis.filter_length, 4) * filters);
      if (problem.mode == Mode::circular || whole == 1) {
        axis.period = whole;
      } else if (filters > 1 && 2 * block <= whole) {
        axis.period = block;
      } else {
        axis.period = filters == 1 ? power_of_two(whole) : 2 * next_fast_length(kernels::ceil_quotient(whole, 2));
      }
    }
    if (std::count(all.begin(), all.end(), settled) == 0) all.push_back(std::move(settled));
  }
  return all;
}

/// Turns a convolution with a filter into one with a dense spectrum, and returns the transform that makes it.
Problem take_filter(Problem& problem) {
  const bool real = problem.kind == Kind::real_convolution;
  Problem transform{.kind = real ? Kind::r2c : Kind::c2c,
                    .precision = kernels::working_precision(problem.precision),
                    .input_scalar = problem.precision};
  std::int64_t stride = 1;
  for (auto axis = problem.axes.rbegin(); axis != problem.axes.rend(); ++axis) {
    transform.axes.insert(transform.axes.begin(), {.length = axis->period,
                                                   .input_stride = std::exchange(axis->filter_stride, stride),
                                                   .output_stride = stride,
                                                   .input_length = axis->filter_length});
    stride *= real && axis == problem.axes.rbegin() ? axis->period / 2 + 1 : axis->period;
  }
  for (auto axis = problem.batch.rbegin(); axis != problem.batch.rend(); ++axis) {
    if (axis->filter_stride == 0) continue;
    transform.batch.push_back({axis->length, std::exchange(axis->filter_stride, stride), stride});
    stride *= axis->length;
  }
  problem.filter_is_spectrum = true;
  problem.filter_scalar = transform.precision;
  return transform;
}

/// The filter's transform, into the start of the workspace, and then the convolution.
Priced with_filter(Problem problem, const kernels::Target& target, Request request) {
  const Problem transform = take_filter(problem);
  const std::int64_t spectrum_bytes = kernels::round_up(output_span(transform).end, 128);
  if (spectrum_bytes > request.workspace_limit) {
    throw std::length_error("the filter's spectrum needs " + std::to_string(spectrum_bytes) +
                            " bytes of workspace, and the limit is " + std::to_string(request.workspace_limit));
  }
  request.workspace_limit -= spectrum_bytes;
  Priced first = std::move(search(normalised(transform), target, request).front());
  Priced second = std::move(search(normalised(problem), target, request).front());

  const auto relocate = [&](Schedule& schedule, Array spectrum, Array input) {
    for (ScheduledPass& pass : schedule.passes) {
      for (Place* place : {&pass.source, &pass.destination, &pass.filter}) {
        if (place->array == Array::workspace) place->offset += spectrum_bytes;
        if (place->array == spectrum) place->array = Array::workspace;
        if (place->array == Array::input) place->array = input;
      }
    }
  };
  Schedule& both = first.outline.schedule;
  Schedule& rest = second.outline.schedule;
  relocate(both, Array::output, Array::filter);
  relocate(rest, Array::filter, Array::input);
  both.passes.front().pass.input.scaled = both.passes.back().pass.output.scaled = false;
  append(both.passes, rest.passes);
  append(both.loops, rest.loops);
  both.workspace_bytes = spectrum_bytes + std::max(both.workspace_bytes, rest.workspace_bytes);
  first.cycles += second.cycles;
  return first;
}

}  // namespace

Schedule schedule_convolution(const Problem& problem, const kernels::Target& target, const Request& request) {
  std::optional<Priced> best;
  std::exception_ptr refusal;
  for (const Problem& settled : with_periods(problem)) {
    try {
      Priced priced = problem.filter_is_spectrum ? std::move(search(normalised(settled), target, request).front())
                                                 : with_filter(settled, target, request);
      for (const Axis& axis : settled.axes) priced.outline.schedule.scale /= static_cast<double>(axis.period);
      if (!best || priced.cycles < best->cycles) best = std::move(priced);
    } catch (const std::length_error&) {
      refusal = std::current_exception();
    }
  }
  if (!best) std::rethrow_exception(refusal);
  return std::move(best->outline.schedule);
}

}  // namespace whitecap::plan
