#include "plan/cpu/single_axes.hpp"

#include <algorithm>

#include "plan/cpu/absorbed.hpp"
#include "plan/fusion/pruning.hpp"

namespace whitecap::plan::cpu {
namespace {

using fusion::Box;
using fusion::Range;
using pipeline::Id;
using pipeline::Op;
using pipeline::Value;

/// Below this, the copies that pruning may need cost more than it saves.
constexpr std::int64_t least_elements_to_prune = 256;

Value cropped(Value x, int axis, Range range) {
  if (range.begin >= 0) return shift(x, axis, range.begin, range.length());
  return shift(roll(x, axis, -range.begin), axis, 0, range.length());
}

/// Undoes `cropped` with zeros.
Value padded(Value x, int axis, Range range, std::int64_t length) {
  if (range.begin >= 0) return shift(x, axis, -range.begin, length);
  return roll(shift(x, axis, 0, length), axis, range.begin);
}

Box where_worthwhile(Box box, const pipeline::Shape& shape) {
  if (box.empty() || pipeline::elements(shape) < least_elements_to_prune) return fusion::whole(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (5 * box[axis].length() > 4 * shape[axis]) box[axis] = {0, shape[axis]};
  }
  return box;
}

/// Transforms x, which is zero outside `support`, along the axes in that order. Only `need` of the result is right.
Value axis_by_axis(Value x, const pipeline::Node& node, const std::vector<int>& axes, const std::vector<Extras>& extras,
                   Box support, Box need) {
  const pipeline::Transform all = pipeline::Transform::of(node);
  const pipeline::Shape given = x->shape;
  // A transform appends zeros and drops its last outputs at no cost. Any other range of the first and the last axis
  // is left to the arithmetic beside it.
  if (support[axes.front()].begin != 0) support[axes.front()] = {0, given[axes.front()]};
  if (need[axes.back()].begin != 0) need[axes.back()] = {0, node.shape[axes.back()]};
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(axes, axis) == 0)
      support[axis] = need[axis] = fusion::common({support[axis]}, {need[axis]}, {given[axis]})[0];
    x = cropped(x, axis, support[axis]);
  }
  // A conjugate passes a complex transform by reversing its direction, and so reaches the halved axis.
  const bool inverse = all.inverse || all.kind == Kind::c2r;
  const bool conjugates = extras[all.axes.back()].conjugates;
  for (const int axis : axes) {
    const bool as_complex = is_halved(all.kind) && axis != all.axes.back();
    const pipeline::Transform one{as_complex ? Kind::c2c : all.kind,
                                  inverse != (as_complex && conjugates),
                                  {axis},
                                  {all.symmetries[std::ranges::find(all.axes, axis) - all.axes.begin()]}};
    x = weighed(padded(x, axis, support[axis], given[axis]), axis, extras[axis].input);
    if (conjugates && one.kind == Kind::c2r) x = conjugate(x);
    pipeline::Shape shape = x->shape;
    shape[axis] = node.shape[axis];
    x = make(*x.graph,
             {Op::transform, as_complex ? complex_type(node.type) : node.type, shape, {x.id}, one.integers()});
    if (conjugates && one.kind == Kind::r2c) x = conjugate(x);
    x = cropped(weighed(x, axis, extras[axis].output), axis, need[axis]);
  }
  for (int axis = 0; axis < x.rank(); ++axis) x = padded(x, axis, need[axis], node.shape[axis]);
  return x;
}

}  // namespace

pipeline::Graph with_single_axes(const pipeline::Graph& graph) {
  const std::vector<bool> kept = graph.kept();
  const fusion::Pruning pruning = fusion::prune(graph);
  pipeline::Graph result;
  result.limit = INT32_MAX;
  std::vector<Id> users = only_users(graph);
  std::vector<Id> copies(kept.size(), none);
  // A transform begins with the axis that the one before it ended with, so that the two can share blocks.
  std::vector<bool> ends_with_slowest(kept.size());
  for (Id id = 0; id < graph.size(); ++id) {
    pipeline::Node node = graph[id];
    if (!kept[id]) continue;
    for (Id& operand : node.operands) {
      if (ends_with_slowest[operand]) ends_with_slowest[id] = true;
      operand = copies[operand];
    }
    if (copies[id] != none) continue;
    if (node.op != Op::transform || pipeline::elements(node.shape) == 0) {
      copies[id] = make(result, node).id;
      continue;
    }
    const pipeline::Transform how = pipeline::Transform::of(node);
    std::vector<int> axes = how.axes;
    std::sort(axes.begin(), axes.end() - (is_halved(how.kind) ? 1 : 0));
    ends_with_slowest[id] = how.kind == Kind::r2c || (how.kind != Kind::c2r && !ends_with_slowest[id]);
    if (ends_with_slowest[id]) std::ranges::reverse(axes);
    const AbsorbedNodes around = absorbed_by(graph, users, id);
    const Value x{&result, copies[around.operand]};
    const Box support = where_worthwhile(pruning.supports[around.operand], x->shape);
    const Box need = where_worthwhile(pruning.needs[around.result], node.shape);
    copies[id] = axis_by_axis(x, node, axes, around.extras, support, need).id;
    for (Id next = id; next != around.result; next = users[next]) copies[users[next]] = copies[id];
    users[around.result] = none;  // Or the next transform would do the last of those nodes again.
  }
  for (const Id output : graph.outputs) result.outputs.push_back(copies[output]);
  return result;
}

}  // namespace whitecap::plan::cpu
