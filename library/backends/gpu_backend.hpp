// The GPUs' back end: it prints programs, compiles them and launches the kernels.
#pragma once

#include "library/backends/backend.hpp"

namespace whitecap::library {

/// A program's kernel for a GPU target.
KernelSource source_of(const kernels::Program& program, const kernels::Target& target,
                       const kernels::HookSources& hooks = {});

}  // namespace whitecap::library
