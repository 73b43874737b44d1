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
  std::map<Shape, Shape> first_shapes;  // By what is left without the axes of length 1.
  return rewritten(graph, [&](Graph& result, Id, const Node& node) {
    if (node.op != Op::transform) return make(result, node);
    const Shape own = signal_shape(result, node);
    Shape squeezed = own;
    std::erase(squeezed, 1);
    return transform_as(result, node, first_shapes.try_emplace(squeezed, own).first->second);
  });
}

}  // namespace whitecap::plan::fusion
