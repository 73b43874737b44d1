// Follows a batch's axis through a graph in both directions, and checks that its entries meet only in sums.
#include "plan/pipeline/parts.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

using kernels::Function;
using Place = std::pair<Id, int>;  ///< A node and one of its axes.

void require(bool independent) {
  if (!independent) throw std::invalid_argument("part: the entries along that axis depend on each other");
}

/// The operand's axis whose entries go one by one into those of the node's axis; or no_axis.
int same_axis(const Node& node, const Node& operand, int axis) {
  if ((node.op == Op::shift || node.op == Op::roll) && node.integers[0] == axis) return no_axis;
  const int from = axis_in_operand(node, operand.shape, axis);
  return from != no_axis && operand.shape[from] == node.shape[axis] ? from : no_axis;
}

/// By node, the axis that is the same as the start's.
std::vector<int> axes_like(const Graph& graph, const std::vector<bool>& live, Place start) {
  std::map<Place, std::vector<Place>> links;
  for (Id id = 0; id < graph.size(); ++id) {
    for (int axis = 0; live[id] && axis < std::ssize(graph[id].shape); ++axis) {
      for (const Id operand : graph[id].operands) {
        const int from = same_axis(graph[id], graph[operand], axis);
        if (from == no_axis) continue;
        links[{id, axis}].emplace_back(operand, from);
        links[{operand, from}].emplace_back(id, axis);
      }
    }
  }
  std::vector<int> axes(graph.size(), no_axis);
  for (std::vector<Place> pending{start}; !pending.empty();) {
    const auto [id, axis] = pending.back();
    pending.pop_back();
    if (axes[id] == axis) continue;
    require(std::exchange(axes[id], axis) == no_axis);
    for (const Place& next : links[{id, axis}]) pending.push_back(next);
  }
  return axes;
}

/// Whether the node is linear in its summed operands, so that each part can apply it to its own share of them.
bool keeps_sums(const Graph& graph, const Node& node, const std::vector<int>& axes) {
  const auto is_sum = [&](int k) { return axes[node.operands[k]] == summed; };
  const auto is_term = [&](int k) { return is_sum(k) || constant_in(graph, node.operands[k]) == 0; };
  if (node.op == Op::add || node.op == Op::join) return is_term(0) && is_term(1);
  if (node.op == Op::multiply) return is_sum(0) != is_sum(1);
  if (node.op != Op::function) return node.op != Op::maximum && node.operands.size() == 1;
  const Function function = node.function();
  if (function == Function::divide) return !is_sum(1);
  if (function == Function::select) return !is_sum(0) && is_term(1) && is_term(2);
  return rounds(function);
}

/// Whether the entries of a node that has the batch come from the same entries of its operands.
bool keeps_entries(const Graph& graph, const Node& node, int axis, const std::vector<int>& axes) {
  return node.op != Op::arange && std::ranges::all_of(node.operands, [&](Id operand) {
           if (axes[operand] == no_axis) return node.op == Op::broadcast;
           return axes[operand] == same_axis(node, graph[operand], axis);
         });
}

}  // namespace

Part part_of(const Graph& graph, int input, int axis, std::int64_t parts) {
  if (input < 0 || input >= std::ssize(graph.inputs))
    throw std::invalid_argument("part: the pipeline has no input " + std::to_string(input));
  const Shape& shape = graph[graph.inputs[input]].shape;
  if (axis < 0 && axis >= -std::ssize(shape)) axis += static_cast<int>(shape.size());
  if (axis < 0 || axis >= std::ssize(shape) || parts < 2 || shape[axis] < parts || shape[axis] % parts != 0) {
    throw std::invalid_argument("part: axis " + std::to_string(axis) + " of the shape " + to_string(shape) +
                                " cannot be cut into " + std::to_string(parts) + " equal parts");
  }
  const std::vector<bool> live = graph.live();
  const BatchAxis batch{shape[axis], axes_like(graph, live, {graph.inputs[input], axis})};
  std::vector<int> axes = batch.axes;
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (!live[id]) continue;
    if (axes[id] != no_axis) {
      require(keeps_entries(graph, node, axes[id], axes));
    } else if (std::ranges::any_of(node.operands, [&](Id operand) { return axes[operand] != no_axis; })) {
      const bool reads_entries = std::ranges::any_of(node.operands, [&](Id operand) { return axes[operand] >= 0; });
      require(reads_entries ? node.op == Op::sum : keeps_sums(graph, node, axes));
      axes[id] = summed;
    }
  }
  Part part{with_entries(graph, batch, batch.entries / parts), {}};
  for (const Id id : graph.inputs) part.axes.push_back(axes[id]);
  for (const Id id : graph.outputs) part.axes.push_back(axes[id]);
  return part;
}

}  // namespace whitecap::plan::pipeline
