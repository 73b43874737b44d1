// Decides which elements neighbouring threads, and the blocks of a cluster, work on.
#pragma once

#include "plan/algorithms/digits.hpp"

namespace whitecap::plan {

/// Gives each stage its lanes. The first and the last follow memory; the others let threads share table entries.
void assign_lanes(kernels::Pass& pass);

/// Gives each stage the digit that `pass.cluster` blocks divide. It changes at the stage `first_change`, and after
/// that as seldom as runs of `least_run` elements in memory allow. False if that cannot be done.
bool assign_spreads(kernels::Pass& pass, std::size_t first_change, std::int64_t least_run);

}  // namespace whitecap::plan
