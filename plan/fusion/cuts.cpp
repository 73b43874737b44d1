#include "plan/fusion/cuts.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "kernels/ir/routines.hpp"
#include "plan/fusion/known.hpp"
#include "plan/fusion/unit_axes.hpp"
#include "plan/fusion/unstack.hpp"
#include "plan/pipeline/scalars.hpp"

namespace whitecap::plan::fusion {
namespace {

using pipeline::elements;

/// The most terms that are added wherever their sum is used.
constexpr std::int64_t most_inline_terms = 8;
/// The most operations for one element of one leaf. Each is emitted for every element that a thread holds.
constexpr std::size_t most_operations = 200;
/// A broadcast or padded value that takes more instructions than this is stored, if that saves enough of them to pay
/// for a launch.
constexpr double costly = 40;
constexpr double instructions_worth_a_launch = 2e8;

/// The most that one thread combines alone.
constexpr std::int64_t most_terms = 32;

std::int64_t terms_in(const Graph& graph, const Node& node) {
  const bool reduces = is_reduction(node.op) && elements(node.shape) > 0;
  return reduces ? elements(graph[node.operands[0]].shape) / elements(node.shape) : 1;
}

double instructions_in(const Node& node) {
  if (node.op == Op::draw) return facts_of(node.routine()).cost + facts_of(node.routine()).shared_cost;
  return node.op == Op::function ? cost_of(node.function(), kernels::Scalar::f32) : 2;
}

/// Copies a graph's live nodes, and follows the order of the axes in memory.
class Copier {
 public:
  explicit Copier(CutGraph& result)
      : graph_(result.graph), strides_(result.strides), destinations_(result.destinations) {
    graph_.limit = INT32_MAX;
  }

  void run(const Unstacked& unstacked, const std::vector<Shape>& given) {
    const Graph& graph = unstacked.graph;
    const std::vector<bool> kept = graph.kept();
    std::vector<Id> copies(kept.size());
    for (Id id = 0; id < graph.size(); ++id) {
      Node node = graph[id];
      if (!kept[id]) continue;
      for (Id& operand : node.operands) operand = copies[operand];
      copies[id] = graph_.add(node);
      follow_strides();
      if (node.op == Op::input) strides_[copies[id]] = given[node.integers[0]];
    }
    for (const Id output : graph.outputs) {
      Id id = copies[output];
      while (is_argument(graph_[id].op) || std::ranges::count(graph_.outputs, id) != 0)
        id = graph_.add({Op::retype, graph_[id].type, graph_[id].shape, {id}});
      follow_strides();
      const Piece& piece = unstacked.pieces[graph_.outputs.size()];
      strides_[id] = given[graph.inputs.size() + piece.output];
      destinations_.push_back({piece.output, std::inner_product(piece.origin.begin(), piece.origin.end(),
                                                                strides_[id].begin(), std::int64_t{0})});
      graph_.outputs.push_back(id);
    }
  }

 private:
  void follow_strides() {
    while (std::ssize(strides_) < graph_.size())
      strides_.push_back(strides_for(graph_[static_cast<Id>(strides_.size())]));
  }

  [[nodiscard]] Shape strides_for(const Node& node) const {
    if (node.operands.empty()) return node.op == Op::input ? Shape() : Shape(node.shape.size());
    const auto spread = [&](Id x) {
      return std::ranges::count_if(strides_[x], [](auto stride) { return stride != 0; });
    };
    const Id main = std::ranges::max(node.operands, {}, spread);
    const Shape& source = graph_[main].shape;
    Shape strides = strides_[main];
    if (node.op == Op::reshape) return reshaped_strides(node.shape, source, strides);
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      if (node.op == Op::transpose) strides[axis] = strides_[main][node.integers[axis]];
      if (node.op == Op::broadcast && source[axis] == 1) strides[axis] = 0;
    }
    const bool reordered = node.op == Op::transform || node.op == Op::shear;
    return reordered ? dense_strides(node.shape, slowest_first(strides)) : strides;
  }

  /// Axes of length 1 come and go without changing the order. Any other reshaping is taken to leave it row-major.
  static Shape reshaped_strides(const Shape& shape, const Shape& source, const Shape& given) {
    Shape strides(shape.size());
    for (std::size_t axis = 0, other = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) continue;
      while (source[other] == 1) ++other;
      if (source[other] != shape[axis]) return row_major_strides(shape);
      strides[axis] = given[other++];
    }
    return strides;
  }

  Graph& graph_;
  std::vector<Shape>& strides_;
  std::vector<Destination>& destinations_;
};

/// Chooses the leaves, in one sweep from the inputs to the outputs.
class Cutter {
 public:
  explicit Cutter(CutGraph& result)
      : graph_(result.graph),
        leaves_(result.leaves),
        f64_(result.f64),
        known_(graph_),
        expressions_(graph_.size()),
        follows_transform_(graph_.size()) {
    leaves_.resize(graph_.size());
    f64_.resize(graph_.size());
    for (const Id output : graph_.outputs) leaves_[output] = true;
  }

  void run() {
    const std::vector<bool> shared = shared_nodes();
    const std::vector<bool> is_part = only_joined();
    for (Id id = 0; id < graph_.size(); ++id) {
      if (graph_[id].op == Op::maximum) cut_what_is_compared(graph_[id].operands[0], shared);
    }
    for (Id id = 0; id < graph_.size(); ++id) {
      const Node& node = graph_[id];
      const bool mixes = is_reduction(node.op) || node.op == Op::broadcast;
      follows_transform_[id] =
          node.op == Op::transform ||
          (!mixes && std::ranges::any_of(node.operands, [&](Id x) { return follows_transform_[x]; }));
      if (is_argument(node.op) || node.op == Op::transform) {
        leaves_[id] = true;
        continue;
      }
      if (mixes || is_mostly_padding(node)) cut_before_spreading(node, mixes);
      if (terms_of(node) > most_inline_terms || is_long_reduction(graph_, id)) leaves_[id] = true;
      while (is_too_long(expressions_[id] = expression_of(id), node) && cut_longest_operand(node)) {
      }
      // A shared value made from several large arrays becomes a leaf, so that later passes read one array instead of
      // them all. That is free if one pass has all its uses.
      if (shared[id] && follows_transform_[id] && large_reads(id) > 1) leaves_[id] = true;
      // What is computed in f64 and then rounded is kept, so that its users can stay in f32.
      f64_[id] =
          computes_in_f64(id) || std::ranges::any_of(node.operands, [&](Id x) { return !leaves_[x] && f64_[x]; });
      if (f64_[id] && !is_wide(node.type) && !is_part[id]) leaves_[id] = true;
    }
    for (Id id = 0; id < graph_.size(); ++id) f64_[id] = f64_[id] || (leaves_[id] && is_wide(graph_[id].type));
  }

 private:
  /// The nodes that one element needs, each with a hash of the views through which it is seen.
  using Expression = std::set<std::pair<Id, std::uint64_t>>;

  /// The terms that one thread combines for this node: 1 unless it is a short reduction.
  [[nodiscard]] std::int64_t terms_of(const Node& node) const {
    const std::int64_t terms = terms_in(graph_, node);
    return terms > most_terms ? 1 : terms;
  }

  [[nodiscard]] bool computes_in_f64(Id id) const {
    const Node& node = graph_[id];
    const auto counts = [](pipeline::Type type) { return is_wide(type) && !type.weak; };
    if (known_.suits_f32(id)) return false;
    if (compares(node)) return counts(promoted(graph_[node.operands[0]].type, graph_[node.operands[1]].type));
    return counts(node.type) && (node.op == Op::add || node.op == Op::multiply || node.op == Op::function ||
                                 node.op == Op::draw || is_reduction(node.op));
  }

  /// The nodes that are used only as parts of complex values.
  [[nodiscard]] std::vector<bool> only_joined() const {
    std::vector<bool> joined(graph_.size(), true);
    for (Id id = 0; id < graph_.size(); ++id) {
      for (const Id operand : graph_[id].operands) joined[operand] = joined[operand] && graph_[id].op == Op::join;
    }
    return joined;
  }

  /// Those whose uses lead to different transforms, sums or outputs.
  [[nodiscard]] std::vector<bool> shared_nodes() const {
    constexpr Id none = -1;
    std::vector<Id> user(graph_.size(), none);
    std::vector<bool> shared(graph_.size());
    for (Id id = graph_.size(); id-- > 0;) {
      const Id owner = shared[id] || leaves_[id] || combines(graph_[id].op) ? id : user[id];
      for (const Id operand : graph_[id].operands) {
        const Id earlier = std::exchange(user[operand], owner);
        if (earlier != none && earlier != owner) shared[operand] = true;
      }
    }
    return shared;
  }

  [[nodiscard]] Expression expression_of(Id id) const {
    const Node& node = graph_[id];
    Expression all;
    if (!is_view(node.op) && node.op != Op::retype && node.op != Op::constant) all.emplace(id, 0);
    const auto add = [&](Id part, std::uint64_t hash) {
      if (is_elementwise(node.op) || graph_[part].shape.empty())
        return void(all.emplace(part, graph_[part].shape.empty() ? 0 : hash));
      for (std::int64_t term = 0; term < terms_of(node); ++term)
        all.emplace(part, (hash + id) * 0x9e3779b97f4a7c15 + term);
    };
    for (const Id operand : node.operands) {
      if (leaves_[operand]) {
        add(operand, 0);
        continue;
      }
      for (const auto& [part, hash] : expressions_[operand]) add(part, hash);
    }
    return all;
  }

  [[nodiscard]] bool is_too_long(const Expression& expression, const Node& node) const {
    std::array<std::set<Id>, 2> read;
    for (const auto& [part, hash] : expression) {
      if (leaves_[part] && &graph_[part] != &node) read[graph_[part].op == Op::scalar].insert(part);
    }
    // A sum of many terms has a pass to itself, in which each thread makes one element.
    const std::size_t most = terms_of(node) > most_inline_terms ? 8 * most_operations : most_operations;
    return expression.size() > most || read[0].size() > most_leaves || parts_in(graph_, read[1]) > most_leaves;
  }

  bool cut_longest_operand(const Node& node) {
    const auto length = [&](Id x) { return leaves_[x] ? 0 : expressions_[x].size(); };
    Id longest = std::ranges::max(node.operands, {}, length);
    if (length(longest) == 0) return false;
    cut_below_views(longest);
    return true;
  }

  /// Views cost nothing to repeat, and may be far larger than what they show.
  void cut_below_views(Id id) {
    if (!is_view(graph_[id].op) || leaves_[graph_[id].operands[0]]) return void(leaves_[id] = true);
    cut_below_views(graph_[id].operands[0]);
    expressions_[id] = expression_of(id);
  }

  [[nodiscard]] bool is_mostly_padding(const Node& node) const {
    return node.op == Op::shift && elements(node.shape) >= 4 * elements(graph_[node.operands[0]].shape);
  }

  /// A broadcast or a sum `mixes`: it reads other elements than a transform's threads hold. So what it reads goes
  /// through memory, and had better be the finished value. A broadcast and padding also work their operand out for each
  /// of their elements.
  void cut_before_spreading(const Node& node, bool mixes) {
    Id x = node.operands[0];
    while (!leaves_[x] && is_view(graph_[x].op)) x = graph_[x].operands[0];
    if (leaves_[x]) return;
    double cost = 0;
    for (const auto& [part, hash] : expressions_[x]) cost += instructions_in(graph_[part]);
    const auto repeats = static_cast<double>(elements(node.shape) - 2 * elements(graph_[x].shape));
    const bool wasteful = cost > costly && cost * repeats > instructions_worth_a_launch && !graph_[x].shape.empty();
    if ((mixes && follows_transform_[x]) || wasteful) cut_below_views(node.operands[0]);
  }

  /// Programs look for the term that equals a maximum, as its derivative does. Worked out twice, it might round
  /// otherwise.
  void cut_what_is_compared(Id terms, const std::vector<bool>& shared) {
    bool compared = shared[terms];
    while (is_view(graph_[terms].op) || graph_[terms].op == Op::negate) {
      terms = graph_[terms].operands[0];
      compared = compared || shared[terms];
    }
    if (compared) leaves_[terms] = true;
  }

  [[nodiscard]] std::int64_t large_reads(Id id) const {
    return std::ranges::count_if(expressions_[id], [&](const auto& part) {
      return part.first != id && leaves_[part.first] &&
             2 * elements(graph_[part.first].shape) >= elements(graph_[id].shape);
    });
  }

  const Graph& graph_;
  std::vector<bool>& leaves_;
  std::vector<bool>& f64_;
  Known known_;
  std::vector<Expression> expressions_;
  std::vector<bool> follows_transform_;  ///< Through views that move elements one to one.
};

}  // namespace

bool is_long_reduction(const Graph& graph, Id id) { return terms_in(graph, graph[id]) > most_terms; }

std::size_t parts_in(const Graph& graph, const std::set<Id>& scalars) {
  return scalars.size() + std::ranges::count_if(scalars, [&](Id id) { return graph[id].type.is_complex(); });
}

CutGraph cut(const Graph& graph, const std::vector<Shape>& strides) {
  CutGraph result;
  pipeline::Hoisted hoisted = hoist_scalars(graph);
  if (!graph.scalars.empty()) result.scalars = std::bind_front(pipeline::evaluate_scalars, std::move(hoisted.on_host));
  Unstacked unstacked = unstack(hoisted.graph);
  unstacked.graph = match_unit_axes(unstacked.graph);
  Copier(result).run(unstacked, strides);
  Cutter(result).run();
  return result;
}

std::vector<int> slowest_first(const Shape& strides) {
  std::vector<int> order(strides.size());
  std::iota(order.begin(), order.end(), 0);
  // An axis that is broadcast says nothing, so it keeps its place behind the one before it.
  Shape sizes(strides.size());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis)
    sizes[axis] = strides[axis] != 0 ? std::abs(strides[axis]) : axis == 0 ? INT64_MAX : sizes[axis - 1];
  std::ranges::stable_sort(order, std::greater{}, [&](int axis) { return sizes[axis]; });
  return order;
}

}  // namespace whitecap::plan::fusion
