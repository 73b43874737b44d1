#include "plan/cpu/absorbed.hpp"

#include <algorithm>

namespace whitecap::plan::cpu {
namespace {

using pipeline::Graph;
using pipeline::Id;
using pipeline::Op;

/// The two ends of an axis, and what lies between.
constexpr std::size_t most_weights = 3;

/// Whether a node is a product with constant runs along one of the transform's axes, which has no weights on that side
/// yet. If so they become that side's.
bool takes_weights(const Graph& graph, const pipeline::Node& node, const std::vector<int>& axes,
                   std::vector<Weight> Extras::*side, std::vector<Extras>& extras) {
  if (node.op != Op::multiply || graph[node.operands[0]].type != node.type) return false;
  Id factor = node.operands[1];
  if (graph[factor].op == Op::broadcast) factor = graph[factor].operands[0];
  const auto joined = as_concatenation(graph, factor, most_weights);
  if (!joined || std::ranges::count(axes, joined->axis) == 0 || !(extras[joined->axis].*side).empty()) return false;
  std::vector<Weight> weights;
  for (std::int64_t end = 0; const Id piece : joined->pieces) {
    const std::optional<double> constant = constant_in(graph, piece);
    if (!constant) return false;
    const std::int64_t begin = std::exchange(end, end + graph[piece].shape[joined->axis]);
    weights.push_back({begin, end, *constant});
  }
  extras[joined->axis].*side = std::move(weights);
  return true;
}

}  // namespace

std::vector<Id> only_users(const Graph& graph) {
  const std::vector<bool> live = graph.live();
  std::vector<Id> users(graph.size(), none);
  std::vector<bool> used(graph.size());
  for (Id id = 0; id < graph.size(); ++id) {
    if (!live[id]) continue;
    for (const Id operand : graph[id].operands) {
      users[operand] = used[operand] ? none : id;
      used[operand] = true;
    }
  }
  for (const Id output : graph.outputs) users[output] = none;
  return users;
}

AbsorbedNodes absorbed_by(const Graph& graph, const std::vector<Id>& only_users, Id transform) {
  const pipeline::Transform how = pipeline::Transform::of(graph[transform]);
  AbsorbedNodes found{graph[transform].operands[0], transform, std::vector<Extras>(graph[transform].shape.size())};
  const auto takes = [&](Id id, bool before) {
    if (how.kind == Kind::r2r)
      return takes_weights(graph, graph[id], how.axes, before ? &Extras::input : &Extras::output, found.extras);
    bool& conjugates = found.extras[how.axes.back()].conjugates;
    return graph[id].op == Op::conjugate && how.kind == (before ? Kind::c2r : Kind::r2c) &&
           !std::exchange(conjugates, true);
  };
  while (only_users[found.operand] != none && takes(found.operand, true))
    found.operand = graph[found.operand].operands[0];
  for (Id next = only_users[transform]; next != none && graph[next].operands[0] == found.result && takes(next, false);
       next = only_users[next])
    found.result = next;
  return found;
}

pipeline::Value weighed(pipeline::Value x, int axis, const std::vector<Weight>& weights) {
  pipeline::Values runs;
  for (const auto& [begin, end, factor] : weights) {
    pipeline::Shape shape(x.rank(), 1);
    shape[axis] = end - begin;
    runs.push_back(broadcast(constant(*x.graph, factor), shape));
  }
  return runs.empty() ? x : x * concatenate(runs, axis);
}

}  // namespace whitecap::plan::cpu
