#include "plan/fusion/pricing.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"
#include "plan/cost/demand.hpp"

namespace whitecap::plan::fusion {
namespace {

using kernels::Map;
using kernels::Pass;

/// A sketch's Maps, in their order.
std::vector<const Map*> maps_of(const Sketch& sketch) {
  std::vector<const Map*> maps{&std::get<Map>(sketch.outer[0].front())};
  for (const Map& turn : sketch.turns) maps.push_back(&turn);
  if (!sketch.outer[1].empty()) maps.push_back(&std::get<Map>(sketch.outer[1].back()));
  return maps;
}

/// All that a sketch's tiling depends on. Within one course, a leg's digits stand for its steps.
std::vector<double> signature(const Draft& draft) {
  const Sketch& sketch = draft.sketch;
  std::vector<double> key;
  const auto add = [&](auto... numbers) { (key.push_back(static_cast<double>(numbers)), ...); };
  const auto add_sum = [&](const Sum& sum) {
    add(sum.size());
    for (const auto& [digit, weight] : sum) add(digit, weight);
  };
  add(draft.course, sketch.adjoint, sketch.legs.size(), sketch.pass.spectators.size(), sketch.pass.sizes.size());
  for (const Leg& leg : sketch.legs) add(leg.from, leg.to, leg.inverse);
  for (const kernels::Spectator& spectator : sketch.pass.spectators) add(spectator.digit, spectator.width);
  for (const kernels::Stage& stage : sketch.pass.stages) add(stage.lanes[0]);
  for (const std::int64_t size : sketch.pass.sizes) add(size);
  for (const kernels::Access* access : {&sketch.pass.input, &sketch.pass.output}) {
    add(static_cast<int>(access->scalar), access->real, *access->mapped);
    add_sum(access->address);
  }
  for (const Map* map : maps_of(sketch)) {
    add(map->channels, map->real, map->cost, map->loaded_words, map->reductions.size());
    for (const kernels::Reduction& reduction : map->reductions) add(reduction.real);
    add_sum(map->strides);
  }
  return key;
}

/// A pass of one Map has one spectator or none. Its threads take a few elements each, unless that leaves cores idle.
Pass pointwise_pass(const Sketch& sketch, const kernels::Target& target) {
  constexpr double cheap = 48;
  constexpr double few_words = 12;
  Pass pass = sketch.pass;
  kernels::Stage& stage = pass.stages.emplace_back(kernels::Stage{sketch.outer[0]});
  for (kernels::Spectator& spectator : pass.spectators) {
    const std::int64_t size = pass.sizes[spectator.digit];
    pass.threads = static_cast<int>(std::min<std::int64_t>(std::min(256, target.max_threads), size));
    const bool several = maps_of(sketch)[0]->cost < cheap && maps_of(sketch)[0]->loaded_words <= few_words &&
                         size >= std::int64_t{16} * pass.threads * target.multiprocessors;
    spectator.width = std::int64_t{pass.threads} * (several ? 4 : 1);
    stage.lanes.push_back(spectator.digit);
  }
  return pass;
}

Tiling tiling_without_legs(const Sketch& sketch, const kernels::Target& target) {
  Pass pass = sketch.pass.stages.empty() ? pointwise_pass(sketch, target) : sketch.pass;
  pass.resident =
      std::clamp(target.multiprocessor_threads / pass.threads, 1, 2);  // Or the compiler takes every register.
  Demand demand = demand_of(pass, target.wave);
  demand.resident =
      std::max(1, target.multiprocessor_threads / 2 / static_cast<int>(kernels::round_up(pass.threads, target.wave)));
  return {pass, cycles(demand, target)};
}

}  // namespace

std::vector<Tiling> Tiler::tile(const std::vector<Draft>& drafts) {
  std::vector<const Tiling*> chosen;
  std::vector<Tiling*> fresh;
  std::vector<const Sketch*> sketches;
  for (const Draft& draft : drafts) {
    const auto [entry, is_new] = known_.try_emplace(signature(draft));
    chosen.push_back(&entry->second);
    if (is_new && draft.sketch.legs.empty()) entry->second = tiling_without_legs(draft.sketch, target_);
    if (!is_new || draft.sketch.legs.empty()) continue;
    fresh.push_back(&entry->second);
    sketches.push_back(&draft.sketch);
  }
  std::vector<Tiling> found = cheapest_tilings(sketches, target_);
  for (std::size_t i = 0; i < found.size(); ++i) *fresh[i] = std::move(found[i]);

  std::vector<Tiling> tilings;
  for (std::size_t p = 0; p < drafts.size(); ++p) {
    const std::vector<const Map*> own = maps_of(drafts[p].sketch);
    auto next = own.begin();
    for (kernels::Stage& stage : tilings.emplace_back(*chosen[p]).pass.stages) {
      for (Step& step : stage.steps) {
        auto* const map = std::get_if<Map>(&step);
        if (map == nullptr) continue;
        map->formula = (*next)->formula;
        map->reductions = (*next++)->reductions;
      }
    }
    tilings.back().pass.streams = drafts[p].sketch.pass.streams;
  }
  return tilings;
}

double Tiler::least_cycles(const std::vector<Draft>& drafts) const {
  double total = 0;
  for (const Draft& draft : drafts) total += plan::least_cycles(draft.bytes, target_);
  return total;
}

}  // namespace whitecap::plan::fusion
