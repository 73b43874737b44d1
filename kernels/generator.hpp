// Turns the description of a pass into a program and its tables.
#pragma once

#include "kernels/pass.hpp"
#include "kernels/program.hpp"
#include "kernels/target.hpp"

namespace whitecap::kernels {

Kernel generate(const Pass& pass, const Target& target);

}  // namespace whitecap::kernels
