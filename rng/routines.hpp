// The routines by which pipelines draw uniform and normal values. Their indices are a seed, a stream, a block and a
// word in it.
#pragma once

#include <string>

#include "kernels/ir/program.hpp"

namespace whitecap::rng {

/// The end of a GPU kernel's source: their definitions, if the program calls any.
std::string routine_source(const kernels::Program& program);

/// Adds them as functions for the CPU.
kernels::HookArguments with_native_routines(kernels::HookArguments hooks);

}  // namespace whitecap::rng
