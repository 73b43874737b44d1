#include "plan/fusion/pricing.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"
#include "plan/cost/demand.hpp"

namespace whitecap::plan::fusion {
namespace {

using kernels::Map;
using kernels::Pass;

/// An untiled pass's Maps, in their order.
std::vector<const Map*> maps_of(const UntiledPass& untiled) {
  std::vector<const Map*> maps{&std::get<Map>(untiled.outer[0].front())};
  for (const Map& map : untiled.maps_between) maps.push_back(&map);
  if (!untiled.outer[1].empty()) maps.push_back(&std::get<Map>(untiled.outer[1].back()));
  return maps;
}

/// All that an untiled pass's tiling depends on. Within one course, a leg's digits stand for its steps.
std::vector<double> signature(const PassDraft& draft) {
  const UntiledPass& untiled = draft.untiled;
  std::vector<double> key;
  const auto add = [&](auto... numbers) { (key.push_back(static_cast<double>(numbers)), ...); };
  const auto add_sum = [&](const Sum& sum) {
    add(sum.size());
    for (const auto& [digit, weight] : sum) add(digit, weight);
  };
  add(draft.course, untiled.adjoint, untiled.legs.size(), untiled.pass.spectators.size(), untiled.pass.sizes.size());
  add(untiled.pass.f64);
  for (const Leg& leg : untiled.legs) add(leg.from, leg.to, leg.inverse);
  for (const kernels::Spectator& spectator : untiled.pass.spectators) add(spectator.digit, spectator.width);
  for (const kernels::Stage& stage : untiled.pass.stages) add(stage.lanes[0]);
  for (const std::int64_t size : untiled.pass.sizes) add(size);
  for (const kernels::Access* access : {&untiled.pass.input, &untiled.pass.output}) {
    add(static_cast<int>(access->scalar), access->real, *access->mapped);
    add_sum(access->address);
  }
  for (const Map* map : maps_of(untiled)) {
    add(map->channels, map->real, map->cost, map->loaded_words, map->reductions.size());
    for (const kernels::Reduction& reduction : map->reductions) add(reduction.real);
    add_sum(map->strides);
    add(map->sharing.width, map->sharing.lone_cost);
    add_sum(map->sharing.places);
  }
  return key;
}

/// A pass of one Map has one spectator or none. Its threads take a few elements each, unless that leaves cores idle.
Pass pointwise_pass(const UntiledPass& untiled, const kernels::Target& target) {
  constexpr double cheap = 48;
  constexpr double few_words = 12;
  Pass pass = untiled.pass;
  kernels::Stage& stage = pass.stages.emplace_back(kernels::Stage{untiled.outer[0]});
  for (kernels::Spectator& spectator : pass.spectators) {
    const std::int64_t size = pass.sizes[spectator.digit];
    pass.threads = static_cast<int>(std::min<std::int64_t>(std::min(256, target.max_threads), size));
    const bool several = maps_of(untiled)[0]->cost < cheap && maps_of(untiled)[0]->loaded_words <= few_words &&
                         size >= std::int64_t{16} * pass.threads * target.multiprocessors;
    spectator.width = std::int64_t{pass.threads} * (several ? 4 : 1);
    stage.lanes.push_back(spectator.digit);
  }
  return pass;
}

Tiling tiling_without_legs(const UntiledPass& untiled, const kernels::Target& target) {
  Pass pass = untiled.pass.stages.empty() ? pointwise_pass(untiled, target) : untiled.pass;
  // With a bound of one resident block, the compiler would take every register.
  pass.resident = std::clamp(target.multiprocessor_threads / pass.threads, 1, 2);
  Demand demand = demand_of(pass, target.wave);
  demand.resident =
      std::max(1, target.multiprocessor_threads / 2 / static_cast<int>(kernels::round_up(pass.threads, target.wave)));
  return {pass, cycles(demand, target)};
}

}  // namespace

std::vector<Tiling> Tiler::tile(const std::vector<PassDraft>& drafts) {
  std::vector<const Tiling*> chosen;
  std::vector<Tiling*> fresh;
  std::vector<const UntiledPass*> untiled_passes;
  for (const PassDraft& draft : drafts) {
    const auto [entry, is_new] = known_.try_emplace(signature(draft));
    chosen.push_back(&entry->second);
    if (is_new && draft.untiled.legs.empty()) entry->second = tiling_without_legs(draft.untiled, target_);
    if (!is_new || draft.untiled.legs.empty()) continue;
    fresh.push_back(&entry->second);
    untiled_passes.push_back(&draft.untiled);
  }
  std::vector<Tiling> found = cheapest_tilings(untiled_passes, target_);
  for (std::size_t i = 0; i < found.size(); ++i) *fresh[i] = std::move(found[i]);

  std::vector<Tiling> tilings;
  for (std::size_t p = 0; p < drafts.size(); ++p) {
    const std::vector<const Map*> own = maps_of(drafts[p].untiled);
    auto next = own.begin();
    for (kernels::Stage& stage : tilings.emplace_back(*chosen[p]).pass.stages) {
      for (Step& step : stage.steps) {
        auto* const map = std::get_if<Map>(&step);
        if (map == nullptr) continue;
        map->formula = (*next)->formula;
        map->reductions = (*next++)->reductions;
      }
    }
    tilings.back().pass.prefetched = drafts[p].untiled.pass.prefetched;
  }
  return tilings;
}

double Tiler::least_cycles(const std::vector<PassDraft>& drafts) const {
  double total = 0;
  for (const PassDraft& draft : drafts) total += plan::least_cycles(draft.bytes, target_);
  return total;
}

}  // namespace whitecap::plan::fusion
