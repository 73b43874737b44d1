#include "plan/fusion/folding.hpp"

#include <algorithm>
#include <set>

#include "kernels/support/numbers.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::fusion {
namespace {

using namespace pipeline;

class Folder {
 public:
  Folder(const Graph& graph, int pieces) : graph_(graph), pieces_(pieces), uses_(graph.size()), copies_(graph.size()) {
    const std::vector<bool> live = graph.live();
    for (const Id output : graph.outputs) ++uses_[output];
    for (Id id = 0; id < graph.size(); ++id) {
      for (const Id operand : graph[id].operands) uses_[operand] += live[id] ? 1 : 0;
    }
  }

  std::optional<Graph> run() {
    bool folded = false;
    Graph result = rewritten(graph_, [&](Graph& copy, Id id, Node node) {
      if (const std::optional<Value> terms = node.op == Op::sum ? folded_terms(copy, graph_[id]) : std::nullopt) {
        node.operands = {terms->id};
        folded = true;
      }
      return copies_[id] = make(copy, node);
    });
    return folded ? std::optional(std::move(result)) : std::nullopt;
  }

 private:
  /// The nodes from transforms to `top`, element by element, that nothing else uses.
  [[nodiscard]] std::set<Id> serving(Id top) const {
    std::set<Id> own;
    std::map<Id, int> met{{top, 1}};
    while (!met.empty()) {
      const auto [id, uses] = *met.rbegin();
      met.erase(id);
      if (uses < uses_[id] || (!is_elementwise(graph_[id].op) && graph_[id].op != Op::transform)) continue;
      own.insert(id);
      for (std::size_t k = 0; graph_[id].op != Op::transform && k < graph_[id].operands.size(); ++k)
        ++met[graph_[id].operands[k]];
    }
    return own;
  }

  std::optional<Value> folded_terms(Graph& copy, const Node& sum) {
    const Id top = sum.operands[0];
    const std::set<Id> own = serving(top);
    Shape lengths = graph_[top].shape;
    for (std::size_t axis = 0; axis < lengths.size(); ++axis) lengths[axis] /= sum.shape[axis];
    int transforms = 0;
    for (const Id id : own) {
      if (graph_[id].op != Op::transform) continue;
      ++transforms;
      for (const int axis : Transform::of(graph_[id]).axes) lengths[axis] = 1;
    }
    const auto axis = static_cast<int>(std::ranges::max_element(lengths) - lengths.begin());
    if (transforms == 0 || lengths[axis] < pieces_) return std::nullopt;

    const std::int64_t each = kernels::ceil_quotient(lengths[axis], pieces_);
    std::optional<Value> total;
    for (std::int64_t first = 0; first < lengths[axis]; first += each) {
      std::map<Id, Id> parts;
      for (const Id id : own) {
        Node node = graph_[id];
        node.shape[axis] = each;
        for (Id& operand : node.operands)
          operand = own.contains(operand) ? parts[operand] : shift(copies_[operand], axis, first, each).id;
        parts[id] = make(copy, node).id;
      }
      // The last piece may reach past the batch's end, and what is made of its padding must not count.
      const Value piece =
          shift(shift({&copy, parts[top]}, axis, 0, std::min(each, lengths[axis] - first)), axis, 0, each);
      total = total ? *total + piece : piece;
    }
    return total;
  }

  const Graph& graph_;
  int pieces_;
  std::vector<int> uses_;
  Values copies_;
};

}  // namespace

std::optional<Graph> fold_sums(const Graph& graph, int pieces) { return Folder(graph, pieces).run(); }

}  // namespace whitecap::plan::fusion
