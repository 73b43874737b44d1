#include "plan/algorithms/cooley_tukey.hpp"

namespace whitecap::plan {

Route cooley_tukey_route(Sizes& sizes, const Cuts& cuts, bool real, bool surrounded, const OuterSteps& outer) {
  const Sum inputs = input_digits(sizes, cuts);
  const std::int64_t n = product_of(cuts);
  const bool apart = real || surrounded;
  Route route{.layouts = {{inputs, n}}};
  AxisLayout layout{inputs, 1, !apart};
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    if (!apart) layout.position[i].weight = layout.extent;
    layout.extent *= real && i == 0 ? cuts[0] / 2 + 1 : cuts[i];
  }
  Sum finished;
  std::int64_t order = 1;
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    Leg leg{
        .length = cuts[i], .from = inputs[i].digit, .real = real && i == 0, .spectators = all_but(layout.position, i)};
    leg.to = new_digit(sizes, leg.real ? cuts[i] / 2 + 1 : cuts[i]);
    if (i > 0) leg.twiddle = kernels::Twiddle{.b = finished, .order = order * cuts[i]};
    finished.push_back({leg.to, order});
    order *= cuts[i];
    layout.position[i].digit = leg.to;
    route.legs.push_back(std::move(leg));
    route.layouts.push_back(layout);
  }
  if (apart) {
    route.legs.front().before = {split(sizes, outer.from, inputs)};
    route.legs.back().after = {real ? fold(n, cuts[0], finished, outer.to) : join(sizes, finished, outer.to)};
  }
  return route;
}

}  // namespace whitecap::plan
