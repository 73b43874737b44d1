// Prepares a pipeline for planning, and decides which of its values are worked out once and which wherever they are
// used.
#pragma once

#include <set>

#include "plan/fusion/evaluator.hpp"
#include "plan/search/schedule.hpp"

namespace whitecap::plan::fusion {

/// The most arrays, and the most parts of scalars, that one value is worked out from. A pass has room for a few such.
constexpr int most_leaves = 12;

/// The real numbers that some scalars have.
std::size_t parts_in(const Graph& graph, const std::set<Id>& scalars);

/// Whether a node is a sum or a maximum of more terms than one thread combines alone.
bool is_long_reduction(const Graph& graph, Id id);

/// Where one of a graph's outputs goes.
struct Destination {
  int output = 0;            ///< The caller's.
  std::int64_t element = 0;  ///< Its first, within that.
};

/// A graph of only live nodes, whose outputs are distinct nodes, none of them an input.
struct CutGraph {
  Graph graph;
  /// By node: inputs, scalars, transforms, outputs and the values that are worked out only once.
  std::vector<bool> leaves;
  /// By node: the strides of an input or an output. For others, those that would suit what they are made from.
  std::vector<Shape> strides;
  /// By node, whether working it out from the leaves takes f64. No transform's input does unless the transform does.
  std::vector<bool> f64;
  std::vector<Destination> destinations;  ///< By output.
  ScalarsFormula scalars;
};

/// `strides` has those of each input and then each output.
CutGraph cut(const Graph& graph, const std::vector<Shape>& strides);

/// The axes in the order of their strides, the slowest first.
std::vector<int> slowest_first(const Shape& strides);

}  // namespace whitecap::plan::fusion
