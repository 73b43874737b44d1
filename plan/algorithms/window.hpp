// What of an axis is in memory: zero padding and cropping.
#pragma once

#include "plan/algorithms/route.hpp"

namespace whitecap::plan {

/// Makes a route read only the first `input` elements, taking the rest as zeros, and write only the first `output`.
void trim(Sizes& sizes, Route& route, std::optional<std::int64_t> input, std::optional<std::int64_t> output);

}  // namespace whitecap::plan
