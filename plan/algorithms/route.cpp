#include "plan/algorithms/route.hpp"

#include <algorithm>

#include "plan/algorithms/bluestein.hpp"
#include "plan/algorithms/cooley_tukey.hpp"

namespace whitecap::plan {
namespace {

AxisLayout whole_layout(const Sizes& sizes, Digit digit) { return {{{digit}}, sizes[digit]}; }

}  // namespace

AxisDft dft_of(const Problem& problem, std::size_t axis) {
  const std::int64_t n = problem.axes[axis].length;
  if (problem.kind == Kind::r2r) return cosine_dft(problem.axes[axis].symmetry, n);
  return {.length = n, .real = is_halved(problem.kind) && axis + 1 == problem.axes.size()};
}

Route make_route(Sizes& sizes, const Problem& problem, std::size_t axis, const Cuts& cuts) {
  const AxisDft dft = dft_of(problem, axis);
  const bool cosine = problem.kind == Kind::r2r;
  OuterSteps outer;
  outer.input = outer.from = new_digit(sizes, dft.length);
  outer.output = outer.to = new_digit(sizes, dft.real ? dft.length / 2 + 1 : dft.length);
  if (cosine) add_cosine_steps(sizes, problem.axes[axis].symmetry, problem.axes[axis].length, outer);

  Route route;
  if (cuts.size() == 1) {
    route = {{{.length = dft.length, .from = outer.from, .to = outer.to, .real = dft.real}}, {{}, {}}};
  } else if (product_of(cuts) > dft.length) {
    route = bluestein_route(sizes, cuts, dft, outer);
  } else {
    route = cooley_tukey_route(sizes, cuts, dft.real, cosine, outer);
    // A plain axis needs no steps at its ends: its digits' strides say it all.
    if (route.legs.front().before.empty()) return route;
  }
  prepend(route.legs.front().before, outer.before);
  append(route.legs.back().after, outer.after);
  // No tile holds all of an axis that is cut, so steps on its whole index have to wrap the loads and the stores.
  if (cuts.size() > 1) {
    route.legs.front().entry.swap(route.legs.front().before);
    route.legs.back().exit.swap(route.legs.back().after);
  }
  route.layouts.front() = whole_layout(sizes, outer.input);
  route.layouts.back() = whole_layout(sizes, outer.output);
  if (dft.adjoint) {
    std::reverse(route.layouts.begin(), route.layouts.end());
    std::reverse(route.legs.begin(), route.legs.end());
    for (Leg& leg : route.legs) leg = adjoint(std::move(leg));
  }
  return route;
}

}  // namespace whitecap::plan
