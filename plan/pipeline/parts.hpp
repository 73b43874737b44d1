// Cuts a batch into equal parts that need nothing of each other, so that each can run on a device of its own.
#pragma once

#include "plan/pipeline/batch.hpp"

namespace whitecap::plan::pipeline {

/// In place of an axis: the whole value is the sum of the parts' values, as the gradient of shared weights is.
constexpr int summed = -2;

struct Part {
  Graph graph;
  std::vector<int> axes;  ///< For each input and then each output: the axis that is cut, no_axis or `summed`.
};

/// The batch is one axis of one input. Throws std::invalid_argument if its entries meet other than in final sums.
Part part_of(const Graph& graph, int input, int axis, std::int64_t parts);

}  // namespace whitecap::plan::pipeline
