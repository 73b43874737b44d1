#include "plan/fusion/pruning.hpp"

#include <algorithm>

#include "plan/fusion/known.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::fusion {
namespace {

using namespace pipeline;
using kernels::Function;

bool applies(const Node& node, Function function) { return node.op == Op::function && node.function() == function; }

/// Axes of length 1 come and go without changing the others' ranges.
Box reshaped(const Box& box, const Shape& from, const Shape& to) {
  Box result = whole(to);
  for (std::size_t axis = 0, other = 0; axis < to.size(); ++axis) {
    if (to[axis] == 1) continue;
    while (from[other] == 1) ++other;
    if (from[other] != to[axis]) return whole(to);
    result[axis] = box[other++];
  }
  return result;
}

/// Where a view shows the elements of a box of its operand, of the shape `source`.
Box through(const Node& view, const Shape& source, const Box& box) {
  if (view.op == Op::reshape) return reshaped(box, source, view.shape);
  const std::vector<std::int64_t>& k = view.integers;
  Box result = whole(view.shape);
  for (std::int64_t axis = 0; axis < std::ssize(result); ++axis) {
    const Range range = box[view.op == Op::transpose ? k[axis] : axis];
    const bool moved = (view.op == Op::shift || view.op == Op::roll || view.op == Op::shear) && axis == k[0];
    if (!moved && (view.op == Op::transpose || source[axis] == view.shape[axis])) result[axis] = range;
    if (moved && view.op == Op::roll) result[axis] = around(range.begin - k[1], range.length(), source[axis]);
    if (!moved || view.op != Op::shift) continue;
    const Range plain = range.period == 0 ? range : Range{0, source[axis]};
    const std::int64_t first = k[2] > 0 ? plain.begin - k[1] : k[1] - plain.end + 1;
    const Range shown{std::max<std::int64_t>(first, 0), std::min(first + plain.length(), view.shape[axis])};
    result[axis] = shown.length() > 0 ? shown : Range{0, 1};
  }
  return result;
}

class Pruner {
 public:
  explicit Pruner(const Graph& graph) : graph_(graph), known_(graph) {}

  Pruning run() {
    for (Id id = 0; id < graph_.size(); ++id) result_.supports.push_back(support_of(id));
    const std::vector<Box> selected = needs(nullptr);
    result_.needs = needs(&selected);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool is_zero(Id id) const { return constant_in(graph_, id) == 0; }

  Box support_of(Id id) {
    const Node& node = graph_[id];
    if (elements(node.shape) == 0 || node.operands.empty() || node.op == Op::draw || combines(node.op))
      return whole(node.shape);
    if (const std::optional<Box> box = known_.where_true(id)) return *box;
    const auto of = [&](std::size_t k) -> const Box& { return result_.supports[node.operands[k]]; };
    if (is_view(node.op)) return through(node, graph_[node.operands[0]].shape, of(0));
    if (node.op == Op::multiply || (applies(node, Function::select) && is_zero(node.operands[2])))
      return common(of(0), of(1), node.shape);
    if (node.op == Op::function && !rounds(node.function())) return whole(node.shape);
    Box box;
    for (const Id operand : node.operands) {
      if (!is_zero(operand)) widen(box, result_.supports[operand], &node.shape);
    }
    return box.empty() ? whole(node.shape) : box;
  }

  /// A selection hides whatever it does not choose, so those needs are found first. A product with zero hides only what
  /// is finite, so it does not reach through a function that a missing value could take to infinity.
  [[nodiscard]] std::vector<Box> needs(const std::vector<Box>* selected) const {
    std::vector<Box> all(graph_.size());
    for (const Id output : graph_.outputs) all[output] = whole(graph_[output].shape);
    for (Id id = graph_.size(); id-- > 0;) {
      const Node& node = graph_[id];
      if ((all[id].empty() && !node.shape.empty()) || elements(node.shape) == 0) continue;
      const bool risky = node.op == Op::function && !applies(node, Function::select) && selected != nullptr;
      const Box& need = risky ? (*selected)[id] : all[id];
      for (std::size_t k = 0; k < node.operands.size(); ++k) {
        const Shape& source = graph_[node.operands[k]].shape;
        Box box = node.op == Op::broadcast || combines(node.op) ? whole(source)
                  : is_view(node.op)                            ? through(undone(node, source), node.shape, need)
                                                                : need;
        if ((node.op == Op::multiply && selected != nullptr) || (applies(node, Function::select) && k == 1))
          box = common(box, result_.supports[node.operands[1 - k]], source);
        widen(all[node.operands[k]], box, &source);
      }
    }
    return all;
  }

  const Graph& graph_;
  Known known_;
  Pruning result_;
};

}  // namespace

Pruning prune(const Graph& graph) { return Pruner(graph).run(); }

}  // namespace whitecap::plan::fusion
