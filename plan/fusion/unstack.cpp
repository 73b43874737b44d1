#include "plan/fusion/unstack.hpp"

#include <algorithm>
#include <set>

#include "plan/pipeline/batch.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::fusion {
namespace {

using namespace pipeline;

constexpr std::int64_t longest_stack = 6;

bool is_short(std::int64_t length) { return length > 1 && length <= longest_stack; }

/// Whether a node slices, pads, turns or sums that axis of its operand.
bool mixes(const Node& node, const Shape& source, int axis) {
  if (is_reduction(node.op)) return source[axis] != node.shape[axis];
  return (node.op == Op::shift || node.op == Op::roll) && node.integers[0] == axis;
}

class Unstacker {
 public:
  explicit Unstacker(const Graph& graph)
      : graph_(graph), live_(graph.live()), users_(graph.size()), axes_(graph.size(), no_axis), copies_(graph.size()) {
    result_.graph.limit = INT32_MAX;
    for (Id id = 0; id < graph.size(); ++id) {
      for (const Id operand : graph[id].operands) {
        if (live_[id]) users_[operand].push_back(id);
      }
    }
  }

  Unstacked run() {
    for (Id id = 0; id < graph_.size(); ++id) {
      if (!live_[id] || graph_[id].op != Op::transform) continue;
      for (int axis = 0; axis < std::ssize(graph_[id].shape) && axes_[id] == no_axis; ++axis) {
        if (is_short(graph_[id].shape[axis]) && axis_in_operand(graph_[id], {}, axis) != no_axis)
          mark_if_mixed(id, axis);
      }
    }
    for (Id id = 0; id < graph_.size(); ++id) {
      if (live_[id] || is_argument(graph_[id].op)) copy(id);
    }
    for (int output = 0; output < std::ssize(graph_.outputs); ++output) {
      const Id id = graph_.outputs[output];
      Piece piece{output, Shape(graph_[id].shape.size())};
      for (const Value part : copies_[id]) {
        add_pieces(part, graph_[id].type, piece);
        if (axes_[id] != no_axis) ++piece.origin[axes_[id]];
      }
    }
    return std::move(result_);
  }

 private:
  void add_pieces(Value x, Type type, Piece piece) {
    while (x->op == Op::retype) x = x.operand(0);
    const auto joined = follows_transform(x.id) ? as_concatenation(result_.graph, x.id, longest_stack) : std::nullopt;
    if (!joined) {
      result_.graph.outputs.push_back(retyped(x, type).id);
      return result_.pieces.push_back(piece);
    }
    for (const Id id : joined->pieces) {
      add_pieces({x.graph, id}, type, piece);
      piece.origin[joined->axis] += result_.graph[id].shape[joined->axis];
    }
  }

  /// Whether a node of the new graph depends on a transform.
  bool follows_transform(Id id) {
    for (auto next = static_cast<Id>(follows_.size()); next <= id; ++next) {
      const Node& node = result_.graph[next];
      follows_.push_back(node.op == Op::transform ||
                         std::ranges::any_of(node.operands, [&](Id x) { return follows_[x]; }));
    }
    return follows_[id];
  }

  /// Follows a transform's batch axis through the graph, both ways. It is taken apart only if something mixes its
  /// entries.
  void mark_if_mixed(Id transform, int batch_axis) {
    if (!tried_.emplace(transform, batch_axis).second) return;
    std::vector<Id> marked;
    bool mixed = false;
    const auto mark = [&](Id id, int axis) {
      const Node& node = graph_[id];
      if (axis == no_axis || axes_[id] != no_axis || !is_short(node.shape[axis]) || node.operands.empty()) return;
      if (source_of_integer(graph_, id)) return;  // A draw could not read it once its parts were joined again.
      if (axis_in_operand(node, graph_[node.operands[0]].shape, axis) == no_axis) return;
      axes_[id] = axis;
      marked.push_back(id);
      tried_.emplace(id, axis);
    };
    mark(transform, batch_axis);
    for (std::size_t next = 0; next < marked.size(); ++next) {
      const Id id = marked[next];
      const Node& node = graph_[id];
      for (const Id operand : node.operands) mark(operand, axis_in_operand(node, graph_[operand].shape, axes_[id]));
      for (const Id user : users_[id]) {
        mixed = mixed || mixes(graph_[user], node.shape, axes_[id]);
        for (int axis = 0; axis < std::ssize(graph_[user].shape); ++axis) {
          if (axis_in_operand(graph_[user], node.shape, axis) == axes_[id]) mark(user, axis);
        }
      }
      mixed = mixed || mixes(node, graph_[node.operands[0]].shape, axes_[id]);
    }
    for (const Id id : marked) axes_[id] = mixed ? axes_[id] : no_axis;
  }

  Value whole(Id id) { return axes_[id] == no_axis ? copies_[id][0] : concatenate(copies_[id], axes_[id]); }

  /// Entry i along an axis, which keeps a length of 1.
  Value part(Id id, int axis, std::int64_t i) {
    const bool inside = i >= 0 && i < graph_[id].shape[axis];
    if (axes_[id] == axis && inside) return copies_[id][i];
    Shape shape = graph_[id].shape;
    shape[axis] = 1;
    return inside ? shift(whole(id), axis, i, 1) : zeros(result_.graph, graph_[id].type, shape);
  }

  Value part_of_result(Node node, int axis, std::int64_t i) {
    const Id x = node.operands[0];
    const Shape& source = graph_[x].shape;
    const std::vector<std::int64_t>& k = node.integers;
    const int from = axis_in_operand(node, source, axis);
    const bool mixing = mixes(node, source, axis);
    if (mixing && !is_reduction(node.op))
      return part(x, axis, node.op == Op::roll ? (i + k[1]) % source[axis] : k[1] + k[2] * i);
    node.shape[axis] = 1;
    for (Id& operand : node.operands) {
      Value given = part(operand, from, source[from] == 1 ? 0 : i);
      for (std::int64_t j = 1; mixing && j < source[axis]; ++j)
        given = node.op == Op::sum ? given + part(x, axis, j)
                                   : apply(kernels::Function::maximum, {given, part(x, axis, j)});
      operand = given.id;
    }
    return make(result_.graph, node);
  }

  void copy(Id id) {
    Node node = graph_[id];
    // A slice or a sum of a stack may have a single entry.
    const int stacked = node.operands.empty() ? no_axis : axes_[node.operands[0]];
    const bool single =
        stacked != no_axis && mixes(node, graph_[node.operands[0]].shape, stacked) && node.shape[stacked] == 1;
    if (const int axis = axes_[id] == no_axis && single ? stacked : axes_[id]; axis != no_axis) {
      for (std::int64_t i = 0; i < node.shape[axis]; ++i) copies_[id].push_back(part_of_result(node, axis, i));
      return;
    }
    for (Id& operand : node.operands) operand = whole(operand).id;
    copies_[id] = {make(result_.graph, node)};
  }

  const Graph& graph_;
  std::vector<bool> live_;
  std::vector<std::vector<Id>> users_;
  std::vector<int> axes_;       ///< By node, the one that is taken apart.
  std::vector<Values> copies_;  ///< By node: its parts, or its one whole copy.
  std::set<std::pair<Id, int>> tried_;
  std::vector<bool> follows_;
  Unstacked result_;
};

}  // namespace

Unstacked unstack(const Graph& graph) { return Unstacker(graph).run(); }

}  // namespace whitecap::plan::fusion
