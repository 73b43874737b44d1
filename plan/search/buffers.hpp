// Decides where a packing's data lie between its passes, and so turns it into sketches of passes.
#pragma once

#include "plan/search/packing.hpp"
#include "plan/search/schedule.hpp"
#include "plan/search/tiling.hpp"

namespace whitecap::plan {

/// A schedule but for its passes' tilings.
struct Outline {
  Schedule schedule;
  std::vector<Sketch> sketches;
};

/// Uses the least workspace that the packing allows, which may still be more than the request's limit.
Outline make_outline(const Problem& problem, const Packing& packing, const Request& request);

}  // namespace whitecap::plan
