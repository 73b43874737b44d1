#include "plan/fusion/evaluator.hpp"

#include <algorithm>

#include "kernels/fft/steps.hpp"
#include "kernels/ir/routines.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::fusion {
namespace {

bool same(const Index& a, const Index& b) {
  const Index difference = a - b;
  return difference.is_constant() && difference.constant() == 0;
}

/// Axes are taken in the shortest runs that have as many elements in both shapes, so most need no division.
Indices reshaped(const Shape& shape, const Shape& source, const Indices& indices) {
  Indices result(source.size());
  for (auto axis = std::ssize(shape), other = std::ssize(source); axis > 0 && other > 0;) {
    Index flat;
    std::int64_t count = 1;
    std::int64_t other_count = 1;
    const auto last = other;
    do {
      if (count <= other_count && axis > 0) {
        flat = flat + indices[--axis] * count;
        count *= shape[axis];
      } else {
        other_count *= source[--other];
      }
    } while (count != other_count);
    std::int64_t faster = 1;
    for (auto k = last; k-- > other; faster *= source[k]) result[k] = kernels::digit_of(flat, faster, source[k]);
  }
  return result;
}

}  // namespace

bool equal(const Indices& a, const Indices& b) { return std::ranges::equal(a, b, same); }

Evaluator::Evaluator(const Graph& graph, const std::vector<bool>& leaves, kernels::Builder& builder, Leaf leaf,
                     IntegerLeaf integer_leaf)
    : graph_(graph),
      leaves_(leaves),
      builder_(builder),
      leaf_(std::move(leaf)),
      integer_leaf_(std::move(integer_leaf)) {}

Complex Evaluator::value(Id id, const Indices& indices, const Flag& guard) {
  if (guard.never()) return {};
  for (auto [known, end] = known_.equal_range(id); known != end; ++known) {
    if (known->second.guard.value() == guard.value() && equal(known->second.indices, indices))
      return known->second.value;
  }
  const Complex result = leaves_[id] ? leaf_(id, indices, guard) : definition(id, indices, guard);
  known_.emplace(id, Known{indices, guard, result});
  return result;
}

Complex Evaluator::definition(Id id, const Indices& indices, const Flag& guard) {
  const Node& node = graph_[id];
  if (node.op == Op::constant) return {kernels::literal(builder_, node.number())};
  if (node.op == Op::arange) return {kernels::to_real(builder_, indices[0])};
  if (node.op == Op::draw) return draw(node, indices, guard);
  Indices reflected = node.op == Op::add ? indices : Indices();
  const std::optional<Id> mirrored = node.op == Op::add ? follow_reflection(id, reflected) : std::nullopt;
  if (is_elementwise(node.op) && !mirrored) return elementwise(node, indices, guard);
  path_.push_back(id);
  Complex result;
  if (mirrored) {
    result = value(*mirrored, reflected, guard);
  } else if (is_reduction(node.op)) {
    result = reduction(node, indices, guard);
  } else {
    Flag inside = true;
    const Indices source = follow(node, graph_[node.operands[0]].shape, indices, guard, inside);
    result = masked(builder_, value(node.operands[0], source, guard & inside), inside);
  }
  path_.pop_back();
  return result;
}

Complex Evaluator::elementwise(const Node& node, const Indices& indices, const Flag& guard) {
  std::array<Complex, 3> x;
  for (std::size_t k = 0; k < node.operands.size(); ++k) x[k] = value(node.operands[k], indices, guard);
  switch (node.op) {
    case Op::add:
      return x[0] + x[1];
    case Op::multiply:
      return x[0] * x[1];
    case Op::negate:
      return {-x[0].re, -x[0].im};
    case Op::conjugate:
      return conj(x[0]);
    case Op::real:
      return {x[0].re};
    case Op::imaginary:
      return {x[0].im};
    case Op::join:
      return {x[0].re, x[1].re};
    case Op::function:
      return {kernels::apply(
          builder_, node.function(),
          std::span<const kernels::Real>(std::array{x[0].re, x[1].re, x[2].re}).first(node.operands.size()))};
    default:
      return x[0];
  }
}

// These routines are safe at any indices. With no guard, a compiler can share their work between neighbours.
Complex Evaluator::draw(const Node& node, const Indices& indices, const Flag& guard) {
  const auto operand = [&](int k) { return integer(node.operands[k], indices, guard); };
  const Index place = operand(2);
  const int group = facts_of(node.routine()).group;
  const std::array values{operand(0).value(builder_), operand(1).value(builder_), (place / group).value(builder_),
                          (place % group).value(builder_)};
  const Complex z = call(builder_, node.routine(), {}, values, true);
  return {z.re, node.type.is_complex() ? z.im : kernels::Real()};
}

Index Evaluator::integer(Id id, const Indices& indices, const Flag& guard) {
  const Node& node = graph_[id];
  if (guard.never()) return 0;
  if (node.op == Op::constant) return static_cast<std::int64_t>(node.number());
  if (node.op == Op::arange) return indices[0];
  if (node.operands.empty()) return {builder_, integer_leaf_(id, indices, guard)};
  if (node.op == Op::retype) return integer(node.operands[0], indices, guard);
  path_.push_back(id);
  Flag inside = true;
  const Indices source = follow(node, graph_[node.operands[0]].shape, indices, guard, inside);
  const Index result = integer(node.operands[0], source, guard & inside);
  path_.pop_back();
  return result;
}

// Padding by reflection is a sum of three views, each with a guard. Reflecting the index takes one load and none.
std::optional<Id> Evaluator::follow_reflection(Id id, Indices& indices) const {
  const std::optional<pipeline::Concatenation> joined = as_concatenation(graph_, id, 3);
  if (!joined || joined->pieces.size() != 3) return std::nullopt;
  const int axis = joined->axis;
  const Id x = joined->pieces[1];
  const std::int64_t last = graph_[x].shape[axis] - 1;
  const std::int64_t before = graph_[joined->pieces[0]].shape[axis];
  const auto is_image = [&](Id piece, std::int64_t start) {
    const Node& image = graph_[piece];
    return image.op == Op::shift && image.operands[0] == x && image.integers == Shape{axis, start, -1} &&
           image.shape[axis] <= last;
  };
  if (!is_image(joined->pieces[0], before) || !is_image(joined->pieces[2], last - 1)) return std::nullopt;
  const Index i = indices[axis] - before;
  const Index size = minimum(i, i * -1) * -1;
  indices[axis] = minimum(size, Index(2 * last) - size).within(0, last);
  return x;
}

Complex Evaluator::reduction(const Node& node, Indices indices, const Flag& guard) {
  const Shape& source = graph_[node.operands[0]].shape;
  std::vector<Complex> terms(pipeline::elements(source) / pipeline::elements(node.shape));
  for (std::int64_t t = 0; t < std::ssize(terms); ++t) {
    for (std::int64_t axis = std::ssize(source), rest = t; axis-- > 0;) {
      if (source[axis] == node.shape[axis]) continue;
      indices[axis] = rest % source[axis];
      rest /= source[axis];
    }
    terms[t] = value(node.operands[0], indices, guard);
  }
  return kernels::reduced(builder_, std::move(terms), node.op == Op::maximum);
}

// Rolls of rolls are added up, so that one that undoes another gives back the very same index.
Index Evaluator::rolled(Index index, std::int64_t shift, std::int64_t length, const Flag& guard) {
  const auto earlier =
      std::ranges::find_if(rolls_, [&](const Roll& r) { return r.length == length && same(r.rolled, index); });
  if (earlier != rolls_.end()) {
    index = earlier->base;
    shift = (shift + earlier->shift) % length;
  }
  if (shift == 0) return index;
  if (!guard.always()) return (index + shift) % length;  // The index's bounds hold only under the guard.
  return rolls_.emplace_back(Roll{(index + shift) % length, index, shift, length}).rolled;
}

Indices Evaluator::follow(const Node& view, const Shape& source, Indices indices, const Flag& guard, Flag& inside) {
  const std::vector<std::int64_t>& k = view.integers;
  if (view.op == Op::reshape) return reshaped(view.shape, source, indices);
  if (view.op == Op::roll) indices[k[0]] = rolled(indices[k[0]], k[1], source[k[0]], guard);
  if (view.op == Op::shift || view.op == Op::shear) {
    Index& index = indices[k[0]];
    index = view.op == Op::shift ? index * k[2] + k[1] : index + indices[k[1]] * k[2];
    const Flag in_source = in_range(index, 0, source[k[0]]);
    index = in_source.never() ? 0 : index.within(0, source[k[0]] - 1);
    inside = inside & in_source;
  }
  const Indices given = indices;
  for (std::size_t axis = 0; axis < source.size(); ++axis) {
    if (view.op == Op::transpose) indices[k[axis]] = given[axis];
    if (view.op == Op::broadcast && source[axis] == 1) indices[axis] = 0;
  }
  return indices;
}

}  // namespace whitecap::plan::fusion
