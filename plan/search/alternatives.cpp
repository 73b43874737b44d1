#include "plan/search/alternatives.hpp"

#include <algorithm>
#include <map>

#include "plan/search/search.hpp"

namespace whitecap::plan {
namespace {

constexpr Breadth wide{.packings = 6, .margin = 1.35};
constexpr std::size_t most_packings = 3;
/// Tilings that the model puts further behind its best than this are not worth a compilation.
constexpr double plausible = 1.3;

/// The best of each shape of block, since the model's errors are alike within one.
std::vector<kernels::Pass> varied_tilings(const UntiledPass& untiled, const kernels::Target& target,
                                          const kernels::Pass& own, std::size_t count) {
  std::map<std::array<std::size_t, 3>, std::pair<double, kernels::Pass>> shapes;
  for_each_tiling(untiled, target, [&](const kernels::Pass& pass, const Demand& demand) {
    const double cost = cycles(demand, target);
    const std::array<std::size_t, 3> shape{pass.stages.size(), static_cast<std::size_t>(pass.threads),
                                           static_cast<std::size_t>(pass.cluster)};
    const auto known = shapes.find(shape);
    if (known == shapes.end() || cost < known->second.first) shapes[shape] = {cost, pass};
  });
  std::multimap<double, const kernels::Pass*> by_cost;
  for (const auto& [shape, best] : shapes) by_cost.emplace(best.first, &best.second);
  std::vector<kernels::Pass> tilings{own};
  for (const auto& [cost, pass] : by_cost) {
    if (tilings.size() >= count || cost > plausible * by_cost.begin()->first) break;
    if (choice_of(*pass) != choice_of(own)) tilings.push_back(*pass);
  }
  return tilings;
}

}  // namespace

std::vector<Alternative> alternatives(const Problem& problem, const kernels::Target& target, const Request& request,
                                      std::size_t tilings) {
  if (is_empty(problem)) return {};
  const Choices usual = choices_of(make_schedule(problem, target, request));
  std::vector<Candidate> found = search(normalised(problem), target, request, wide);
  std::stable_partition(found.begin(), found.end(),
                        [&](const Candidate& p) { return choices_of(p.schedule) == usual; });
  found.resize(std::min(found.size(), most_packings));
  std::vector<Alternative> all;
  for (const Candidate& candidate : found) {
    Alternative& alternative = all.emplace_back();
    alternative.schedule = candidate.schedule;
    for (std::size_t p = 0; p < candidate.untiled_passes.size(); ++p) {
      alternative.tilings.push_back(
          varied_tilings(candidate.untiled_passes[p], target, candidate.schedule.passes[p].pass, tilings));
    }
  }
  return all;
}

std::optional<Schedule> recall(const Problem& problem, const kernels::Target& target, const Request& request,
                               const Choices& passes) {
  if (is_empty(problem)) return std::nullopt;
  for (Candidate& candidate : search(normalised(problem), target, request, wide)) {
    bool matches = candidate.untiled_passes.size() == passes.size();
    for (std::size_t p = 0; p < passes.size() && matches; ++p) {
      matches = false;
      for_each_tiling(candidate.untiled_passes[p], target,
                      [&, &found = candidate.schedule.passes[p].pass](const kernels::Pass& pass, const Demand&) {
                        if (matches || pass.threads != passes[p].threads || choice_of(pass) != passes[p]) return;
                        found = pass;
                        matches = true;
                      });
    }
    if (matches) return std::move(candidate.schedule);
  }
  return std::nullopt;
}

}  // namespace whitecap::plan
