// The source text of the GPU's kernels.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rng/lanes.hpp"
#include "rng/sampler.hpp"

namespace whitecap::rng {

/// whitecap/device/random.hpp with all it includes. Put it before any kernel that draws values, for example with
/// `whitecap::rng::philox_normal<float>(seed, stream, offset)`.
std::string_view device_header_text();

/// rng/gpu_kernels.hpp, less the above.
std::string_view kernel_header_text();

/// rng/field_mode.hpp with all it includes.
std::string_view field_header_text();

/// The name of every kernel here.
constexpr const char* kernel_entry = "whitecap_random";

// Each of these is a kernel's definition, a line that identifies it. A state on the device is passed by address.

/// (Origin, const JumpTable*, DenseFill, distribution)
std::string dense_kernel(whitecap_engine engine, const Sampler& sampler, bool state_on_device);
/// (Origin, const JumpTable*, View, u64 run, void* output, distribution)
std::string view_kernel(whitecap_engine engine, const Sampler& sampler, bool state_on_device);
/// (VendorFill, const JumpTable*, u32 blocks_per_piece)
std::string vendor_kernel(whitecap_engine engine, VendorKind kind);
/// (Origin*, const JumpTable*, u64 words), for one thread.
std::string advance_kernel(whitecap_engine engine);
/// (Origin*, Origin), for one thread.
std::string store_kernel();
/// (Lambdas, u64 count, u64* found)
std::string check_kernel();

/// A definition with the headers before it.
std::string kernel_text(const std::string& definition);

/// Definitions that between them hold every engine, every distribution and every kind of kernel.
std::vector<std::string> representative_kernels();

}  // namespace whitecap::rng
