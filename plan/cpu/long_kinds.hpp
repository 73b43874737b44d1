// The real, cosine and sine transforms of one line on its own, each as a long complex DFT with passes around it.
#pragma once

#include "plan/cpu/node.hpp"

namespace whitecap::plan::cpu {

/// For an R2C or C2R task with one axis and no repeats.
NodePointer long_real(Machine& machine, const Task& task);

/// The same for R2R.
NodePointer long_cosine(Machine& machine, const Task& task);

}  // namespace whitecap::plan::cpu
