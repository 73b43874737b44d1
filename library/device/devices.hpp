// From the names that users give to devices and targets.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "library/device/gpu_runtime.hpp"

namespace whitecap::library {

/// Loads and initialises a vendor's runtime once. Throws NoGpu if it or its devices are missing.
const GpuRuntime& gpu_runtime(kernels::Dialect dialect);

/// Opens "cpu", "cuda:N" or "hip:N". "cuda" and "hip" mean the thread's current device. An empty name takes
/// WHITECAP_DEVICE, else a GPU if there is one, else the CPU.
std::shared_ptr<Driver> open_device(std::string_view name);

/// A known target, optionally with one card's size: "sm_90" or "sm_90,multiprocessors=132,cache=60,bandwidth=16".
kernels::Target parse_target(std::string_view text);

/// What to plan for on a device: its own target, or WHITECAP_TARGET's within the device's limits.
kernels::Target planning_target(const kernels::Target& device);

/// As parse_target; null means the default device's.
kernels::Target target_named(const char* text);

/// The text from which parse_target makes this target, if its architecture is known.
std::string target_text(const kernels::Target& target);

}  // namespace whitecap::library
