// A plan's hooks: source text for a GPU's kernels, or functions for the CPU's interpreter.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "library/backends/backend.hpp"

namespace whitecap::library {

struct Hooks {
  kernels::HookSources sources;
  std::array<kernels::NativeHook, 2> native{};
  std::shared_ptr<const void> code;           ///< Keeps `native` loaded.
  std::shared_ptr<const DeviceMemory> table;  ///< A built-in load hook's `data`,
  std::function<decltype(kernels::HookArguments::constants)(std::uint64_t seed)> constants;  ///< and its constants.
};

/// A caller's statements for the load hook and the store hook, either of which may be null. For the CPU they are
/// compiled now, which throws WHITECAP_COMPILE_ERROR with the compiler's log.
Hooks user_hooks(const std::array<const char*, 2>& statements, kernels::Scalar precision, Backend& backend);

}  // namespace whitecap::library
