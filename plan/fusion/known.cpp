#include "plan/fusion/known.hpp"

#include <algorithm>
#include <cmath>

namespace whitecap::plan::fusion {
namespace {

using kernels::Function;
using pipeline::Id;
using pipeline::Node;
using pipeline::Op;

constexpr double largest_whole = 0x1p24;
/// Constants within this factor of 1, and results below its cube, are far from the ends of f32's range.
constexpr double moderate = 1e10;
constexpr double too_close = 1e-5;
constexpr std::int64_t longest_table = 1 << 16;

bool is_short_line(const Node& node) {
  return std::ranges::count(node.shape, 1) + 1 >= std::ssize(node.shape) &&
         pipeline::elements(node.shape) <= longest_table;
}

}  // namespace

Known::Known(const pipeline::Graph& graph) : graph_(graph) {
  for (Id id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    Facts facts = std::ranges::all_of(node.operands, [&](Id x) { return facts_[x].known; }) ? facts_of(node) : Facts();
    facts.known = facts.known && !node.type.is_complex();
    facts.whole = facts.whole && facts.largest <= largest_whole;
    facts.suits_f32 = facts.known && facts.suits_f32 && facts.largest < moderate * moderate * moderate &&
                      std::ranges::all_of(node.operands, [&](Id x) { return facts_[x].suits_f32; });
    facts_.push_back(facts);
  }
}

Known::Facts Known::facts_of(const Node& node) const {
  if (node.op == Op::arange)
    return {true, node.shape[0] <= static_cast<std::int64_t>(largest_whole), true, true,
            static_cast<double>(node.shape[0])};
  if (node.op == Op::constant) {
    const double size = std::abs(node.number());
    return {std::isfinite(size), size == 0 || (size > 1 / moderate && size < moderate), size == std::floor(size),
            node.number() >= 0, size};
  }
  if (node.operands.empty() || combines(node.op)) return {};
  const Facts& a = facts_[node.operands.front()];
  const Facts& b = facts_[node.operands.back()];
  const bool whole = a.whole && b.whole;
  const bool nonnegative = a.nonnegative && b.nonnegative;
  if (node.op == Op::add) return {whole || nonnegative, true, whole, nonnegative, a.largest + b.largest};
  if (node.op == Op::multiply)
    return {true, true, whole, nonnegative || node.operands[0] == node.operands[1], a.largest * b.largest};
  if (node.op == Op::negate) return {true, true, a.whole, false, a.largest};
  if (node.op == Op::function) return facts_of_function(node);
  return node.op == Op::retype || is_view(node.op) ? a : Facts();
}

Known::Facts Known::facts_of_function(const Node& node) const {
  const Facts& a = facts_[node.operands[node.operands.size() == 3 ? 1 : 0]];
  const Facts& b = facts_[node.operands.back()];
  const auto is_held = [&](Id x) {
    while (graph_[x].op == Op::broadcast || graph_[x].op == Op::reshape) x = graph_[x].operands[0];
    return facts_[x].whole ||
           (graph_[x].op == Op::constant && static_cast<float>(graph_[x].number()) == graph_[x].number());
  };
  if (compares(node)) return {true, std::ranges::all_of(node.operands, is_held), true, true, 1};
  switch (node.function()) {
    case Function::round_to_f32:
      return a;
    case Function::abs:
      return {true, true, a.whole, true, a.largest};
    case Function::sqrt:
      return {a.nonnegative, true, false, true, std::sqrt(a.largest)};
    case Function::divide:
      return {true, true, false, a.nonnegative && b.nonnegative, a.largest * (b.whole ? 1 : moderate)};
    case Function::minimum:
    case Function::maximum:
    case Function::select:
      return {true, true, a.whole && b.whole, a.nonnegative && b.nonnegative, std::max(a.largest, b.largest)};
    default:
      return {};
  }
}

const std::vector<double>& Known::table(Id id) {
  if (const auto found = tables_.find(id); found != tables_.end()) return found->second;
  const Node& node = graph_[id];
  std::vector<double> values(pipeline::elements(node.shape), NAN);
  // Only a line's elements repeat in the order of its table.
  const bool plain = !is_view(node.op) || node.op == Op::broadcast ||
                     (node.op == Op::reshape && is_short_line(graph_[node.operands[0]]));
  std::vector<const std::vector<double>*> operands;
  for (std::size_t k = 0; plain && k < node.operands.size(); ++k) operands.push_back(&table(node.operands[k]));
  for (std::size_t i = 0; plain && i < values.size(); ++i) {
    std::array<double, 3> x{};
    for (std::size_t k = 0; k < operands.size(); ++k) x[k] = (*operands[k])[i % operands[k]->size()];
    const bool close = compares(node) && !facts_[id].suits_f32 && std::abs(x[0] - x[1]) <= too_close * std::abs(x[0]);
    if (close || std::isnan(x[0]) || std::isnan(x[1]) || std::isnan(x[2])) continue;
    values[i] = node.op == Op::arange     ? static_cast<double>(i)
                : node.op == Op::constant ? node.number()
                : node.op == Op::add      ? x[0] + x[1]
                : node.op == Op::multiply ? x[0] * x[1]
                : node.op == Op::negate   ? -x[0]
                : node.op == Op::function ? kernels::evaluate(node.function(), x[0], x[1], x[2])
                                          : x[0];
  }
  return tables_[id] = std::move(values);
}

std::optional<Box> Known::where_true(Id id) {
  const Node& node = graph_[id];
  const std::int64_t n = pipeline::elements(node.shape);
  if (!facts_[id].known || node.type.category != pipeline::Category::boolean || !is_short_line(node) || n < 2)
    return std::nullopt;
  // What is left of the circle without its longest run of falsehoods.
  const std::vector<double>& values = table(id);
  std::int64_t longest = 0;
  std::int64_t after = 0;
  for (std::int64_t i = 0, run = 0; i < 2 * n && longest + 1 < n; ++i) {
    run = values[i % n] == 0 ? run + 1 : 0;
    if (run <= longest) continue;
    longest = run;
    after = i + 1;
  }
  Box box = whole(node.shape);
  box[std::ranges::find(node.shape, n) - node.shape.begin()] = around(after, n - longest, n);
  return box;
}

}  // namespace whitecap::plan::fusion
