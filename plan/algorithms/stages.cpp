#include "plan/algorithms/stages.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "plan/algorithms/bluestein.hpp"
#include "plan/algorithms/cooley_tukey.hpp"
#include "plan/algorithms/rader.hpp"

namespace whitecap::plan {
namespace {

using kernels::Butterfly;
using kernels::Reindex;
using kernels::Twiddle;

bool is_scatter(const Step& step) { return std::holds_alternative<Reindex>(step) && !std::get<Reindex>(step).gather; }

/// A butterfly, or the convolution that stands for one too large for a thread.
Stages stages_of(Sizes& sizes, const Butterfly& butterfly, const Factor& factor) {
  if (factor.radices.empty()) return {{{butterfly}}};
  return (product_of(factor.radices) < factor.size ? rader_stages : bluestein_stages)(sizes, butterfly, factor.radices);
}

/// Each leg's radix in each stage, 1 for none. The first and the last stage take from the slowest legs, which
/// leaves the fastest to the threads while they read and write memory.
std::vector<std::vector<std::int64_t>> share_out(std::span<const Leg> legs, const Recipe& recipe) {
  std::vector<std::vector<std::int64_t>> radices(legs.size(), std::vector<std::int64_t>(recipe.size(), 1));
  std::vector<std::int64_t> left;
  for (const Leg& leg : legs) left.push_back(leg.length);
  for (std::size_t turn = 0; turn < recipe.size(); ++turn) {
    const std::size_t stage = turn == 0 ? 0 : turn == 1 ? recipe.size() - 1 : turn - 1;
    std::int64_t wanted = recipe[stage].size;
    for (std::size_t leg = legs.size(); leg-- > 0;) {
      radices[leg][stage] = std::gcd(wanted, left[leg]);
      wanted /= radices[leg][stage];
      left[leg] /= radices[leg][stage];
    }
  }
  return radices;
}

Twiddle across_passes(const Leg& leg, const Sum& own) {
  Twiddle twiddle = *leg.twiddle;
  twiddle.a = own;
  return twiddle;
}

Stages filter_stages(Sizes& sizes, const Leg& leg, const Recipe& recipe) {
  auto [index, stages] = cyclic_convolution(sizes, share_out({&leg, 1}, recipe)[0], *leg.filter, leg.filter_weight);
  prepend(stages.front().steps, {split(sizes, leg.from, index)});
  stages.back().steps.emplace_back(join(sizes, index, leg.from));
  return stages;
}

Stages transform_stages(Sizes& sizes, std::span<const Leg> legs, const Recipe& recipe) {
  const auto radices = share_out(legs, recipe);
  const auto takes_part = [&](std::size_t i, std::size_t stage) {
    return radices[i][stage] > 1 || (legs[i].length == 1 && stage == 0);
  };
  const bool real = legs[0].real && recipe[0].radices.empty();
  const bool lower_half = legs[0].real && recipe.size() == 1 && product_of(recipe[0].radices) > recipe[0].size;
  Stages stages(1);
  std::vector<CooleyTukey> transforms;
  for (std::size_t i = 0; i < legs.size(); ++i) {
    std::vector<std::int64_t> own;
    for (std::size_t s = 0; s < recipe.size(); ++s) {
      if (takes_part(i, s)) own.push_back(radices[i][s]);
    }
    const Sum& inputs = transforms.emplace_back(sizes, own).inputs();
    stages[0].steps.emplace_back((lower_half ? split_real : split)(sizes, legs[i].from, inputs));
  }
  for (std::size_t s = 0; s < recipe.size(); ++s) {
    if (s > 0) stages.emplace_back();
    for (std::size_t i = 0; i < legs.size(); ++i) {
      if (!takes_part(i, s)) continue;
      Steps& steps = stages.back().steps;
      if (legs[i].twiddle && !legs[i].twiddle_last && transforms[i].outputs().empty()) {
        steps.emplace_back(across_passes(legs[i], transforms[i].inputs()));
      }
      const Butterfly butterfly = transforms[i].next(steps, real && s == 0);
      splice(stages, stages_of(sizes, butterfly, recipe[s]));
      if (real && s > 0 && s + 2 == recipe.size()) stages.back().steps.emplace_back(transforms[i].fold_outputs());
    }
  }
  for (std::size_t i = 0; i < legs.size(); ++i) {
    const Leg& leg = legs[i];
    const Sum& outputs = transforms[i].outputs();
    Steps& steps = stages.back().steps;
    if (leg.twiddle_last) steps.emplace_back(across_passes(leg, outputs));
    steps.emplace_back(lower_half ? fold_lower_half(leg.length, outputs, leg.to)
                       : leg.real ? fold(leg.length, real ? transforms[i].mirrored_radix() : 1, outputs, leg.to)
                                  : join(sizes, outputs, leg.to));
  }
  return stages;
}

}  // namespace

Stages make_stages(Sizes& sizes, std::span<const Leg> legs, const Recipe& recipe) {
  const Leg& leg = legs[0];
  Stages stages = leg.filter ? filter_stages(sizes, leg, recipe) : transform_stages(sizes, legs, recipe);
  if (leg.inverse) stages = kernels::adjoint(std::move(stages));
  prepend(stages.front().steps, leg.before);
  append(stages.back().steps, leg.after);
  return stages;
}

void run_to_and_fro(Stages& stages, const std::vector<kernels::Map>& maps_between) {
  Stages run = stages;
  for (kernels::Map map : maps_between) {
    run = kernels::adjoint(std::move(run));
    Steps& last = stages.back().steps;
    const auto scatters = std::find_if(last.begin(), last.end(), is_scatter);
    // Rader's scatter takes one of its values from shared memory, so an exchange has to follow it.
    if (std::any_of(scatters, last.end(),
                    [](const Step& step) { return is_scatter(step) && std::get<Reindex>(step).permutes(); })) {
      last.emplace_back(std::move(map));
      append(stages, run);
      continue;
    }
    // Otherwise the last butterflies, the Map and the next transform's first butterflies use the same elements, so
    // they share one stage.
    Stages rest = run;
    rest.front().steps.erase(rest.front().steps.begin(), rest.front().steps.begin() + (last.end() - scatters));
    prepend(map.through, Steps(scatters, last.end()));
    last.erase(scatters, last.end());
    last.emplace_back(std::move(map));
    splice(stages, rest);
  }
}

}  // namespace whitecap::plan
