// The source text of the GPU's kernels.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rng/lanes.hpp"
#include "rng/sampler.hpp"

namespace whitecap::rng {

/// The basic distributions and the generator of whitecap/device. Put it before any kernel that draws values, for
/// example with `whitecap::rng::philox_normal<float>(seed, stream, offset)`.
std::string_view device_header_text();

/// rng/gpu_kernels.hpp, less the above.
std::string_view kernel_header_text();

/// The other distributions, their rules and every step, less both of the above. The basic fills compile sooner without.
std::string_view further_header_text();

/// rng/field_mode.hpp with all it includes.
std::string_view field_header_text();

/// rng/draw.hpp likewise.
std::string_view draw_header_text();

/// The name of every kernel here.
constexpr const char* kernel_entry = "whitecap_random";

/// Every launch makes one to find its kernel, so it holds the choices and not their text.
struct KernelDefinition {
  enum class Body : u8 { dense, view, script, vendor, step, teams, check };

  Body body;
  std::string spelling;  ///< Of the distribution, script, step or test.
  bool basic = false;
  whitecap_engine engine = WHITECAP_PHILOX;
  bool state_on_device = false;
  bool quick_f64 = false;
  int axes = 0;  ///< The room in its view.
  bool guarded = false;

  /// Short, and different for each kernel.
  [[nodiscard]] std::string name() const;
  /// With the headers that it needs.
  [[nodiscard]] std::string text() const;
};

// A state on the device is passed by address.

/// (Origin, const JumpTable*, DenseFill, distribution). See f64_engines.hpp for the cards that have `quick_f64`.
KernelDefinition dense_kernel(whitecap_engine engine, const DeviceDistribution& distribution, bool state_on_device,
                              bool quick_f64 = false);
/// (Origin, const JumpTable*, View, u64 run, void* output, distribution), for a view of that rank.
KernelDefinition view_kernel(whitecap_engine engine, const DeviceDistribution& distribution, bool state_on_device,
                             int rank);
/// (Origin, const JumpTable*, script, u64 rows_a_block, u32* verdict)
KernelDefinition script_kernel(whitecap_engine engine, std::string_view spelling, bool state_on_device);
/// (VendorFill, const JumpTable*, u32 blocks_per_piece)
KernelDefinition vendor_kernel(whitecap_engine engine, VendorKind kind);
/// (step, u64 count). An index is a thread's, or `in_teams` a block's.
KernelDefinition step_kernel(const std::string& spelling, bool in_teams = false);

/// (test, u64 count, Guard, u32* verdict)
KernelDefinition guard_kernel(const std::string& test_spelling);

/// The same kernel with a Guard after its other arguments.
KernelDefinition guarded(KernelDefinition kernel);

/// Those of a contiguous fill in the native ordering, from a state on the host, and those that follow a bad verdict.
std::vector<KernelDefinition> kernels_of_fill(whitecap_engine engine, const Sampler& sampler, bool quick_f64);

}  // namespace whitecap::rng
