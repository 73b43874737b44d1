// Finds the nodes around a transform that it can do itself at no cost: a spectrum's conjugate, and a cosine transform's
// weights.
#pragma once

#include "plan/cpu/formula.hpp"
#include "plan/cpu/task.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::cpu {

/// By node, the only one that needs it, or none. Outputs have none.
std::vector<pipeline::Id> only_users(const pipeline::Graph& graph);

struct AbsorbedNodes {
  pipeline::Id operand = none;  ///< Of the first of those nodes, or else of the transform.
  pipeline::Id result = none;   ///< The last of them, or else the transform.
  std::vector<Extras> extras;   ///< By axis.
};

AbsorbedNodes absorbed_by(const pipeline::Graph& graph, const std::vector<pipeline::Id>& only_users,
                          pipeline::Id transform);

/// The product of x and the weights, in the form that `absorbed_by` finds.
pipeline::Value weighed(pipeline::Value x, int axis, const std::vector<Weight>& weights);

}  // namespace whitecap::plan::cpu
