// The schedules that a tuner should time, and the way back from their choices to them.
#pragma once

#include <optional>

#include "plan/search/choice.hpp"

namespace whitecap::plan {

/// A packing. Any of `tilings[p]` can replace pass p of its schedule, whatever the other passes are.
struct Alternative {
  Schedule schedule;
  std::vector<std::vector<kernels::Pass>> tilings;  ///< The schedule's own first.
};

/// A few packings of a valid transform, each pass with up to `tilings` good and varied ones. The first schedule is
/// make_schedule's. An empty problem has none.
std::vector<Alternative> alternatives(const Problem& problem, const kernels::Target& target, const Request& request,
                                      std::size_t tilings);

/// The schedule of these choices, if the planner still knows of one.
std::optional<Schedule> recall(const Problem& problem, const kernels::Target& target, const Request& request,
                               const Choices& passes);

}  // namespace whitecap::plan
