// Gives one shape to transforms that differ only in axes of length 1.
//
// Only transforms of one shape can share a pass. An entry of a stack keeps its axis, as 1 × n × n, while what is
// computed from it is often n × n.
#pragma once

#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::fusion {

pipeline::Graph match_unit_axes(const pipeline::Graph& graph);

}  // namespace whitecap::plan::fusion
