// The work that a fill needs around it when its parameters are arrays.
#pragma once

#include "rng/machine.hpp"

namespace whitecap::rng {

/// Throws std::invalid_argument unless the device can read the arrays, and they lie apart from the output.
void check_array_memory(const Machine& machine, const Sampler& sampler, const BlockLayout& layout,
                        const Extent& output);

/// Throws std::invalid_argument for a bad parameter. It waits for the stream, and finds none if that is capturing.
void check_array_values(Machine& machine, const Sampler& sampler, const BlockLayout& layout);

/// Checks as above, and fills in the native ordering if all are good.
void fill_from_arrays(Machine& machine, const Sampler& sampler, const View& view, void* output);

/// For the f32 or f64 standard values that a vendor's ordering has put in a whole, dense array.
void apply_arrays(Machine& machine, const Sampler& sampler, const View& view, void* output);

}  // namespace whitecap::rng
