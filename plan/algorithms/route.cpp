#include "plan/algorithms/route.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan {
namespace {

using kernels::Product;
using kernels::Sequence;
using kernels::Twiddle;

std::int64_t product_of(const Cuts& cuts) {
  return std::accumulate(cuts.begin(), cuts.end(), std::int64_t{1}, std::multiplies{});
}

Stop whole_stop(const Sizes& sizes, Digit digit) { return {{{digit}}, sizes[digit]}; }

std::vector<Digit> all_but(const Sum& position, std::size_t skipped) {
  std::vector<Digit> digits;
  for (std::size_t i = 0; i < position.size(); ++i) {
    if (i != skipped) digits.push_back(position[i].digit);
  }
  return digits;
}

Leg adjoint(Leg leg) {
  std::swap(leg.before, leg.after);
  std::swap(leg.entry, leg.exit);
  for (Steps* steps : {&leg.entry, &leg.before, &leg.after, &leg.exit}) *steps = kernels::adjoint(*steps);
  leg.inverse = !leg.inverse;
  return leg;
}

/// Cooley-Tukey across passes. The first leg moves every digit to where its output will lie, so the others can work
/// in place. A real first leg keeps half its outputs, and the last folds the spectrum.
Route cooley_tukey(Sizes& sizes, const Cuts& cuts, bool real, bool surrounded, const Surround& surround) {
  const Sum inputs = input_digits(sizes, cuts);
  const std::int64_t n = product_of(cuts);
  const bool apart = real || surrounded;
  Route route{.stops = {{inputs, n}}};
  Stop stop{.fits_output = !apart};
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    stop.position.push_back({inputs[i].digit, stop.extent});
    stop.extent *= real && i == 0 ? cuts[0] / 2 + 1 : cuts[i];
  }
  Sum finished;
  std::int64_t order = 1;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    Leg leg{
        .length = cuts[i], .from = inputs[i].digit, .real = real && i == 0, .spectators = all_but(stop.position, i)};
    leg.to = new_digit(sizes, leg.real ? cuts[i] / 2 + 1 : cuts[i]);
    if (i > 0) leg.twiddle = Twiddle{.b = finished, .order = order * cuts[i]};
    finished.push_back({leg.to, order});
    order *= cuts[i];
    stop.position[i].digit = leg.to;
    route.legs.push_back(std::move(leg));
    route.stops.push_back(stop);
  }
  if (apart) {
    route.legs.front().before = {split(sizes, surround.from, inputs)};
    route.legs.back().after = {real ? fold(n, cuts[0], finished, surround.to) : join(sizes, finished, surround.to)};
  }
  return route;
}

/// Bluestein across passes. The digits stay where they are, since the way back undoes their order, and the twiddles
/// are the outer legs' work, since the middle one has two DFTs to do.
Route bluestein(Sizes& sizes, const Cuts& cuts, const Core& core, const Surround& surround) {
  const Sum padded = input_digits(sizes, cuts);
  const std::int64_t period = product_of(cuts);
  Route route{.stops = {{}}};
  Stop stop{padded, period, false};
  Sum frequency;
  std::int64_t order = 1;
  for (std::size_t i = 0; i + 1 < cuts.size(); order *= cuts[i++]) {
    const Digit to = new_digit(sizes, cuts[i]);
    route.legs.push_back(
        {.length = cuts[i],
         .from = padded[i].digit,
         .to = to,
         .twiddle = Twiddle{.b = Sum(padded.begin() + static_cast<std::ptrdiff_t>(i) + 1, padded.end()),
                            .order = period / order},
         .twiddle_last = true,
         .spectators = all_but(stop.position, i)});
    frequency.push_back({to, order});
    stop.position[i].digit = to;
    route.stops.push_back(stop);
  }
  route.legs.push_back({.length = cuts.back(),
                        .from = padded.back().digit,
                        .filter = Product{{Sequence::Kind::chirp_spectrum, core.length, period}, frequency},
                        .filter_weight = order,
                        .spectators = all_but(stop.position, cuts.size() - 1)});
  for (std::size_t i = cuts.size() - 1; i-- > 0;) {
    route.stops.push_back(Stop(route.stops[i + 1]));
    route.legs.push_back(adjoint(route.legs[i]));
  }
  route.stops.emplace_back();

  const Digit spectrum = core.real ? new_digit(sizes, core.length) : surround.to;
  route.legs.front().before = into_chirp(sizes, surround.from, padded);
  route.legs.back().after = out_of_chirp(sizes, padded, spectrum);
  if (core.real) route.legs.back().after.emplace_back(fold(core.length, 1, {{spectrum}}, surround.to));
  return route;
}

}  // namespace

Steps into_chirp(const Sizes& sizes, Digit from, const Sum& padded) {
  return {Product{{Sequence::Kind::chirp, sizes[from]}, {{from}}}, split(sizes, from, padded)};
}

Steps out_of_chirp(const Sizes& sizes, const Sum& padded, Digit to) {
  return {join(sizes, padded, to), Product{{Sequence::Kind::chirp, sizes[to]}, {{to}}}};
}

Core core_of(const Problem& problem, std::size_t axis) {
  const std::int64_t n = is_convolution(problem.kind) ? problem.axes[axis].period : problem.axes[axis].length;
  if (problem.kind == Kind::r2r) return cosine_core(problem.axes[axis].symmetry, n);
  return {.length = n, .real = is_halved(problem.kind) && axis + 1 == problem.axes.size()};
}

Route make_route(Sizes& sizes, const Problem& problem, std::size_t axis, const Cuts& cuts) {
  const Core core = core_of(problem, axis);
  const bool cosine = problem.kind == Kind::r2r;
  Surround surround;
  surround.input = surround.from = new_digit(sizes, core.length);
  surround.output = surround.to = new_digit(sizes, core.real ? core.length / 2 + 1 : core.length);
  if (cosine) surround_cosine(sizes, problem.axes[axis].symmetry, problem.axes[axis].length, surround);

  Route route;
  if (cuts.size() == 1) {
    route = {{{.length = core.length, .from = surround.from, .to = surround.to, .real = core.real}}, {{}, {}}};
  } else if (product_of(cuts) > core.length) {
    route = bluestein(sizes, cuts, core, surround);
  } else {
    route = cooley_tukey(sizes, cuts, core.real, cosine, surround);
    // A plain axis needs no steps at its ends: its digits' strides say it all.
    if (route.legs.front().before.empty()) return route;
  }
  prepend(route.legs.front().before, surround.before);
  append(route.legs.back().after, surround.after);
  // Steps on a whole axis that no tile holds must face memory.
  if (cuts.size() > 1) {
    route.legs.front().entry.swap(route.legs.front().before);
    route.legs.back().exit.swap(route.legs.back().after);
  }
  route.stops.front() = whole_stop(sizes, surround.input);
  route.stops.back() = whole_stop(sizes, surround.output);
  if (core.adjoint) {
    std::reverse(route.stops.begin(), route.stops.end());
    std::reverse(route.legs.begin(), route.legs.end());
    for (Leg& leg : route.legs) leg = adjoint(std::move(leg));
  }
  return route;
}

}  // namespace whitecap::plan
