// Writes a program as source for hiprtc or NVRTC.
#pragma once

#include <array>
#include <string>

#include "kernels/program.hpp"
#include "kernels/target.hpp"

namespace whitecap::kernels {

/// The `extern "C"` name of every printed kernel.
constexpr const char* kernel_name = "whitecap_pass";

inline constexpr std::array<const char*, 2> hook_names{"load_hook", "store_hook"};

/// What goes before a hook's body. Its parameters are `re`, `im`, `index`, its data's `address` and `constants`.
std::string hook_head(int hook);

/// The hooks' definitions, which end the source of a program that calls them.
using HookSources = std::array<std::string, 2>;

/// Self-contained source. The kernel takes one Arguments and runs on a one-dimensional grid of
/// clusters · program.cluster blocks; a cluster size is stated in the source, so the launch is an ordinary one.
std::string print(const Program& program, const Target& target, const HookSources& hooks = {});

}  // namespace whitecap::kernels
