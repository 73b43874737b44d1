// Slices, padding, frames and sums, each as a few views that move elements one to one.
#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "kernels/support/numbers.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

using kernels::ceil_quotient;
using std::to_string;

constexpr std::int64_t most_groups = 8;

[[noreturn]] void refuse(const char* operation, const std::string& reason) {
  throw std::invalid_argument(operation + (": " + reason));
}

void require_range(const char* operation, const char* what, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most)
    refuse(operation,
           what + (" " + to_string(value)) + " is not between " + to_string(least) + " and " + to_string(most));
}

Value view(Op op, Value x, Shape shape, std::vector<std::int64_t> integers = {}) {
  return make(*x.graph, {op, x->type, std::move(shape), {x.id}, std::move(integers)});
}

/// The shape of x with `count` axes from `axis` on replaced.
Shape replaced(Value x, int axis, int count, const Shape& lengths) {
  Shape shape = x->shape;
  shape.insert(shape.erase(shape.begin() + axis, shape.begin() + axis + count), lengths.begin(), lengths.end());
  return shape;
}

/// Pads an axis to a multiple of `inner`, and splits it so that the faster of the two has that length.
Value split(Value x, int axis, std::int64_t inner) {
  const std::int64_t outer = ceil_quotient(x->shape[axis], inner);
  return reshape(shift(x, axis, 0, outer * inner), replaced(x, axis, 1, {outer, inner}));
}

/// The shape of a reduction over some axes, with those axes as lengths of 1 and without them.
std::array<Shape, 2> reduced_shapes(Value x, const std::vector<int>& axes, const char* operation) {
  std::vector<bool> reduced(x.rank());
  for (const int given : axes) {
    const int axis = axis_of(x, given, operation);
    if (reduced[axis]) refuse(operation, "axis " + to_string(axis) + " is repeated");
    reduced[axis] = true;
  }
  std::array<Shape, 2> shapes;
  for (int axis = 0; axis < x.rank(); ++axis) {
    shapes[0].push_back(reduced[axis] ? 1 : x->shape[axis]);
    if (!reduced[axis]) shapes[1].push_back(x->shape[axis]);
  }
  return shapes;
}

}  // namespace

int axis_of(Value x, int axis, const char* operation) {
  if (axis < -x.rank() || axis >= x.rank())
    refuse(operation, "there is no axis " + to_string(axis) + " in the shape " + to_string(x->shape));
  return axis < 0 ? axis + x.rank() : axis;
}

Value shift(Value x, int axis, std::int64_t start, std::int64_t length, int step) {
  return view(Op::shift, x, replaced(x, axis, 1, {length}), {axis, start, step});
}

Value slice(Value x, int axis, std::int64_t start, std::int64_t step, std::int64_t length) {
  axis = axis_of(x, axis, "slice");
  const std::int64_t n = x->shape[axis];
  if (step == 0) refuse("slice", "the step is 0");
  require_range("slice", "length", length, 0, n);
  if (length > 0) require_range("slice", "start", start, 0, n - 1);
  if (length <= 1) return shift(x, axis, length * start, length);
  require_range("slice", "step", step, -start / (length - 1), (n - 1 - start) / (length - 1));
  const std::int64_t stride = std::abs(step);
  const Value run = shift(x, axis, start, (length - 1) * stride + 1, step < 0 ? -1 : 1);
  return stride == 1 ? run : reshape(shift(split(run, axis, stride), axis + 1, 0, 1), replaced(x, axis, 1, {length}));
}

Value pad(Value x, int axis, std::int64_t before, std::int64_t after, Padding padding) {
  axis = axis_of(x, axis, "pad");
  const std::int64_t n = x->shape[axis];
  const std::int64_t most = padding == Padding::zeros            ? max_elements
                            : padding == Padding::reflect        ? std::max<std::int64_t>(n - 1, 0)
                            : padding == Padding::wrap || n == 0 ? n
                                                                 : max_elements;
  for (const std::int64_t width : {before, after}) require_range("pad", "width", width, 0, most);
  if (padding == Padding::zeros) return shift(x, axis, -before, before + n + after);
  if (padding == Padding::reflect)
    return concatenate({shift(x, axis, before, before, -1), x, shift(x, axis, n - 2, after, -1)}, axis);
  if (padding == Padding::wrap)
    return concatenate({shift(x, axis, n - before, before), x, shift(x, axis, 0, after)}, axis);
  const auto repeated = [&](std::int64_t i, std::int64_t count) {
    return broadcast(shift(x, axis, i, 1), replaced(x, axis, 1, {count}));
  };
  return concatenate({repeated(0, before), x, repeated(n - 1, after)}, axis);
}

Value roll(Value x, int axis, std::int64_t amount) {
  axis = axis_of(x, axis, "roll");
  const std::int64_t n = x->shape[axis];
  return n == 0 ? x : view(Op::roll, x, x->shape, {axis, (n - amount % n) % n});
}

Value transpose(Value x, const std::vector<int>& order) {
  Shape shape;
  std::vector<std::int64_t> axes;
  for (const int given : order) {
    const int axis = axis_of(x, given, "transpose");
    if (std::ranges::count(axes, axis) != 0) refuse("transpose", "axis " + to_string(axis) + " is repeated");
    axes.push_back(axis);
    shape.push_back(x->shape[axis]);
  }
  if (std::ssize(order) != x.rank())
    refuse("transpose", to_string(order.size()) + " axes are given for the shape " + to_string(x->shape));
  return view(Op::transpose, x, shape, axes);
}

Value reshape(Value x, Shape shape) {
  const Shape asked = shape;
  const auto unknown = std::ranges::find(shape, -1);
  if (unknown != shape.end()) *unknown = 1;
  check_shape(shape);
  if (unknown != shape.end() && elements(shape) > 0) *unknown = elements(x->shape) / elements(shape);
  if (elements(shape) != elements(x->shape))
    refuse("reshape", "the shape " + to_string(x->shape) + " cannot become " + to_string(asked));
  return view(Op::reshape, x, shape);
}

Value broadcast(Value x, const Shape& shape) {
  if (x->shape == shape) return x;
  const auto fits = [](std::int64_t own, std::int64_t wanted) { return own == wanted || own == 1; };
  if (x->shape.size() > shape.size() || !std::equal(x->shape.rbegin(), x->shape.rend(), shape.rbegin(), fits))
    refuse("broadcast", "the shape " + to_string(x->shape) + " does not broadcast to " + to_string(shape));
  return view(Op::broadcast, reshape(x, replaced(x, 0, 0, Shape(shape.size() - x->shape.size(), 1))), shape);
}

Value concatenate(const Values& pieces, int axis) {
  if (pieces.empty()) refuse("concatenate", "there is nothing to join");
  axis = axis_of(pieces[0], axis, "concatenate");
  std::int64_t total = 0;
  for (const Value x : pieces) {
    if (x.rank() != pieces[0].rank() || replaced(x, axis, 1, {}) != replaced(pieces[0], axis, 1, {})) {
      refuse("concatenate", "the shapes " + to_string(pieces[0]->shape) + " and " + to_string(x->shape) +
                                " differ in more than axis " + to_string(axis));
    }
    total += x->shape[axis];
  }
  // An element is the sum of all the padded pieces. So many are joined in groups, which a planner can make apart.
  if (std::ssize(pieces) > 2 * most_groups) {
    const std::int64_t each = ceil_quotient(std::ssize(pieces), most_groups);
    Values groups;
    for (auto first = pieces.begin(); first != pieces.end();) {
      const auto end = first + std::min<std::int64_t>(each, pieces.end() - first);
      groups.push_back(concatenate({std::exchange(first, end), end}, axis));
    }
    return concatenate(groups, axis);
  }
  Value whole = shift(pieces[0], axis, 0, total);
  for (std::int64_t start = pieces[0]->shape[axis]; const Value x : std::span(pieces).subspan(1)) {
    whole = whole + shift(x, axis, -start, total);
    start += x->shape[axis];
  }
  return whole;
}

// A signal is cut into hops, and hop j of frame f is the signal's hop f + j. That is a shear of copies of the signal:
// one for each j, or for each f if those are fewer.
Value frames(Value x, int axis, std::int64_t length, std::int64_t hop) {
  axis = axis_of(x, axis, "frames");
  require_range("frames", "length", length, 1, x->shape[axis]);
  require_range("frames", "hop", hop, 1, max_elements);
  const std::int64_t count = (x->shape[axis] - length) / hop + 1;
  if (count == 1) hop = length;
  const std::int64_t hops_in_frame = ceil_quotient(length, hop);
  const auto [along, across] = count < hops_in_frame ? std::pair{axis + 1, axis} : std::pair{axis, axis + 1};
  Value hops = split(x, axis, hop);
  hops = broadcast(reshape(hops, replaced(hops, across, 0, {1})),
                   replaced(hops, across, 0, {std::min(count, hops_in_frame)}));
  const Value sheared = view(Op::shear, hops, replaced(hops, axis, 2, {count, hops_in_frame}), {along, across, 1});
  return shift(reshape(sheared, replaced(sheared, axis + 1, 2, {hops_in_frame * hop})), axis + 1, 0, length);
}

Value overlap_add(Value x, int axis, std::int64_t hop) {
  axis = axis_of(x, axis, "overlap_add");
  if (axis + 1 == x.rank()) refuse("overlap_add", "the frames' axis is the last, so there is none for their elements");
  require_range("overlap_add", "hop", hop, 1, max_elements);
  const std::int64_t count = x->shape[axis];
  const std::int64_t length = x->shape[axis + 1];
  if (count == 0 || length == 0) refuse("overlap_add", "the shape " + to_string(x->shape) + " has no frames");
  const Value hops = split(x, axis + 1, hop);
  const std::int64_t total = count + hops->shape[axis + 1] - 1;
  const auto [along, across] = count < hops->shape[axis + 1] ? std::pair{axis + 1, axis} : std::pair{axis, axis + 1};
  const Value sheared = view(Op::shear, hops, replaced(hops, along, 1, {total}), {along, across, -1});
  const Value added = view(Op::sum, sheared, replaced(sheared, across, 1, {1}));
  return shift(reshape(added, replaced(x, axis, 2, {total * hop})), axis, 0, (count - 1) * hop + length);
}

Value sum(Value x, const std::vector<int>& axes, bool keep_axes, bool mean) {
  const auto [kept, rest] = reduced_shapes(x, axes, mean ? "mean" : "sum");
  double terms = 1;
  for (const int axis : axes) terms *= static_cast<double>(x->shape[axis_of(x, axis, "sum")]);
  if (!x->type.is_floating())
    x = retyped(x, mean ? Type{Category::real, kernels::Scalar::f64} : Type{Category::integer, kernels::Scalar::i64});
  const Value total = reshape(view(Op::sum, x, kept), keep_axes ? kept : rest);
  return mean ? total / constant(*x.graph, terms) : total;
}

Value extreme(Value x, const std::vector<int>& axes, bool keep_axes, bool least) {
  const char* const operation = least ? "min" : "max";
  const auto [kept, rest] = reduced_shapes(x, axes, operation);
  if (x->type.is_complex()) refuse(operation, "complex values have no order");
  for (const int axis : axes) {
    if (x->shape[axis_of(x, axis, operation)] == 0) refuse(operation, "axis " + to_string(axis) + " is empty");
  }
  const auto turned = [&](Value y) { return least ? view(Op::negate, y, y->shape) : y; };
  return reshape(turned(view(Op::maximum, turned(x), kept)), keep_axes ? kept : rest);
}

std::optional<Concatenation> as_concatenation(const Graph& graph, Id id, std::size_t most) {
  Concatenation found;
  for (std::int64_t end = -1; found.pieces.size() < most; id = graph[id].operands[0]) {
    const bool first = graph[id].op != Op::add;
    const Node& placed = first ? graph[id] : graph[graph[id].operands[1]];
    if (placed.op != Op::shift || placed.integers[2] != 1) break;
    const auto axis = static_cast<int>(placed.integers[0]);
    if (found.pieces.empty()) std::tie(found.axis, end) = std::pair{axis, placed.shape[axis]};
    end -= graph[placed.operands[0]].shape[axis];
    if (axis != found.axis || placed.integers[1] != -end || first != (end == 0) || end < 0) break;
    found.pieces.insert(found.pieces.begin(), placed.operands[0]);
    if (first) return found.pieces.size() > 1 ? std::optional(found) : std::nullopt;
  }
  return std::nullopt;
}

Node undone(const Node& view, const Shape& source) {
  Node back{view.op == Op::broadcast ? Op::sum : view.op, view.type, source, {}, view.integers};
  std::vector<std::int64_t>& k = back.integers;
  if (view.op == Op::shift) k[1] *= -k[2];
  if (view.op == Op::roll) k[1] = (source[k[0]] - k[1]) % source[k[0]];
  if (view.op == Op::shear) k[2] = -k[2];
  for (std::int64_t axis = 0; view.op == Op::transpose && axis < std::ssize(k); ++axis) k[view.integers[axis]] = axis;
  return back;
}

}  // namespace whitecap::plan::pipeline
