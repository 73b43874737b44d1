#include "plan/pipeline/scalars.hpp"

#include <algorithm>
#include <array>
#include <complex>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

using Number = std::complex<double>;

Number value_of(const Graph& graph, const Node& node, const std::vector<Number>& earlier) {
  std::array<Number, 3> x;
  std::ranges::transform(node.operands, x.begin(), [&](Id operand) { return earlier[operand]; });
  const auto is_real = [&](int k) { return !graph[node.operands[k]].type.is_complex(); };
  switch (node.op) {
    case Op::constant:
      return node.number();
    case Op::add:
      return x[0] + x[1];
    case Op::multiply:
      return is_real(0) ? x[0].real() * x[1] : is_real(1) ? x[0] * x[1].real() : x[0] * x[1];
    case Op::negate:
      return -x[0];
    case Op::conjugate:
      return std::conj(x[0]);
    case Op::real:
      return x[0].real();
    case Op::imaginary:
      return x[0].imag();
    case Op::join:
      return {x[0].real(), x[1].real()};
    case Op::function:
      return kernels::evaluate(node.function(), x[0].real(), x[1].real(), x[2].real());
    default:
      return x[0];
  }
}

}  // namespace

Hoisted hoist_scalars(const Graph& graph) {
  Hoisted result;
  result.on_host.limit = INT32_MAX;
  std::vector<std::optional<Id>> on_host(graph.size());
  std::vector<bool> varies(graph.size());
  std::vector<bool> reaches_kernel(graph.size());
  // A draw must see that its seed is an integer, so a change of type stays in the kernel.
  const auto is_hoisted = [&](Id id) { return on_host[id] && varies[id] && graph[id].op != Op::retype; };
  const std::vector<bool> kept = graph.kept();
  for (Id id = 0; id < graph.size(); ++id) {
    if (!kept[id]) continue;
    Node node = graph[id];
    varies[id] = node.op == Op::scalar || std::ranges::any_of(node.operands, [&](Id x) { return varies[x]; });
    const bool is_arithmetic = is_elementwise(node.op) && node.op != Op::draw && node.type.weak &&
                               std::ranges::all_of(node.operands, [&](Id x) { return on_host[x].has_value(); });
    if (is_arithmetic || node.op == Op::scalar || node.op == Op::constant) {
      for (Id& operand : node.operands) operand = on_host[operand].value_or(0);
      on_host[id] = result.on_host.add(node);
    }
    for (const Id operand : graph[id].operands) reaches_kernel[operand] = reaches_kernel[operand] || !is_hoisted(id);
  }
  for (const Id output : graph.outputs) reaches_kernel[output] = true;

  result.graph = rewritten(graph, [&](Graph& copy, Id id, const Node& node) {
    if (!is_hoisted(id)) return make(copy, node);
    if (!reaches_kernel[id]) return zeros(copy, node.type, {});
    result.on_host.outputs.push_back(on_host[id].value_or(0));
    return make(copy, {Op::scalar, node.type, {}, {}, {std::ssize(copy.scalars)}});
  });
  return result;
}

std::vector<double> evaluate_scalars(const Graph& on_host, const double* given) {
  std::vector<Number> values(on_host.size());
  for (Id id = 0; id < on_host.size(); ++id) {
    const Node& node = on_host[id];
    values[id] = node.op == Op::scalar ? Number(given[2 * node.integers[0]], given[2 * node.integers[0] + 1])
                                       : value_of(on_host, node, values);
    if (!node.type.is_complex()) values[id].imag(0);
  }
  std::vector<double> parts;
  parts.reserve(2 * on_host.outputs.size());
  for (const Id output : on_host.outputs) parts.insert(parts.end(), {values[output].real(), values[output].imag()});
  return parts;
}

}  // namespace whitecap::plan::pipeline
