// Plans a pipeline: the passes that run it on a target.
#pragma once

#include "plan/pipeline/graph.hpp"
#include "plan/search/schedule.hpp"

namespace whitecap::plan::fusion {

/// `strides` has those of each input and then each output, which the caller has checked.
Schedule make_schedule(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides,
                       const kernels::Target& target);

}  // namespace whitecap::plan::fusion
