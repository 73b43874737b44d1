// Writes a program as source for hiprtc or NVRTC: lowers it, and joins a prelude, a renderer's kernel and the hooks.
#pragma once

#include <array>
#include <string>

#include "kernels/backends/prelude.hpp"

namespace whitecap::kernels {

/// The `extern "C"` name of every printed kernel.
constexpr const char* kernel_name = "whitecap_pass";

/// The definitions of a plan's own routines, which end the source of a program that calls them.
using HookSources = std::array<std::string, own_routines>;

/// Whether the printed kernel itself waits for the one before it in its stream, and so may be launched before that
/// ends.
bool starts_early(const Program& program, const Target& target);

/// Self-contained source. The kernel takes one Arguments and runs on a one-dimensional grid of
/// clusters · program.cluster blocks; a cluster size is stated in the source, so the launch is an ordinary one.
std::string print(const Program& program, const Target& target, const HookSources& hooks = {});

}  // namespace whitecap::kernels
