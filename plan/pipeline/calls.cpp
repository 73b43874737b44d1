// Copies one graph into another: as it is, or for a batch.
#include <stdexcept>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

Shape with_first(std::int64_t size, Shape shape) {
  shape.insert(shape.begin(), size);
  return shape;
}

/// The same operation on arrays that have one more axis in front.
Node for_batch(Node node, std::int64_t size) {
  node.shape = with_first(size, node.shape);
  std::vector<std::int64_t>& k = node.integers;
  if (node.op == Op::shift || node.op == Op::roll || node.op == Op::shear) ++k[0];
  if (node.op == Op::shear) ++k[1];
  if (node.op == Op::transpose) {
    for (std::int64_t& axis : k) ++axis;
    k.insert(k.begin(), 0);
  }
  if (node.op == Op::transform) {
    Transform transform = Transform::of(node);
    for (int& axis : transform.axes) ++axis;
    k = transform.integers();
  }
  return node;
}

}  // namespace

Graph rewritten(const Graph& graph, const std::function<Value(Graph&, Id, Node)>& replace) {
  Graph result;
  result.limit = INT32_MAX;
  const std::vector<bool> kept = graph.kept();
  std::vector<Id> copies(kept.size());
  for (Id id = 0; id < graph.size(); ++id) {
    if (!kept[id]) continue;
    Node node = graph[id];
    for (Id& operand : node.operands) operand = copies[operand];
    copies[id] = replace(result, id, std::move(node)).id;
  }
  for (const Id id : graph.outputs) result.outputs.push_back(retyped({&result, copies[id]}, graph[id].type).id);
  return result;
}

Values call(Graph& graph, const Graph& inner, const Values& operands) {
  const std::size_t count = inner.inputs.size() + inner.scalars.size();
  if (operands.size() != count) {
    throw std::invalid_argument("call: the pipeline takes " + std::to_string(count) + " operands, not " +
                                std::to_string(operands.size()));
  }
  const std::vector<bool> live = inner.live();
  std::vector<Id> copies(live.size());
  for (Id id = 0; id < std::ssize(live); ++id) {
    if (!live[id]) continue;
    Node node = inner[id];
    if (node.op != Op::input && node.op != Op::scalar) {
      for (Id& operand : node.operands) operand = copies[operand];
      copies[id] = make(graph, node).id;
      continue;
    }
    const std::size_t number = node.integers[0] + (node.op == Op::scalar ? inner.inputs.size() : 0);
    const Value given = operands[number];
    const bool fits = node.op == Op::scalar ? given->type.category <= node.type.category
                                            : number_of(given->type) == number_of(node.type);
    if (!fits || given->shape != node.shape) {
      throw std::invalid_argument("call: operand " + std::to_string(number) + " is " + name_of(given->type) + " " +
                                  to_string(given->shape) + ", not " + name_of(node.type) + " " +
                                  to_string(node.shape));
    }
    copies[id] = retyped(given, node.type).id;
  }
  Values results;
  for (const Id output : inner.outputs) results.push_back({&graph, copies[output]});
  return results;
}

Graph batched(const Graph& graph, const Mask& inputs, std::int64_t size) {
  Graph result;
  const std::vector<bool> kept = graph.kept();
  std::vector<Value> copies(kept.size());
  std::vector<bool> varies(kept.size());
  const auto for_all = [&](Id id) { return broadcast(copies[id], with_first(size, graph[id].shape)); };
  for (Id id = 0; id < graph.size(); ++id) {
    Node node = graph[id];
    if (!kept[id]) continue;
    varies[id] = node.op == Op::input && inputs[node.integers[0]];
    for (const Id operand : node.operands) varies[id] = varies[id] || varies[operand];
    for (Id& operand : node.operands) operand = (varies[id] ? for_all(operand) : copies[operand]).id;
    copies[id] = make(result, varies[id] ? for_batch(node, size) : node);
  }
  for (const Id output : graph.outputs) add_output(for_all(output));
  return result;
}

}  // namespace whitecap::plan::pipeline
