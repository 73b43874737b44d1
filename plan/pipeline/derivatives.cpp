// Forward and reverse derivatives, by the chain rule over the primitives.
//
// A complex value counts as two real ones. So the gradient of x + iy is dL/dx + i·dL/dy, and a product's adjoint
// multiplies by the conjugate.
#include <numbers>
#include <stdexcept>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

using kernels::Function;
using Change = std::optional<Value>;  ///< Nothing stands for zero.

/// t times the partial derivative of the function node y by its operand k. It serves both directions.
Change times_partial(Value y, std::size_t k, Value t) {
  const Value a = y.operand(0);
  const Value b = y.operand(y->operands.size() > 1 ? 1 : 0);
  const Value own = y.operand(k);
  const Value other = k == 0 ? b : a;
  const Value zero = constant(*y.graph, 0);
  const Value one = constant(*y.graph, 1);
  const auto unless_zero = [&](Value x) { return where(apply(Function::equal, {x, zero}), one, x); };
  switch (y->function()) {
    case Function::sqrt:
      return t / (y * 2);
    case Function::abs:
      return t * apply("sign", {a});
    case Function::exp:
      return t * y;
    case Function::expm1:
      return t * (y + one);
    case Function::log:
      return t / a;
    case Function::log2:
      return t / a * std::numbers::log2e;
    case Function::log10:
      return t / a * std::numbers::log10e;
    case Function::log1p:
      return t / (a + one);
    case Function::sin:
      return t * apply(Function::cos, {a});
    case Function::cos:
      return -t * apply(Function::sin, {a});
    case Function::tanh:
      return t * (one - y * y);
    case Function::round_to_f32:
    case Function::round_to_f16:
    case Function::round_to_bf16:
      return t;
    case Function::divide:
      return (k == 0 ? t : -t * y) / b;
    case Function::hypot:  // As in PyTorch, the absolute value and the angle of 0 have the derivative 0.
      return t * (own / unless_zero(y));
    case Function::atan2: {
      const Value radius = unless_zero(apply(Function::hypot, {a, b}));
      return (k == 0 ? t : -t) * (other / radius / radius);
    }
    case Function::pow:
      if (k == 1) return t * y * apply(Function::log, {unless_zero(a)});
      return t * b * apply(Function::pow, {a, unless_zero(b) - one});
    case Function::fmod:
      return k == 0 ? t : t * apply("rint", {(y - a) / b});
    case Function::copysign:
      return k == 0 ? Change(t * apply(Function::copysign, {one, a}) * apply(Function::copysign, {one, b})) : Change();
    case Function::minimum:
    case Function::maximum:
      return where(apply(Function::equal, {a, b}), t * 0.5, where(apply(Function::equal, {own, y}), t, zero));
    case Function::select:
      return k == 0 ? Change() : k == 1 ? where(a, t, zero) : where(a, zero, t);
    default:
      return std::nullopt;
  }
}

/// The operation of a linear node with one operand, applied to x instead.
Value applied_to(Node node, Value x) {
  node.operands = {x.id};
  if (node.op != Op::transform) node.type = x->type;
  return make(*x.graph, node);
}

/// Each term's share in the maximum y. As in PyTorch and JAX, those that equal it share evenly.
Value shares_of(Value y) {
  const Value attains = retyped(apply(Function::equal, {y.operand(0), y}), y->type);
  return attains / make(*y.graph, {Op::sum, y->type, y->shape, {attains.id}});
}

/// What a change t of operand k does to y.
Change forward(Value y, std::size_t k, Value t) {
  switch (y->op) {
    case Op::retype:
      return y->integers.empty() ? Change(t) : Change();
    case Op::add:
      return t;
    case Op::multiply:
      return t * y.operand(1 - k);
    case Op::real:
      return real(t);
    case Op::imaginary:
      return imaginary(t);
    case Op::join:
      return k == 0 ? t : join(constant(*y.graph, 0), t);
    case Op::function:
      return times_partial(y, k, t);
    case Op::maximum:
      return make(*y.graph, {Op::sum, y->type, y->shape, {(t * shares_of(y)).id}});
    default:
      return applied_to((*y.graph)[y.id], t);
  }
}

/// What the gradient g of y adds to that of operand k.
Change backward(Value y, std::size_t k, Value g) {
  switch (y->op) {
    case Op::add:
    case Op::real:
      return g;
    case Op::multiply:
      return g * conjugate(y.operand(1 - k));
    case Op::imaginary:
      return join(constant(*y.graph, 0), g);
    case Op::join:
      return k == 0 ? real(g) : imaginary(g);
    case Op::sum:
      return broadcast(g, y.operand(0)->shape);
    case Op::maximum:
      return g * shares_of(y);
    case Op::transform:
      return adjoint_transform(y, g);
    default:
      return is_view(y->op) ? applied_to(undone((*y.graph)[y.id], y.operand(0)->shape), g) : forward(y, k, g);
  }
}

/// Adds to the change of x, which has the type of x.
void accumulate(Change& total, const Change& term, Value x) {
  if (!term) return;
  const Value fitted = retyped(x->type.is_complex() ? *term : real(*term), x->type);
  total = total ? *total + fitted : fitted;
}

Value or_zeros(const Change& change, Value x) { return change ? *change : zeros(*x.graph, x->type, x->shape); }

Value differentiable(Graph& graph, Id id, std::size_t number) {
  if (graph[id].type.is_floating()) return {&graph, id};
  throw std::invalid_argument("input " + std::to_string(number) + " is " + name_of(graph[id].type) +
                              ", which has no derivative");
}

}  // namespace

Graph jvp(const Graph& graph, const Mask& inputs) {
  Graph derived = graph;
  derived.outputs.clear();
  std::vector<Change> tangents(graph.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i]) continue;
    const Value x = differentiable(derived, graph.inputs[i], i);
    tangents[x.id] = input(derived, x->type, x->shape);
  }
  const std::vector<bool> live = graph.live();
  for (Id id = 0; id < graph.size(); ++id) {
    const Value y{&derived, id};
    for (std::size_t k = 0; live[id] && y->type.is_floating() && k < y->operands.size(); ++k) {
      if (const Change& t = tangents[y->operands[k]]) accumulate(tangents[id], forward(y, k, *t), y);
    }
  }
  for (const Id output : graph.outputs) add_output(or_zeros(tangents[output], {&derived, output}));
  return derived;
}

Graph vjp(const Graph& graph, const Mask& inputs, const Mask& outputs) {
  Graph derived = graph;
  derived.outputs.clear();
  std::vector<bool> wanted(graph.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i]) wanted[differentiable(derived, graph.inputs[i], i).id] = true;
  }
  for (Id id = 0; id < graph.size(); ++id) {
    for (const Id operand : graph[id].operands)
      wanted[id] = wanted[id] || (wanted[operand] && graph[id].type.is_floating());
  }
  std::vector<Change> gradients(graph.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (!outputs[i]) continue;
    const Value y{&derived, graph.outputs[i]};
    const Value given = input(derived, y->type, y->shape);
    if (y->type.is_floating()) accumulate(gradients[y.id], given, y);
  }
  for (Id id = graph.size(); id-- > 0;) {
    const Value y{&derived, id};
    for (std::size_t k = 0; gradients[id] && k < y->operands.size(); ++k) {
      if (wanted[y->operands[k]]) accumulate(gradients[y->operands[k]], backward(y, k, *gradients[id]), y.operand(k));
    }
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i]) add_output(or_zeros(gradients[graph.inputs[i]], {&derived, graph.inputs[i]}));
  }
  return derived;
}

}  // namespace whitecap::plan::pipeline
