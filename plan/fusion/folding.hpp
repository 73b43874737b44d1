// Folds a sum over a transform's batch into the transform's last pass.
//
// A thread holds no two entries of a batch. So the batch is cut into a few pieces, each a transform of its own. Those
// become channels of one tile, and are added before anything is stored.
#pragma once

#include <optional>

#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::fusion {

/// Nothing if the graph has no such sum of transforms that serve it alone.
std::optional<pipeline::Graph> fold_sums(const pipeline::Graph& graph, int pieces);

}  // namespace whitecap::plan::fusion
