// Adds primitives to a graph, leaving out those that do nothing.
#include <algorithm>
#include <bit>
#include <stdexcept>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

bool changes_nothing(const Node& node, const Node& x) {
  if (node.shape != x.shape) return false;
  switch (node.op) {
    case Op::retype:
    case Op::reshape:
    case Op::broadcast:
    case Op::sum:
    case Op::maximum:
      return node.type == x.type && node.integers.empty();
    case Op::conjugate:
    case Op::real:
      return !x.type.is_complex();
    case Op::shift:
      return node.integers[1] == 0 && node.integers[2] == 1;
    case Op::roll:
      return node.integers[1] == 0;
    case Op::transpose:
      return std::ranges::is_sorted(node.integers);
    default:
      return false;
  }
}

std::optional<Value> simpler(Graph& graph, const Node& node) {
  const Value x{&graph, node.operands[0]};
  if (changes_nothing(node, graph[x.id])) return x;
  if (x->op == node.op && (node.op == Op::negate || node.op == Op::conjugate)) return x.operand(0);
  if (node.op == Op::shift && constant_in(x) == 0) return zeros(graph, node.type, node.shape);
  if (x->op == node.op && (node.op == Op::reshape || node.op == Op::broadcast))
    return make(graph, {node.op, node.type, node.shape, x->operands});
  if (x->op == Op::join && (node.op == Op::real || node.op == Op::imaginary))
    return x.operand(node.op == Op::real ? 0 : 1);
  if (node.op == Op::imaginary && !x->type.is_complex()) return zeros(graph, node.type, node.shape);
  if (node.op != Op::add && node.op != Op::multiply) return std::nullopt;

  const Value y{&graph, node.operands[1]};
  const double neutral = node.op == Op::add ? 0 : 1;
  if (constant_in(x) == neutral) return y;
  if (constant_in(y) == neutral) return x;
  // |z|² needs no square root.
  if (node.op == Op::multiply && x.id == y.id && x->op == Op::function && x->function() == kernels::Function::hypot)
    return x.operand(0) * x.operand(0) + x.operand(1) * x.operand(1);
  return std::nullopt;
}

}  // namespace

Value make(Graph& graph, const Node& node) {
  if (!node.operands.empty()) {
    check_shape(node.shape);
    if (elements(node.shape) == 0 || elements(graph[node.operands[0]].shape) == 0)
      return zeros(graph, node.type, node.shape);
    if (const std::optional<Value> same = simpler(graph, node)) return retyped(*same, node.type);
  }
  return {&graph, graph.add(node)};
}

Value retyped(Value x, Type type) {
  return x->type == type ? x : Value{x.graph, x.graph->add({Op::retype, type, x->shape, {x.id}})};
}

Value input(Graph& graph, Type type, const Shape& shape) {
  return make(graph, {Op::input, type, shape, {}, {std::ssize(graph.inputs)}});
}

Value scalar(Graph& graph, Category category) {
  return make(graph, {Op::scalar, weak_type(category), {}, {}, {std::ssize(graph.scalars)}});
}

Value constant(Graph& graph, double number, Category category) {
  return make(graph, {Op::constant, weak_type(category), {}, {}, {std::bit_cast<std::int64_t>(number)}});
}

Value zeros(Graph& graph, Type type, const Shape& shape) {
  const Value zero = reshape(retyped(constant(graph, 0), type), Shape(shape.size(), 1));
  return zero->shape == shape ? zero : Value{&graph, graph.add({Op::broadcast, type, shape, {zero.id}})};
}

std::optional<double> constant_in(const Graph& graph, Id id) {
  const Node& x = graph[id];
  if (x.op == Op::broadcast || x.op == Op::reshape || x.op == Op::retype) return constant_in(graph, x.operands[0]);
  return x.op == Op::constant ? std::optional(x.number()) : std::nullopt;
}

void add_output(Value x) {
  if (x->type.category == Category::integer) {
    throw std::invalid_argument(std::string("an output cannot be ") + name_of(x->type) +
                                ": convert it to a floating-point type");
  }
  x.graph->outputs.push_back(retyped(x, {x->type.category, x->type.scalar}).id);
}

}  // namespace whitecap::plan::pipeline
