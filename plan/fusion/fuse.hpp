// Plans a pipeline: the passes that run it on a target.
#pragma once

#include "plan/pipeline/graph.hpp"
#include "plan/search/search.hpp"

namespace whitecap::plan::fusion {

/// `strides` has those of each input and then each output, which the caller has checked.
Schedule make_schedule(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides,
                       const kernels::Target& target);

/// The cheapest of some dearer schedules that needs no more workspace than the limit.
std::optional<Schedule> schedule_within(std::int64_t limit, const pipeline::Graph& graph,
                                        const std::vector<pipeline::Shape>& strides, const kernels::Target& target);

/// The usual schedule with its untiled passes, and then dearer ones: up to `others` more choices for each family of
/// transforms.
std::vector<Candidate> alternatives(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides,
                                    const kernels::Target& target, std::size_t others);

}  // namespace whitecap::plan::fusion
