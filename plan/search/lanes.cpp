#include "plan/search/lanes.hpp"

#include <algorithm>
#include <tuple>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan {
namespace {

using kernels::Pass;
using kernels::Reindex;
using kernels::Stage;

bool has(const std::vector<Digit>& digits, Digit digit) {
  return std::find(digits.begin(), digits.end(), digit) != digits.end();
}

bool is_gathered(const Stage& stage, Digit digit) {
  return std::any_of(stage.steps.begin(), stage.steps.end(), [&](const Step& step) {
    const auto* reindex = std::get_if<Reindex>(&step);
    return reindex != nullptr && reindex->gather && contains(reindex->parts, digit);
  });
}

/// Moves those of `wanted` that are lanes to the end, in that order.
void move_last(std::vector<Digit>& lanes, const std::vector<Digit>& wanted) {
  for (const Digit digit : wanted) {
    if (std::erase(lanes, digit) != 0) lanes.push_back(digit);
  }
}

std::vector<Digit> memory_order(std::vector<Stride> strides) {
  std::stable_partition(strides.begin(), strides.end(), [](const Stride& s) { return !s.permuted && s.elements != 0; });
  std::vector<Digit> order(strides.size());
  std::transform(strides.begin(), strides.end(), order.begin(), [](const Stride& s) { return s.digit; });
  return order;
}

/// The digits by which a stage indexes tables and reindexed digits, the fastest of each index first.
std::vector<Digit> index_order(const Stage& stage) {
  std::vector<Digit> order;
  for (const Step& step : stage.steps) {
    Sum index;
    if (const auto* twiddle = std::get_if<kernels::Twiddle>(&step)) index = twiddle->b;
    if (const auto* reindex = std::get_if<Reindex>(&step)) index = reindex->parts;
    std::sort(index.begin(), index.end(), [](const auto& a, const auto& b) { return a.weight < b.weight; });
    if (const auto* product = std::get_if<kernels::Product>(&step)) index = product->index;
    for (const kernels::Term& term : index) order.push_back(term.digit);
  }
  // A Map's arrays are larger than any table, so they have the last word.
  for (const Step& step : stage.steps) {
    const auto* map = std::get_if<kernels::Map>(&step);
    if (map == nullptr) continue;
    for (const Stride& stride : scattered_strides({.address = map->strides}, map->through)) {
      if (stride.elements != 0) order.push_back(stride.digit);
    }
  }
  return order;
}

}  // namespace

void assign_lanes(Pass& pass) {
  std::vector<Digit> live;
  for (const kernels::Term& term : pass.input.address) live.push_back(term.digit);
  for (const kernels::Spectator& spectator : pass.spectators) {
    if (!has(live, spectator.digit)) live.push_back(spectator.digit);
  }
  for (Stage& stage : pass.stages) {
    for (const Step& step : stage.steps) {
      if (const auto* reindex = std::get_if<Reindex>(&step); reindex != nullptr && reindex->gather)
        kernels::advance(live, step);
    }
    stage.lanes = live;
    for (const Digit digit : kernels::held_digits(stage)) std::erase(stage.lanes, digit);
    if (&stage == &pass.stages.front()) {
      move_last(stage.lanes, memory_order(gathered_strides(pass.input, stage.steps)));
    } else if (&stage == &pass.stages.back()) {
      move_last(stage.lanes, memory_order(scattered_strides(pass.output, stage.steps)));
    } else {
      move_last(stage.lanes, index_order(stage));
    }
    if (&stage != &pass.stages.back()) live = kernels::digits_after(stage);
  }
}

bool assign_spreads(Pass& pass, std::size_t first_change, std::int64_t least_run) {
  const std::size_t count = pass.stages.size();
  const auto suits = [&](Digit digit, std::int64_t share, std::size_t s) {
    const Stage& stage = pass.stages[s];
    if (!has(stage.lanes, digit) || (s > 0 && is_gathered(stage, digit))) return false;
    if (s > 0 && s + 1 < count) return true;
    std::int64_t run = share;
    for (auto faster = stage.lanes.begin(); *faster != digit; ++faster) run *= pass.tile_size(*faster);
    return run >= least_run;
  };
  for (std::size_t s = 0; s < count;) {
    Digit best = kernels::no_digit;
    double best_score = 0;
    std::size_t best_end = s;
    for (const Digit digit : pass.stages[s].lanes) {
      const std::int64_t size = pass.tile_size(digit);
      if (size < pass.cluster) continue;
      const std::int64_t share = kernels::ceil_quotient(size, pass.cluster);
      if (share * (pass.cluster - 1) >= size) continue;
      std::size_t end = s;
      while (end < (s == 0 ? first_change : count) && suits(digit, share, end)) ++end;
      const double filled = static_cast<double>(size) / static_cast<double>(share * pass.cluster);
      const double score = static_cast<double>(end - s) * filled;
      if (end > s && score >= best_score) std::tie(best, best_score, best_end) = std::tie(digit, score, end);
    }
    if (best == kernels::no_digit || best_end < first_change) return false;
    for (; s < best_end; ++s) pass.stages[s].spread = best;
  }
  return pass.stages[first_change - 1].spread != pass.stages[first_change].spread;
}

}  // namespace whitecap::plan
