#include "plan/search/alternatives.hpp"

#include <algorithm>
#include <map>

#include "plan/search/search.hpp"

namespace whitecap::plan {
namespace {

constexpr Breadth wide{.packings = 6, .margin = 1.35};
/// Tilings that the model puts further behind its best than this are not worth a compilation.
constexpr double plausible = 1.7;

/// A pipeline's passes that transform nothing are tiled by a rule, and not by a search.
bool has_one_tiling(const UntiledPass& untiled) { return untiled.pass.input.mapped && untiled.legs.empty(); }

/// The cheapest of each shape of block, since the model's errors are alike within one. The cheapest come first.
std::vector<Tiling> best_of_each_shape(const UntiledPass& untiled, const kernels::Target& target) {
  std::map<std::tuple<std::size_t, int, int, int>, Tiling> shapes;
  for_each_tiling(untiled, target, [&](const kernels::Pass& pass, const Demand& demand) {
    Tiling& known = shapes[{pass.stages.size(), pass.threads, pass.cluster, pass.resident}];
    if (const double cost = cycles(demand, target); cost < known.cycles) known = {pass, cost};
  });
  std::vector<Tiling> best;
  for (auto& [shape, tiling] : shapes) best.push_back(std::move(tiling));
  std::ranges::stable_sort(best, {}, &Tiling::cycles);
  std::erase_if(best, [least = best.at(0).cycles](const Tiling& tiling) { return tiling.cycles > plausible * least; });
  return best;
}

/// Gives a pass the tiling of that choice. False if it has none.
bool retile(kernels::Pass& pass, const UntiledPass& untiled, const kernels::Target& target, const Choice& choice) {
  bool found = choice_of(pass) == choice;
  if (found || has_one_tiling(untiled)) return found;
  for_each_tiling(untiled, target, [&](const kernels::Pass& tiling, const Demand&) {
    if (found || tiling.threads != choice.threads || choice_of(tiling) != choice) return;
    pass = tiling;
    found = true;
  });
  return found;
}

}  // namespace

std::vector<Candidate> alternatives(const Problem& problem, const kernels::Target& target, const Request& request) {
  return is_empty(problem) ? std::vector<Candidate>{} : search(normalised(problem), target, request, wide);
}

std::vector<kernels::Pass> varied_tilings(const Candidate& candidate, std::size_t pass, const kernels::Target& target,
                                          std::size_t count) {
  std::vector tilings{candidate.schedule.passes[pass].pass};
  if (has_one_tiling(candidate.untiled_passes[pass])) return tilings;
  std::vector<Tiling> others = best_of_each_shape(candidate.untiled_passes[pass], target);
  std::erase_if(others, [own = choice_of(tilings[0])](const Tiling& other) { return choice_of(other.pass) == own; });
  // The best half, and then further apart.
  for (std::size_t rank = 0; rank < others.size() && tilings.size() < count;) {
    tilings.push_back(std::move(others[rank].pass));
    const std::size_t spacing = (others.size() - rank) / (count - tilings.size() + 1);
    rank += 2 * tilings.size() <= count ? 1 : std::clamp<std::size_t>(spacing, 1, 4);
  }
  return tilings;
}

std::optional<Schedule> recall(std::span<const Candidate> candidates, const kernels::Target& target,
                               const Choices& passes) {
  for (const Candidate& candidate : candidates) {
    if (candidate.untiled_passes.size() != passes.size()) continue;
    Schedule schedule = candidate.schedule;
    std::size_t p = 0;
    while (p < passes.size() && retile(schedule.passes[p].pass, candidate.untiled_passes[p], target, passes[p])) ++p;
    if (p == passes.size()) return schedule;
  }
  return std::nullopt;
}

}  // namespace whitecap::plan
