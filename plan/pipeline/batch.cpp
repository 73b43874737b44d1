#include "plan/pipeline/batch.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

/// Follows an axis of the first output back to the inputs. Other outputs take their first axis of the same length.
std::optional<BatchAxis> follow(const Graph& graph, int first_axis) {
  constexpr int unseen = -2;
  BatchAxis batch{graph[graph.outputs[0]].shape[first_axis], std::vector(graph.size(), unseen)};
  const auto agrees = [&](Id id, int axis) {
    const int earlier = std::exchange(batch.axes[id], axis);
    return earlier == unseen || earlier == axis;
  };
  for (const Id output : graph.outputs) {
    const Shape& shape = graph[output].shape;
    const auto axis =
        shape == graph[graph.outputs[0]].shape ? first_axis : std::ranges::find(shape, batch.entries) - shape.begin();
    if (axis == std::ssize(shape) || !agrees(output, static_cast<int>(axis))) return std::nullopt;
  }
  for (Id id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    const int axis = batch.axes[id];
    if (axis == unseen) continue;
    const bool moves_entries = (node.op == Op::shift || node.op == Op::roll) && node.integers[0] == axis;
    if (axis != no_axis && (moves_entries || node.op == Op::arange)) return std::nullopt;
    for (const Id operand : node.operands) {
      const Shape& source = graph[operand].shape;
      const int from = axis == no_axis ? no_axis : axis_in_operand(node, source, axis);
      if (axis != no_axis && from == no_axis) return std::nullopt;
      if (!agrees(operand, from == no_axis || source[from] == 1 ? no_axis : from)) return std::nullopt;
    }
  }
  std::ranges::replace(batch.axes, unseen, no_axis);
  return batch;
}

}  // namespace

int axis_in_operand(const Node& node, const Shape& source, int axis) {
  const std::vector<std::int64_t>& k = node.integers;
  if (node.op == Op::transpose) return static_cast<int>(k[axis]);
  if (node.op == Op::transform) return std::ranges::count(Transform::of(node).axes, axis) == 0 ? axis : no_axis;
  if (node.op == Op::shear) return axis == k[0] || axis == k[1] ? no_axis : axis;
  if (node.op != Op::reshape) return axis;
  const auto before = [](const Shape& shape, int end) { return elements({shape.begin(), shape.begin() + end}); };
  for (int other = 0; other < std::ssize(source); ++other) {
    if (source[other] == node.shape[axis] && before(source, other) == before(node.shape, axis)) return other;
  }
  return no_axis;
}

std::vector<BatchAxis> batches_of(const Graph& graph) {
  std::vector<BatchAxis> all;
  for (int axis = 0; !graph.outputs.empty() && axis < std::ssize(graph[graph.outputs[0]].shape); ++axis) {
    if (std::optional<BatchAxis> batch = follow(graph, axis); batch && batch->entries > 1)
      all.push_back(std::move(*batch));
  }
  const auto rank = [&](const BatchAxis& batch) {
    std::int64_t shared = 0;
    for (Id id = 0; id < graph.size(); ++id)
      shared += graph[id].op == Op::transform && batch.axes[id] == no_axis ? elements(graph[id].shape) : 0;
    return std::pair{shared, -batch.entries};
  };
  std::ranges::stable_sort(all, {}, rank);
  return all;
}

Graph with_entries(const Graph& graph, const BatchAxis& batch, std::int64_t entries) {
  return rewritten(graph, [&](Graph& result, Id id, Node node) {
    if (batch.axes[id] != no_axis) node.shape[batch.axes[id]] = entries;
    return make(result, node);
  });
}

}  // namespace whitecap::plan::pipeline
