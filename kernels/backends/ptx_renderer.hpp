// Writes a lowered program as a kernel for NVIDIA cards, with its real arithmetic, accesses and clusters in PTX.
#pragma once

#include <string>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels {

/// The kernel, without its prelude. An `early` one waits for its stream's previous kernel itself.
std::string render_for_nvidia(const Program& program, bool early);

}  // namespace whitecap::kernels
