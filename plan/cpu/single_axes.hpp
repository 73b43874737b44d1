// Rewrites a pipeline so that each transform has one axis, and leaves out the lines that are all zeros or never read.
#pragma once

#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::cpu {

/// The result has the same inputs, scalars and outputs.
pipeline::Graph with_single_axes(const pipeline::Graph& graph);

}  // namespace whitecap::plan::cpu
