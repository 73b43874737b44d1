// Emits the instructions for one element of a pipeline's value: the meaning of each primitive in a kernel.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "kernels/ir/memory.hpp"
#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::fusion {

using kernels::Complex;
using kernels::Flag;
using kernels::Index;
using pipeline::Graph;
using pipeline::Id;
using pipeline::Node;
using pipeline::Op;
using pipeline::Shape;

/// An element's index along each axis.
using Indices = std::vector<Index>;

bool equal(const Indices& a, const Indices& b);

class Evaluator {
 public:
  /// Gives an element of a node that is not worked out here. It must be safe where the guard is false.
  using Leaf = std::function<Complex(Id, const Indices&, const Flag& guard)>;

  /// The same for an input or a scalar whose integers a draw takes exactly.
  using IntegerLeaf = std::function<kernels::Value(Id, const Indices&, const Flag& guard)>;

  /// `leaves` has a flag for each node.
  Evaluator(const Graph& graph, const std::vector<bool>& leaves, kernels::Builder& builder, Leaf leaf,
            IntegerLeaf integer_leaf);

  /// Where the guard is false, the indices may be anything, and so may the result.
  Complex value(Id id, const Indices& indices, const Flag& guard);

  /// The same for a leaf, from its operands.
  Complex definition(Id id, const Indices& indices, const Flag& guard);

  /// Where a view finds an element in its operand, of the shape `source`. `inside` is narrowed to where it does.
  Indices follow(const Node& view, const Shape& source, Indices indices, const Flag& guard, Flag& inside);

  /// While a leaf is asked for, the views and reductions on the way to it.
  [[nodiscard]] const std::vector<Id>& path() const { return path_; }

 private:
  struct Known {
    Indices indices;
    Flag guard;
    Complex value;
  };

  /// `rolled` is (`base` + `shift`) mod `length`.
  struct Roll {
    Index rolled;
    Index base;
    std::int64_t shift;
    std::int64_t length;
  };

  Complex elementwise(const Node& node, const Indices& indices, const Flag& guard);
  Complex draw(const Node& node, const Indices& indices, const Flag& guard);
  Index integer(Id id, const Indices& indices, const Flag& guard);
  Complex reduction(const Node& node, Indices indices, const Flag& guard);
  std::optional<Id> follow_reflection(Id id, Indices& indices) const;
  Index rolled(Index index, std::int64_t shift, std::int64_t length, const Flag& guard);

  const Graph& graph_;
  const std::vector<bool>& leaves_;
  kernels::Builder& builder_;
  Leaf leaf_;
  IntegerLeaf integer_leaf_;
  std::multimap<Id, Known> known_;
  std::vector<Roll> rolls_;
  std::vector<Id> path_;
};

}  // namespace whitecap::plan::fusion
