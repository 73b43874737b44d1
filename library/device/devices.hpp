// From the names that users give to devices and targets.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "library/device/gpu_runtime.hpp"
#include "library/device/target_text.hpp"

namespace whitecap::library {

/// Loads and initialises a vendor's runtime once. Throws NoGpu if it or its devices are missing.
const GpuRuntime& gpu_runtime(kernels::Dialect dialect);

/// Opens "cpu", "cuda:N" or "hip:N". "cuda" and "hip" mean the thread's current device, and "cuda:current" its
/// current CUDA context. An empty name takes WHITECAP_DEVICE, else a GPU if there is one, else the CPU.
std::shared_ptr<Driver> open_device(std::string_view name);

/// What to plan for when a caller names a target: target_from_text's, within what the compiler here can do.
kernels::Target parse_target(std::string_view text);

/// What to plan for on a device: its own target, or WHITECAP_TARGET's within the limits of the device and
/// its compiler.
kernels::Target planning_target(const kernels::Target& device);

/// As parse_target; null means the default device's.
kernels::Target target_named(const char* text);

}  // namespace whitecap::library
