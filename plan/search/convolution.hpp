// What a convolution needs beyond its own passes: periods, and its filter's spectrum.
#pragma once

#include "plan/search/schedule.hpp"

namespace whitecap::plan {

/// Plans a valid convolution that is not empty.
Schedule schedule_convolution(const Problem& problem, const kernels::Target& target, const Request& request);

}  // namespace whitecap::plan
