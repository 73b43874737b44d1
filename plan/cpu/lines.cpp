#include "plan/cpu/lines.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"
#include "plan/cpu/copies.hpp"
#include "plan/cpu/long_dft.hpp"
#include "plan/cpu/long_kinds.hpp"
#include "plan/cpu/tile_kinds.hpp"
#include "plan/search/schedule.hpp"

namespace whitecap::plan::cpu {
namespace {

NodePointer one_at_a_time(Machine& machine, Task task) {
  std::vector<Repeat> repeats = std::exchange(task.repeats, {});
  const auto plan_line = task.kind == Kind::c2c ? long_dft : task.kind == Kind::r2r ? long_cosine : long_real;
  return repeated(measured(plan_line(machine, task), task), std::move(repeats));
}

/// Long lines that share their cache lines with their neighbours, such as the columns of a tall matrix. Several are
/// copied to a buffer together, so that the array is read and written only once.
NodePointer staged(Machine& machine, const Task& task, const Repeat& neighbours) {
  const TaskAxis& axis = task.axes[0];
  const Format from = working_format(machine, task.from.parts != Format::Parts::real);
  const Format to = working_format(machine, task.to.parts != Format::Parts::real);
  const Extent input{axis.from.length, from.element_bytes()};
  const Extent output{axis.to.length, to.element_bytes()};
  const std::int64_t pitch =
      (kernels::ceil_quotient(std::max(input.length * input.stride, output.length * output.stride), cache_line) | 1) *
      std::int64_t{cache_line};
  auto chain = std::make_unique<Chain>(neighbours.count * pitch);
  Task inner{task.kind, {{axis.length, input, output, axis.symmetry}}, {{neighbours.count, pitch, pitch}}, from, to,
             true};
  inner.extras = task.extras;
  inner.from.exchange = task.from.exchange;
  inner.to.exchange = task.to.exchange;
  inner.workspace_limit = chain->remaining(task.workspace_limit);
  Format last = task.to;
  last.exchange = Format::Exchange::never;
  chain->add(
      copy_lines(machine, {task.from.plain(), axis.from}, {from, input}, {neighbours.count, neighbours.from, pitch}),
      Chain::source, Chain::buffer);
  chain->add(one_at_a_time(machine, inner), Chain::buffer, Chain::buffer);
  chain->add(copy_lines(machine, {to, output}, {last, axis.to}, {neighbours.count, pitch, neighbours.to}),
             Chain::buffer, Chain::destination);
  return chain;
}

}  // namespace

NodePointer plan_lines(Machine& machine, const Task& task) {
  const TaskAxis& axis = task.axes[0];
  NodePointer best;
  const auto consider = [&](NodePointer node) {
    const auto rank = [&](const Node& each) {
      return std::pair{std::max(each.workspace, task.workspace_limit), each.cost};
    };
    if (!best || rank(*node) < rank(*best)) best = std::move(node);
  };
  if (axis.length * machine.vector_bytes <= largest_tile_bytes) {
    TileRecipe recipe = tile_recipe(machine, task.kind, axis.length, axis.symmetry, task.extras);
    const std::int64_t bytes = recipe.rows * machine.row_bytes;
    if (bytes <= largest_tile_bytes)
      consider(tile_pass(machine, std::move(recipe), {task.from, axis.from}, {task.to, axis.to}, task.repeats));
    if (axis.length < 32 || (bytes <= l1_bytes / 2 && count_of(task.repeats) >= machine.lanes)) return best;
  }
  consider(one_at_a_time(machine, task));

  const std::vector<Repeat> repeats = simplified(task.repeats);
  const auto finest = std::ranges::find_if(repeats, [&](const Repeat& repeat) {
    return repeat.from == task.from.element_bytes() || repeat.to == task.to.element_bytes();
  });
  if (finest == repeats.end()) return best;
  const std::int64_t roomy = ample_workspace / (2 * machine.real_bytes * axis.length);
  consider(in_chunks(repeats, finest - repeats.begin(), std::clamp<std::int64_t>(roomy, 1, machine.lanes),
                     [&](const Repeat& neighbours) { return staged(machine, task, neighbours); }));
  return best;
}

}  // namespace whitecap::plan::cpu
