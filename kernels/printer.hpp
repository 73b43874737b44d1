// Writes a program as source for hiprtc or NVRTC.
#pragma once

#include <string>
#include <string_view>

#include "kernels/program.hpp"
#include "kernels/target.hpp"

namespace whitecap::kernels {

/// The `extern "C"` name of every printed kernel.
constexpr const char* kernel_name = "whitecap_pass";

/// Self-contained source. The kernel takes one Arguments and runs on a one-dimensional grid of
/// clusters · program.cluster blocks; a cluster size is stated in the source, so the launch is an ordinary one.
/// `hooks` ends the source, and defines those of these two that the program calls:
///     __device__ inline void load_hook(real& re, real& im, const wide* index, const void* data, seed_type seed);
/// and store_hook likewise.
std::string print(const Program& program, const Target& target, std::string_view hooks = {});

}  // namespace whitecap::kernels
