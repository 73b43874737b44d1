#include "plan/cpu/axes.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"
#include "plan/cpu/lines.hpp"
#include "plan/search/schedule.hpp"

namespace whitecap::plan::cpu {
namespace {

/// Small batch entries are taken together up to this size.
constexpr std::int64_t block_bytes = 2 * l1_bytes;

/// The slowest axis is transformed last, but first in a C2R transform, which must end with its halved axis.
bool slowest_is_first(const Task& task) { return task.kind == Kind::c2r; }

/// An axis's length between the slowest axis's transform and the others'.
std::int64_t middle_length(const Task& task, std::size_t axis) {
  return (axis == 0) == slowest_is_first(task) ? task.axes[axis].to.length : task.axes[axis].from.length;
}

/// Whether the array that has the spectrum's shape can keep the values there too.
bool needs_no_buffer(const Machine& machine, const Task& task) {
  const TaskAxis& slowest = task.axes[0];
  if (slowest_is_first(task))
    return task.overwrite && holds(machine, task.from, true) && slowest.to.length <= slowest.from.length;
  return holds(machine, task.to, task.kind != Kind::r2r) && slowest.from.length <= slowest.to.length;
}

/// The slowest axis and the others, one after the other, for all of the task's repeats.
NodePointer in_two_parts(Machine& machine, const Task& task) {
  const bool backwards = slowest_is_first(task);
  const bool at_home = needs_no_buffer(machine, task);
  const Format format = !at_home    ? working_format(machine, task.kind != Kind::r2r)
                        : backwards ? task.from.plain()
                                    : task.to.plain();
  const Chain::Place place = !at_home ? Chain::buffer : backwards ? Chain::source : Chain::destination;

  // The middle array's axes and then its repeats. A buffer is dense, in the order that they have at home.
  std::vector<Extent> middle;
  for (std::size_t i = 0; i < task.axes.size(); ++i)
    middle.push_back({middle_length(task, i), (backwards ? task.axes[i].from : task.axes[i].to).stride});
  for (const Repeat& repeat : task.repeats) middle.push_back({repeat.count, backwards ? repeat.from : repeat.to});
  std::int64_t bytes = 0;
  if (!at_home) {
    std::vector<Extent*> order;
    for (Extent& side : middle) order.push_back(&side);
    std::ranges::stable_sort(order, {}, [](const Extent* side) { return std::abs(side->stride); });
    bytes = format.element_bytes();
    for (Extent* side : order) side->stride = std::exchange(bytes, bytes * side->length);
  }
  auto chain = std::make_unique<Chain>(bytes);

  for (const bool second : {false, true}) {
    const bool slowest = second != backwards;
    Task half{.kind = slowest && task.kind != Kind::r2r ? Kind::c2c : task.kind,
              .from = second ? format : task.from,
              .to = second ? task.to : format,
              .in_place = at_home && (slowest || task.in_place),
              .overwrite = second || task.overwrite,
              .workspace_limit = chain->remaining(task.workspace_limit)};
    if (half.kind == Kind::c2c)
      half.from.exchange = half.to.exchange = backwards ? Format::Exchange::always : task.to.exchange;
    for (std::size_t i = 0; i < task.axes.size(); ++i) {
      TaskAxis axis = task.axes[i];
      (second ? axis.from : axis.to) = middle[i];
      if ((i == 0) == slowest) {
        half.axes.push_back(axis);
      } else {
        half.repeats.push_back({middle[i].length, axis.from.stride, axis.to.stride});
      }
    }
    for (std::size_t i = 0; i < task.repeats.size(); ++i) {
      Repeat& repeat = half.repeats.emplace_back(task.repeats[i]);
      (second ? repeat.from : repeat.to) = middle[task.axes.size() + i].stride;
    }
    chain->add(plan_axes(machine, half), second ? place : Chain::source, second ? Chain::destination : place);
  }
  return chain;
}

}  // namespace

NodePointer plan_axes(Machine& machine, const Task& task) {
  if (task.axes.size() == 1) return plan_lines(machine, task);
  std::int64_t bytes = working_format(machine, task.kind != Kind::r2r).element_bytes();
  std::int64_t widest = 0;
  for (std::size_t i = 0; i < task.axes.size(); ++i) {
    bytes *= middle_length(task, i);
    widest = std::max(widest, std::abs(task.axes[i].to.stride));
  }

  // A block takes the finest repeats. Those that lie between an entry's elements fill its cache lines and its lanes, so
  // they stay whole if that costs no workspace.
  const std::int64_t room = std::max(largest_scratch_buffer, std::min(task.workspace_limit, ample_workspace) / 2);
  std::vector<Repeat> outer = simplified(task.repeats);
  Task block = task;
  block.repeats.clear();
  for (; !outer.empty(); outer.erase(outer.begin())) {
    const Repeat& repeat = outer.front();
    std::int64_t fit = std::max<std::int64_t>(block_bytes / bytes, 1);
    if (std::abs(repeat.to) < widest)
      fit = needs_no_buffer(machine, task) ? repeat.count : std::max(fit, std::min(room / bytes, 2 * machine.lanes));
    if (fit < repeat.count) {
      return in_chunks(outer, 0, fit < machine.lanes ? fit : fit / machine.lanes * machine.lanes,
                       [&](const Repeat& chunk) {
                         Task some = block;
                         some.repeats.push_back(chunk);
                         return measured(in_two_parts(machine, some), some);
                       });
    }
    block.repeats.push_back(repeat);
    bytes *= repeat.count;
  }
  return in_two_parts(machine, block);
}

}  // namespace whitecap::plan::cpu
