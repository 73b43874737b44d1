// Checks a block of Sobol points, and shares it out on a device.
#pragma once

#include "rng/machine.hpp"
#include "whitecap/sobol.h"

namespace whitecap::rng {

/// Throws std::invalid_argument or std::length_error. See whitecap/sobol.h.
void fill_sobol(Machine& machine, const whitecap_sobol& sobol, const whitecap_distribution& distribution, void* output,
                const whitecap_sobol_block& block);

}  // namespace whitecap::rng
