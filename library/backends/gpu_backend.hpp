// The GPUs' back end: it fills a program's tables, and shares its kernels among the plans that have that program.
#pragma once

#include <vector>

#include "library/backends/backend.hpp"

namespace whitecap::library {

/// Tells kernels apart as their text would, in a tenth of the time that printing takes.
std::string identity_of(const kernels::Program& program, const kernels::HookSources& hooks);

/// A program's kernel for a GPU target.
KernelSource source_of(const kernels::Program& program, const kernels::Target& target,
                       const kernels::HookSources& hooks = {});

/// Every kernel that preparing a program may compile: also the one for misaligned pointers, and that of its tables.
std::vector<KernelSource> all_sources_of(const kernels::Draft& draft, const kernels::Target& target);

std::unique_ptr<Backend> make_gpu_backend(Context& context);

}  // namespace whitecap::library
