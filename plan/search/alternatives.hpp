// The schedules that a tuner should time, and the way back from their choices to them.
#pragma once

#include <optional>
#include <span>

#include "plan/search/buffers.hpp"
#include "plan/search/choice.hpp"

namespace whitecap::plan {

/// More ways to do a valid transform than make_schedule looks at, the cheapest first. An empty problem has none.
std::vector<Candidate> alternatives(const Problem& problem, const kernels::Target& target, const Request& request);

/// Up to `count` good and varied tilings, the candidate's own first. Any can replace that pass of its schedule,
/// whatever the other passes are.
std::vector<kernels::Pass> varied_tilings(const Candidate& candidate, std::size_t pass, const kernels::Target& target,
                                          std::size_t count);

/// The schedule of the first candidate that can be tiled as these choices say.
std::optional<Schedule> recall(std::span<const Candidate> candidates, const kernels::Target& target,
                               const Choices& passes);

}  // namespace whitecap::plan
