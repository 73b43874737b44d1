// Decides where a packing's data lie between its passes, and so turns it into untiled passes.
#pragma once

#include "plan/search/packing.hpp"
#include "plan/search/schedule.hpp"
#include "plan/search/tiling.hpp"

namespace whitecap::plan {

/// One way to do a problem. The search gives each untiled pass its cheapest tiling in the schedule, and adds up the
/// cycles.
struct Candidate {
  Schedule schedule;
  std::vector<UntiledPass> untiled_passes;
  double cycles = 0;
  std::size_t packed_passes = 0;  ///< Those of its packing.
};

/// Uses the least workspace that the packing allows, which may still be more than the request's limit.
Candidate choose_buffers(const Problem& problem, const Packing& packing, const Request& request);

}  // namespace whitecap::plan
