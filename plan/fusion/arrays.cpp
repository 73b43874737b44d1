#include "plan/fusion/arrays.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan::fusion {
namespace {

using Job = Task::Job;

/// Up to the next cache line, half line or sector, whichever first adds no more than a sixth.
std::int64_t padded_length(std::int64_t length, int element_bytes) {
  for (const int bytes : {128, 64, 32}) {
    const std::int64_t padded = kernels::round_up(length, bytes / element_bytes);
    if (6 * padded <= 7 * length) return padded;
  }
  return length;
}

}  // namespace

std::vector<int> behind_channels(std::vector<int> order) {
  for (int& axis : order) ++axis;
  order.insert(order.begin(), 0);
  return order;
}

Located Arrays::new_array(bool complex, bool f64, const Box& box, const std::vector<int>& order, bool padded) {
  const pipeline::Type type{complex ? pipeline::Category::complex : pipeline::Category::real,
                            f64 ? kernels::Scalar::f64 : kernels::Scalar::f32};
  Shape lengths = lengths_of(box);
  if (padded) lengths[order.back()] = padded_length(lengths[order.back()], type.bytes());
  workspace_bytes.push_back(pipeline::elements(lengths) * type.bytes());
  return {{.array = Array::workspace, .number = static_cast<int>(workspace_bytes.size()) - 1},
          {0, type, dense_strides(lengths, order), box}};
}

Located Arrays::array_of(Id leaf) {
  const Graph& graph = all_->graph;
  const Node& node = graph[leaf];
  const Stored given{0, node.type, all_->strides[leaf], whole(node.shape)};
  if (node.op == Op::input) return {{.array = Array::input, .number = static_cast<int>(node.integers[0])}, given};
  const auto output = std::ranges::find(graph.outputs, leaf);
  if (output == graph.outputs.end()) {
    return new_array(node.type.is_complex(), all_->f64[leaf] && is_wide(node.type),
                     all_->tasks[all_->task_of[leaf]].box, slowest_first(all_->strides[leaf]));
  }
  const Destination& destination = all_->destinations[output - graph.outputs.begin()];
  return {{.array = Array::output, .offset = destination.element * node.type.bytes(), .number = destination.output},
          given};
}

Stored Arrays::reach(Id leaf, bool written, Drafter& drafter) {
  if (!leaves_.contains(leaf)) leaves_[leaf] = array_of(leaf);
  return drafter.reach(leaves_[leaf].place, leaves_[leaf].array, written);
}

bool Arrays::is_stored(int task) const {
  const Task& own = all_->tasks[task];
  const auto elsewhere = [&](int reader) { return junctions_.of_task[reader] != junctions_.of_task[task]; };
  return std::ranges::any_of(own.readers, elsewhere) ||
         (own.job != Job::start && std::ranges::count(all_->graph.outputs, own.node) != 0);
}

bool Arrays::is_at(Id leaf, int junction) const {
  return all_->task_of[leaf] != no_task && junctions_.of_task[all_->task_of[leaf]] == junction;
}

bool Arrays::is_epilogue(int task) const {
  const Task& own = all_->tasks[task];
  if (own.job != Job::keep || own.uses.size() != 1 || !own.uses[0].local || own.uses[0].partial) return false;
  const Id leaf = own.uses[0].leaf;
  const int source = all_->task_of[leaf];
  return source != no_task && all_->tasks[source].job == Job::reduce && all_->tasks[source].readers.size() == 1 &&
         std::ranges::count(all_->graph.outputs, leaf) == 0 && all_->f64[leaf] == all_->f64[own.node] &&
         junctions_.all[junctions_.of_task[task]].tasks.size() == 1;
}

std::shared_ptr<JunctionFormula> Arrays::formula_of(int junction, Coordinates coordinates, Drafter& drafter) {
  const Graph& graph = all_->graph;
  const auto formula = std::make_shared<JunctionFormula>(all_, std::move(coordinates));
  for (const int t : junctions_.all[junction].tasks) {
    const Task& task = all_->tasks[t];
    for (const Use& use : task.uses) {
      if (graph[use.leaf].op == Op::scalar) {
        const int real_part = 2 * static_cast<int>(graph[use.leaf].integers[0]);
        formula->scalars[use.leaf] = drafter.reach_scalar(real_part);
        if (graph[use.leaf].type.is_complex()) drafter.reach_scalar(real_part + 1);
      } else if (!is_at(use.leaf, junction)) {
        formula->arrays[use.leaf] = reach(use.leaf, false, drafter);
      }
    }
    const bool stored = task.job != Job::reduce && is_stored(t);
    formula->members.push_back({t, task.job, junctions_.placements[t],
                                stored ? std::optional(reach(task.node, true, drafter)) : std::nullopt});
  }
  return formula;
}

std::shared_ptr<JunctionFormula> Arrays::result_of(int reduction, Coordinates coordinates, Drafter& drafter) {
  const auto formula = std::make_shared<JunctionFormula>(all_, std::move(coordinates));
  formula->members.push_back({reduction, Job::finish});
  const std::vector<int>& readers = all_->tasks[reduction].readers;
  if (!readers.empty() && is_epilogue(readers[0]))
    formula->members.push_back({readers[0], Job::keep, all_->tasks[readers[0]].uses[0].views});
  JunctionFormula::Member& last = formula->members.back();
  last.stored = reach(all_->tasks[last.task].node, true, drafter);
  return formula;
}

}  // namespace whitecap::plan::fusion
