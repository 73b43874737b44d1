#include "plan/fusion/unit_axes.hpp"

#include <map>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::fusion {
namespace {

using namespace pipeline;

const Shape& signal_shape(const Graph& graph, const Node& node) {
  return Transform::of(node).kind == Kind::c2r ? node.shape : graph[node.operands[0]].shape;
}

/// The same transform, carried out on a signal of the shape `wanted`.
Value transform_as(Graph& graph, const Node& node, const Shape& wanted) {
  const Value x{&graph, node.operands[0]};
  const Shape& own = signal_shape(graph, node);
  Shape before = wanted;
  Shape after = wanted;
  std::vector<int> places(own.size());
  for (int axis = 0, place = 0; axis < std::ssize(own); ++axis) {
    if (own[axis] == 1) continue;
    while (wanted[place] == 1) ++place;
    before[place] = x->shape[axis];
    after[place] = node.shape[axis];
    places[axis] = place++;
  }
  Transform t = Transform::of(node);
  for (int& axis : t.axes) axis = places[axis];
  return reshape(make(graph, {Op::transform, node.type, after, {reshape(x, before).id}, t.integers()}), node.shape);
}

}  // namespace

Graph match_unit_axes(const Graph& graph) {
  Graph result;
  result.limit = graph.limit;
  const std::vector<bool> live = graph.live();
  std::vector<Id> copies(graph.size());
  std::map<Shape, Shape> first_shapes;  // By what is left without the axes of length 1.
  for (Id id = 0; id < graph.size(); ++id) {
    Node node = graph[id];
    if (!live[id] && node.op > Op::scalar) continue;
    for (Id& operand : node.operands) operand = copies[operand];
    if (node.op != Op::transform) {
      copies[id] = make(result, node).id;
      continue;
    }
    const Shape own = signal_shape(result, node);
    Shape squeezed = own;
    std::erase(squeezed, 1);
    copies[id] = transform_as(result, node, first_shapes.try_emplace(squeezed, own).first->second).id;
  }
  for (const Id id : graph.outputs) result.outputs.push_back(retyped({&result, copies[id]}, graph[id].type).id);
  return result;
}

}  // namespace whitecap::plan::fusion
