// Turns the description of a pass into a program and its tables.
#pragma once

#include "kernels/fft/pass.hpp"
#include "kernels/ir/program.hpp"
#include "kernels/ir/target.hpp"

namespace whitecap::kernels {

Kernel generate(const Pass& pass, const Target& target);

}  // namespace whitecap::kernels
