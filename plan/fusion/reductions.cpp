#include "plan/fusion/reductions.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan::fusion {
namespace {

using kernels::ceil_quotient;

constexpr std::int64_t most_rounds = 32;
/// About the most instructions of a thread.
constexpr double longest_path = 1500;
/// Fewer terms than this take less time than a launch, however they meet memory.
constexpr std::int64_t few_terms = 1 << 20;

/// A block has `lanes` threads for each of `width` results, and each thread takes in `rounds` terms.
struct Block {
  std::int64_t width = 1;
  std::int64_t lanes = 1;
  std::int64_t rounds = 1;
  std::int64_t partials = 1;  ///< The blocks that share a result's terms.
};

/// Neighbouring threads take neighbours in memory: terms of one result if those are `adjacent`, else results.
Block block_for(std::int64_t results, std::int64_t terms, bool adjacent, const kernels::Map& map,
                const kernels::Target& target) {
  const std::int64_t threads = std::min(256, target.max_threads);
  const std::int64_t rounds = std::clamp<std::int64_t>(
      std::llround(std::min(longest_path / (map.cost + 4), most_rounds / std::max(1.0, 0.75 * map.loaded_words))), 1,
      most_rounds);
  const std::int64_t enough = kernels::power_of_two_from(ceil_quotient(terms, rounds));  // To need no further pass.
  const bool narrow = results * terms < few_terms || enough <= threads / 16;
  const std::int64_t lanes = adjacent
                                 ? std::min(std::max<std::int64_t>(kernels::power_of_two_from(terms / 16), 8), threads)
                                 : std::min(enough, ceil_quotient(threads, narrow ? 8 : 32));
  Block block{.width = std::min(results, threads / lanes)};
  block.lanes = std::min(terms, threads / kernels::power_of_two_from(block.width));
  block.partials = ceil_quotient(terms, block.lanes * rounds);
  block.rounds = ceil_quotient(terms, block.lanes * block.partials);
  return block;
}

/// Adds a pass over an array of terms whose axes lie in that order. Its last axes are those of the task's result.
std::optional<Located> add_pass(Arrays& arrays, int task, const Shape& shape, const std::vector<int>& order,
                                const std::function<std::shared_ptr<PlacedFormula>(Coordinates, Drafter&)>& formula,
                                const kernels::Target& target, std::vector<PassDraft>& passes) {
  const Id node = arrays.tasks().tasks[task].node;
  const Shape& result = arrays.tasks().graph[node].shape;
  const auto extra = static_cast<Digit>(shape.size() - result.size());
  Coordinates coordinates{{}, Box(shape.size())};
  Results results{{std::vector<Sum>(result.size()), Box(result.size())}};
  std::array<std::vector<Digit>, 2> digits;  // Those that are kept, and those that are reduced.
  for (Digit axis = 0; axis < std::ssize(shape); ++axis) {
    coordinates.positions.push_back({{axis}});
    const bool kept = axis >= extra && result[axis - extra] > 1;
    digits[kept ? 0 : 1].push_back(axis);
    if (kept) results.kept.positions[axis - extra] = {{axis}};
  }
  const int fastest = *std::find_if(order.rbegin(), order.rend(), [&](int axis) { return shape[axis] > 1; });
  const bool adjacent = std::ranges::count(digits[1], fastest) != 0;

  Drafter drafter(shape, arrays.tasks().f64[node], target);
  drafter.add(formula(coordinates, drafter), 0, false, order);
  const std::int64_t count = pipeline::elements(result);
  const Block block = block_for(count, pipeline::elements(shape) / count, adjacent, drafter.latest(), target);
  const Digit term = drafter.merged(digits[1]);
  const Digit line = digits[0].empty() ? drafter.new_digit(1) : drafter.merged(digits[0]);
  const Digit lane = drafter.new_digit(block.lanes);
  const Digit round = drafter.new_digit(block.rounds);
  const Digit part = drafter.new_digit(block.partials);
  results.partial = {{part}};
  results.count = block.partials;
  std::optional<Located> partials = add_reduction(arrays, task, results, drafter);

  const Sum parts{{lane}, {round, block.lanes}, {part, block.lanes * block.rounds}};
  PassWork work{.named = adjacent ? std::vector{part, line} : std::vector{line, part}};
  work.outer[0] = {
      kernels::Reindex{.whole = term, .parts = parts, .taps = {{.end = pipeline::elements(shape) / count}}}};
  PassDraft& draft = passes.emplace_back(drafter.finish(work));
  kernels::Pass& pass = draft.untiled.pass;
  pass.spectators[adjacent ? 1 : 0].width = block.width;
  pass.threads = static_cast<int>(block.width * block.lanes);
  pass.stages = {{draft.untiled.outer[0], {adjacent ? lane : line, adjacent ? line : lane, round, part}}};
  return partials;
}

}  // namespace

std::optional<Located> add_reduction(Arrays& arrays, int task, Results results, Drafter& drafter) {
  const Tasks& all = arrays.tasks();
  const Id id = all.tasks[task].node;
  const Node& node = all.graph[id];
  const bool real = !node.type.is_complex();
  if (results.count == 1) {
    drafter.reduce(arrays.result_of(task, std::move(results.kept), drafter), real, node.op == Op::maximum);
    return std::nullopt;
  }
  Box box = whole(node.shape);
  box.insert(box.begin(), {0, results.count});
  std::vector<int> order = behind_channels(slowest_first(all.strides[id]));
  constexpr std::int64_t short_row = 8;
  if (pipeline::elements(node.shape) < short_row) std::rotate(order.begin(), order.begin() + 1, order.end());
  const Located partials = arrays.new_array(!real, all.f64[id], box, order);
  const auto store =
      std::make_shared<Transfer>(std::vector{Channel{drafter.reach(partials.place, partials.array, true)}},
                                 Transfer::Way::store, std::move(results.kept), results.partial);
  drafter.reduce(store, real, node.op == Op::maximum);
  return partials;
}

std::vector<PassDraft> reduction_passes(Arrays& arrays, int task, std::optional<Located> partials,
                                        const kernels::Target& target) {
  const Tasks& all = arrays.tasks();
  std::vector<PassDraft> passes;
  if (!partials) {
    const Id terms = all.graph[all.tasks[task].node].operands[0];
    const auto formula = [&](Coordinates coordinates, Drafter& drafter) {
      return arrays.formula_of(arrays.junctions().of_task[task], std::move(coordinates), drafter);
    };
    partials =
        add_pass(arrays, task, all.graph[terms].shape, slowest_first(all.strides[terms]), formula, target, passes);
  }
  while (partials) {
    const Located source = *partials;
    const auto formula = [&](Coordinates coordinates, Drafter& drafter) {
      const Sum counter = coordinates.positions[0];
      coordinates.positions.erase(coordinates.positions.begin());
      coordinates.domain.pop_back();
      return std::make_shared<Transfer>(std::vector{Channel{drafter.reach(source.place, source.array, false)}},
                                        Transfer::Way::reduce, std::move(coordinates), counter);
    };
    partials = add_pass(arrays, task, lengths_of(source.array.box), slowest_first(source.array.strides), formula,
                        target, passes);
  }
  return passes;
}

}  // namespace whitecap::plan::fusion
