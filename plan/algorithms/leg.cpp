#include "plan/algorithms/leg.hpp"

#include <numeric>
#include <utility>

namespace whitecap::plan {

std::int64_t product_of(const Cuts& cuts) {
  return std::accumulate(cuts.begin(), cuts.end(), std::int64_t{1}, std::multiplies{});
}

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

}  // namespace whitecap::plan
