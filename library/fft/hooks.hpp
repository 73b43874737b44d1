// A plan's hooks: source text for a GPU's kernels, or functions for the CPU's interpreter.
#pragma once

#include <array>

#include "library/backends/backend.hpp"

namespace whitecap::library {

struct Hooks {
  kernels::HookSources sources;
  NativeHooks native;
};

/// A caller's statements for the load hook and the store hook, either of which may be null. For the CPU they are
/// compiled now, which throws WHITECAP_COMPILE_ERROR with the compiler's log.
Hooks user_hooks(const std::array<const char*, 2>& statements, kernels::Scalar precision, Backend& backend);

}  // namespace whitecap::library
