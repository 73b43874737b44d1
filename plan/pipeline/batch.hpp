// Finds the axes along which a graph's entries are independent, so that it can be run a few entries at a time.
#pragma once

#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::pipeline {

constexpr int no_axis = -1;

/// The axis of an operand, of the shape `source`, whose entries go one by one into those of the node's; or no_axis.
int axis_in_operand(const Node& node, const Shape& source, int axis);

struct BatchAxis {
  std::int64_t entries = 1;
  std::vector<int> axes;  ///< By node; no_axis for one that all entries share.
};

/// First the one whose entries share the least work in transforms, and among equals the longest.
std::vector<BatchAxis> batches_of(const Graph& graph);

/// The same graph for so many entries of a batch.
Graph with_entries(const Graph& graph, const BatchAxis& batch, std::int64_t entries);

}  // namespace whitecap::plan::pipeline
