// Turns the description of a pass into a program and its tables.
#pragma once

#include "kernels/fft/pass.hpp"
#include "kernels/fft/table_set.hpp"
#include "kernels/ir/program.hpp"
#include "kernels/ir/target.hpp"

namespace whitecap::kernels {

/// Leaves the long tables to whoever runs the program.
Draft draft(const Pass& pass, const Target& target);

/// With all its tables filled.
Kernel generate(const Pass& pass, const Target& target);

}  // namespace whitecap::kernels
