#include "plan/algorithms/overlap_save.hpp"

#include <algorithm>
#include "kernels/support/numbers.hpp"

namespace whitecap::plan {

namespace {

/// Where a mode's outputs begin among those of the full convolution.
std::int64_t first_output(Mode mode, const Axis& axis) {
  if (mode == Mode::same) return (axis.filter_length - 1) / 2;
  return mode == Mode::valid ? axis.filter_length - 1 : 0;
}

std::int64_t hop(const Axis& axis) { return axis.period - axis.filter_length + 1; }

/// Blocks of a period start a hop apart, and each gives the hop's worth of outputs that do not wrap round.
void overlap_save(Sizes& sizes, const Problem& problem, const Axis& axis, Route& there, Route& back) {
  const std::int64_t outputs = output_length(problem.mode, axis);
  const Digit block = new_digit(sizes, block_count(problem.mode, axis));
  const Sum index = there.stops.front().position;
  for (Route* route : {&there, &back}) {
    for (Leg& leg : route->legs) leg.spectators.push_back(block);
    for (Stop& stop : route->stops) {
      stop.position.push_back({block, stop.extent});
      stop.extent *= sizes[block];
    }
  }
  Sum in_signal = index;
  in_signal.push_back({block, hop(axis)});
  const std::int64_t start = first_output(problem.mode, axis) - (axis.filter_length - 1);
  enter_through(sizes, there, axis.length, in_signal, {{.begin = -start, .end = axis.length - start, .start = start}});

  const std::int64_t wrapped = problem.correlate ? 0 : axis.filter_length - 1;
  enter_through(sizes, back, hop(axis), index, {{.begin = wrapped, .end = wrapped + hop(axis), .start = -wrapped}});
  enter_through(sizes, back, outputs, {back.stops.front().position[0], {block, hop(axis)}}, {{.end = outputs}});
}

}  // namespace

std::int64_t whole_period(Mode mode, const Axis& axis) {
  if (mode == Mode::circular) return axis.length;
  // What wraps round may land on outputs that are not wanted.
  const std::int64_t first = first_output(mode, axis);
  return std::max(
      {axis.length + axis.filter_length - 1 - first, first + output_length(mode, axis), axis.filter_length});
}

std::int64_t block_count(Mode mode, const Axis& axis) {
  return axis.period >= whole_period(mode, axis) ? 1 : kernels::ceil_quotient(output_length(mode, axis), hop(axis));
}

void frame_convolution(Sizes& sizes, const Problem& problem, const Axis& axis, Route& there, Route& back) {
  if (axis.period < whole_period(problem.mode, axis)) return overlap_save(sizes, problem, axis, there, back);
  if (problem.mode == Mode::circular) return;
  trim(sizes, there, axis.length, std::nullopt);
  // A conjugated spectrum reverses the filter about its first element, not its middle, which turns the outputs.
  const std::int64_t outputs = output_length(problem.mode, axis);
  const std::int64_t turn = problem.correlate ? axis.period - (axis.filter_length - 1) : 0;
  const std::int64_t first = (first_output(problem.mode, axis) + turn) % axis.period;
  enter_through(sizes, back, outputs, back.stops.front().position,
                {{.begin = first, .end = first + outputs, .start = -first},
                 {.end = first + outputs - axis.period, .start = axis.period - first}});
}

}  // namespace whitecap::plan
