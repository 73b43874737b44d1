#include "plan/pipeline/graph.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace whitecap::plan::pipeline {
namespace {

constexpr std::int64_t farthest = 4 * max_elements;

bool in_range(std::int64_t value, std::int64_t begin, std::int64_t end) { return value >= begin && value < end; }

/// Whether each axis has the same length in both shapes, or is excused.
template <class Excused>
bool agree(const Shape& a, const Shape& b, const Excused& excused) {
  if (a.size() != b.size()) return false;
  for (std::int64_t axis = 0; axis < std::ssize(a); ++axis) {
    if (a[axis] != b[axis] && !excused(axis)) return false;
  }
  return true;
}

bool is_valid_source(const Graph& graph, const Node& node) {
  const std::vector<std::int64_t>& k = node.integers;
  if (node.op == Op::arange) return k.empty() && node.shape.size() == 1 && !node.type.is_complex();
  if (k.size() != 1) return false;
  if (node.op == Op::input) return k[0] == std::ssize(graph.inputs) && !node.type.weak;
  return node.shape.empty() && (node.op == Op::scalar ? k[0] == std::ssize(graph.scalars) : !node.type.is_complex());
}

bool is_valid_elementwise(const Graph& graph, const Node& node) {
  const bool function = node.op == Op::function;
  const bool stops_gradient = node.op == Op::retype && node.integers == Shape{1};
  if (node.integers.size() != (function || stops_gradient ? 1 : 0)) return false;
  if (function && !in_range(node.integers[0], 0, kernels::function_count)) return false;
  const bool binary = node.op == Op::add || node.op == Op::multiply || node.op == Op::join;
  if (std::ssize(node.operands) != (function ? arity(node.function()) : binary ? 2 : 1)) return false;
  bool complex = false;
  for (const Id operand : node.operands) {
    if (graph[operand].shape != node.shape) return false;
    complex = complex || graph[operand].type.is_complex();
  }
  if (function || node.op == Op::join) return !complex && node.type.is_complex() != function;
  if (node.op == Op::real || node.op == Op::imaginary) return !node.type.is_complex();
  return !complex || node.type.is_complex();
}

bool is_valid_draw(const Graph& graph, const Node& node) {
  const auto is_index = [&](Id x) { return graph[x].shape == node.shape && source_of_integer(graph, x); };
  return node.integers.size() == 1 && in_range(node.integers[0], kernels::field_mode, kernels::routine_count) &&
         node.operands.size() == 3 && std::ranges::all_of(node.operands, is_index) && node.type.is_floating() &&
         node.type.is_complex() == (node.routine() == kernels::field_mode);
}

bool is_valid_view(const Node& node, const Node& x) {
  const std::vector<std::int64_t>& k = node.integers;
  const auto rank = std::ssize(node.shape);
  const auto along = [&](std::size_t count) {
    return k.size() == count && in_range(k[0], 0, rank) &&
           agree(node.shape, x.shape, [&](auto a) { return a == k[0]; });
  };
  switch (node.op) {
    case Op::shift:
      return along(3) && in_range(k[1], -farthest, farthest) && (k[2] == 1 || k[2] == -1);
    case Op::roll:
      return along(2) && node.shape == x.shape && in_range(k[1], 0, x.shape[k[0]]);
    case Op::shear:
      return along(3) && in_range(k[1], 0, rank) && k[1] != k[0] && (k[2] == 1 || k[2] == -1);
    case Op::transpose: {
      std::vector<std::int64_t> axes(rank);
      std::iota(axes.begin(), axes.end(), 0);
      return std::ssize(x.shape) == rank && std::ranges::is_permutation(k, axes) &&
             std::ranges::all_of(axes, [&](auto a) { return node.shape[a] == x.shape[k[a]]; });
    }
    case Op::reshape:
      return k.empty() && elements(node.shape) == elements(x.shape);
    default:
      return k.empty() && agree(node.shape, x.shape, [&](auto a) { return x.shape[a] == 1; });
  }
}

bool is_valid_transform(const Node& node, const Node& x) {
  const std::vector<std::int64_t>& k = node.integers;
  if (k.size() < 4 || k.size() % 2 != 0 || !in_range(k[0], 0, 4) || !in_range(k[1], 0, k[0] == 0 ? 2 : 1)) return false;
  std::vector<bool> seen(x.shape.size());
  for (std::size_t i = 2; i < k.size(); i += 2) {
    if (!in_range(k[i], 0, std::ssize(seen)) || seen[k[i]] || !in_range(k[i + 1], 0, 8)) return false;
    seen[k[i]] = true;
  }
  const Transform t = Transform::of(node);
  const bool from_spectrum = t.kind == Kind::c2r;
  Shape signal = from_spectrum ? node.shape : x.shape;
  if (node.shape.size() != x.shape.size() || std::ranges::any_of(t.axes, [&](int a) { return signal[a] < 2; }))
    return false;
  if (is_halved(t.kind)) signal[t.axes.back()] = signal[t.axes.back()] / 2 + 1;
  return signal == (from_spectrum ? x.shape : node.shape) && node.type.is_floating() &&
         node.type.is_complex() == (t.kind == Kind::c2c || t.kind == Kind::r2c) &&
         (!x.type.is_complex() || t.kind == Kind::c2c || from_spectrum);
}

bool is_valid(const Graph& graph, const Node& node) {
  if (!std::ranges::all_of(node.operands, [&](Id id) { return in_range(id, 0, graph.size()); })) return false;
  if (node.op <= Op::arange) return node.operands.empty() && is_valid_source(graph, node);
  if (node.op == Op::draw) return is_valid_draw(graph, node);
  if (is_elementwise(node.op)) return is_valid_elementwise(graph, node);
  if (node.operands.size() != 1) return false;
  const Node& x = graph[node.operands[0]];
  if (node.op == Op::transform) return is_valid_transform(node, x);
  if (node.type.is_complex() != x.type.is_complex()) return false;
  if (is_view(node.op)) return is_valid_view(node, x);
  if (node.op == Op::maximum && (x.type.is_complex() || (elements(x.shape) == 0 && elements(node.shape) > 0)))
    return false;
  return node.integers.empty() && agree(node.shape, x.shape, [&](auto a) { return node.shape[a] == 1; });
}

}  // namespace

double Node::number() const { return std::bit_cast<double>(integers[0]); }

Transform Transform::of(const Node& node) {
  Transform transform{static_cast<Kind>(node.integers[0]), node.integers[1] != 0};
  for (std::size_t i = 2; i < node.integers.size(); i += 2) {
    transform.axes.push_back(static_cast<int>(node.integers[i]));
    transform.symmetries.push_back(static_cast<Symmetry>(node.integers[i + 1]));
  }
  return transform;
}

std::vector<std::int64_t> Transform::integers() const {
  std::vector<std::int64_t> all{static_cast<int>(kind), kind == Kind::c2c && inverse ? 1 : 0};
  for (std::size_t i = 0; i < axes.size(); ++i)
    all.insert(all.end(), {axes[i], kind == Kind::r2r ? static_cast<int>(symmetries[i]) : 0});
  return all;
}

Graph::Graph(const Graph& other)
    : inputs(other.inputs),
      scalars(other.scalars),
      outputs(other.outputs),
      limit(other.limit),
      ids_(other.ids_),
      nodes_(ids_.size()) {
  for (const auto& [node, id] : ids_) nodes_[id] = &node;
}

Graph& Graph::operator=(Graph other) {
  inputs.swap(other.inputs);
  scalars.swap(other.scalars);
  outputs.swap(other.outputs);
  limit = other.limit;
  ids_.swap(other.ids_);
  nodes_.swap(other.nodes_);
  return *this;
}

Id Graph::add(const Node& node) {
  check_shape(node.shape);
  if (!is_valid(*this, node)) throw std::invalid_argument("value " + std::to_string(size()) + " is ill-formed");
  if (const auto known = ids_.find(node); known != ids_.end()) return known->second;
  if (size() >= limit)
    throw std::length_error("the pipeline is past the limit of " + std::to_string(max_nodes) + " values");
  const Id id = size();
  nodes_.push_back(&ids_.emplace(node, id).first->first);
  if (node.op == Op::input) inputs.push_back(id);
  if (node.op == Op::scalar) scalars.push_back(id);
  return id;
}

std::vector<bool> Graph::live() const {
  std::vector<bool> live(nodes_.size());
  for (const Id output : outputs) live[output] = true;
  for (Id id = size(); id-- > 0;) {
    for (const Id operand : nodes_[id]->operands) live[operand] = live[operand] || live[id];
  }
  return live;
}

std::vector<bool> Graph::kept() const {
  std::vector<bool> kept = live();
  for (const Id id : inputs) kept[id] = true;
  for (const Id id : scalars) kept[id] = true;
  return kept;
}

bool pads(const Node& shift, const Shape& source) {
  const std::vector<std::int64_t>& k = shift.integers;
  const auto [least, most] = std::minmax({k[1], k[1] + k[2] * (shift.shape[k[0]] - 1)});
  return least < 0 || most >= source[k[0]];
}

std::optional<Id> source_of_integer(const Graph& graph, Id id) {
  while (graph[id].op == Op::retype || is_view(graph[id].op)) id = graph[id].operands[0];
  const Node& node = graph[id];
  if (node.op == Op::constant) return std::abs(node.number()) <= 0x1p53 ? std::optional(id) : std::nullopt;
  return node.op <= Op::arange && node.type.category == Category::integer && is_wide(node.type) ? std::optional(id)
                                                                                                : std::nullopt;
}

std::int64_t elements(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

std::string to_string(const Shape& shape) {
  std::string text;
  for (const std::int64_t length : shape) text += (text.empty() ? "" : ", ") + std::to_string(length);
  return "(" + text + (shape.size() == 1 ? ",)" : ")");
}

void check_shape(const Shape& shape) {
  if (shape.size() > max_axes)
    throw std::length_error(std::to_string(shape.size()) + " axes: the limit is " + std::to_string(max_axes));
  std::int64_t count = 1;
  for (const std::int64_t length : shape) {
    if (length < 0) throw std::invalid_argument("the shape " + to_string(shape) + " has a negative length");
    if (length > max_elements / count)
      throw std::length_error("the shape " + to_string(shape) + " is past the limit of 2^40 elements");
    count *= std::max<std::int64_t>(length, 1);
  }
}

}  // namespace whitecap::plan::pipeline
