// Finds the parts of a pipeline's values that are certainly zero, and those that a mask throws away.
#pragma once

#include "plan/fusion/ranges.hpp"
#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::fusion {

struct Pruning {
  std::vector<Box> supports;  ///< By node, a box outside which it is zero.
  std::vector<Box> needs;     ///< By node, a box outside which it has no effect; empty if it has none at all.
};

Pruning prune(const pipeline::Graph& graph);

}  // namespace whitecap::plan::fusion
