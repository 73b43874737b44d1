// The work that a fill needs around it when its parameters are arrays.
#pragma once

#include "rng/machine.hpp"

namespace whitecap::rng {

/// Throws std::invalid_argument unless the device can read the arrays, and they lie apart from the output.
void check_array_memory(const Machine& machine, const Sampler& sampler, const BlockLayout& layout,
                        const Extent& output);

/// Checks the arrays' memory and, unless the stream is capturing, their values. Throws std::invalid_argument.
void check_arrays(Machine& machine, const Sampler& sampler, const BlockLayout& layout, const Extent& output);

/// For the f32 or f64 standard values that a vendor's ordering has put in a whole, dense array.
void apply_arrays(Machine& machine, const Sampler& sampler, const View& view, void* output);

}  // namespace whitecap::rng
