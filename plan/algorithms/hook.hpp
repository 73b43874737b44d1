// A caller's hook as a Map at one end of a transform.
#pragma once

#include "kernels/fft/pass.hpp"

namespace whitecap::plan {

/// The step that follows a pass's loads, or precedes its stores. A hook sees the caller's own values, so this takes
/// over the side's products with the scale. `indices` are the hook's, and `counted` is the digit, if any, that begins
/// at the launch's first entry.
kernels::Map hook_step(kernels::Routine hook, kernels::Access& side, std::vector<kernels::Sum> indices,
                       kernels::Digit counted);

}  // namespace whitecap::plan
