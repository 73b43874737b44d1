// A trial whose times are scripted, so that a verdict does not depend on the machine's speed.
#pragma once

#include <algorithm>

#include "library/tune/tuner.hpp"

namespace whitecap::test {

/// Reports a millisecond a pass, times a factor for each pass that has been favoured.
class ScriptedTrial : public library::Trial {
 public:
  using Trial::Trial;

  double seconds(const library::Variant& variant, int /*repeats*/) override {
    double total = 0;
    for (const plan::Choice& name : plan::choices_of(variant.schedule()))
      total += 1e-3 * (std::ranges::count(favoured, name) > 0 ? factor() : 1);
    return total;
  }

  library::Digest digest(const library::Variant& variant) override {
    library::Digest sums = Trial::digest(variant);
    if (wrong && plan::choices_of(variant.schedule()) == favoured) sums[0][7] += 0.01;
    return sums;
  }

  plan::Choices favoured;
  std::function<double()> factor;
  bool wrong = false;
};

/// A packing's choices, with another tiling for each pass that has one.
inline plan::Choices retiled(const plan::Candidate& packing, const kernels::Target& target) {
  plan::Choices choices;
  for (std::size_t pass = 0; pass < packing.schedule.passes.size(); ++pass)
    choices.push_back(plan::choice_of(varied_tilings(packing, pass, target, 2).back()));
  return choices;
}

}  // namespace whitecap::test
