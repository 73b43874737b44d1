#include "plan/algorithms/route.hpp"

#include <algorithm>

#include "plan/algorithms/bluestein.hpp"
#include "plan/algorithms/cooley_tukey.hpp"

namespace whitecap::plan {
namespace {

Stop whole_stop(const Sizes& sizes, Digit digit) { return {{{digit}}, sizes[digit]}; }

}  // namespace

Core core_of(const Problem& problem, std::size_t axis) {
  const std::int64_t n = problem.axes[axis].length;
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
    route = bluestein_route(sizes, cuts, core, surround);
  } else {
    route = cooley_tukey_route(sizes, cuts, core.real, cosine, surround);
    // A plain axis needs no steps at its ends: its digits' strides say it all.
    if (route.legs.front().before.empty()) return route;
  }
  prepend(route.legs.front().before, surround.before);
  append(route.legs.back().after, surround.after);
  // No tile holds all of an axis that is cut, so steps on its whole index have to wrap the loads and the stores.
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
