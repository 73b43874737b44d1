// The kernels' definitions: each instantiates one body of gpu_kernels.hpp.
#include "rng/sources.hpp"

#include <array>

#include "rng/dense.hpp"
#include "rng/engines.hpp"
#include "rng/pieces.hpp"
#include "rng/script.hpp"
#include "rng/team.hpp"

namespace whitecap::rng {
namespace {

using Body = KernelDefinition::Body;

struct Parts {
  int threads;
  std::string parameters;
  std::string call;
  std::string blocks = "1";  ///< See resident_blocks.
};

Parts parts_of(const KernelDefinition& kernel) {
  const std::string& type = kernel.spelling;
  const std::string engine = engine_spelling(kernel.engine);
  const std::string origin =
      std::string(kernel.state_on_device ? "const Origin*" : "Origin") + " origin, const JumpTable* jumps, ";
  const std::string dense = engine + (kernel.quick_f64 ? ", true" : ", false");
  const std::string step_blocks = "resident_step_blocks<" + type + ">";
  switch (kernel.body) {
    case Body::dense:
      return {counter_based(kernel.engine) ? philox_threads : linear_threads,
              origin + "DenseFill fill, " + type + " distribution",
              "fill_dense<" + dense + ">(load(origin), jumps, fill, distribution)",
              "resident_blocks<" + dense + ", " + type + ">"};
    case Body::view:
      return {
          default_threads,
          origin + "ViewOf<" + std::to_string(kernel.axes) + "> view, u64 run, void* output, " + type + " distribution",
          "fill_view<" + engine + ">(load(origin), jumps, view, run, output, distribution)"};
    case Body::script:
      return {script_threads, origin + type + " script, u64 rows_a_block, u32* verdict",
              "run_script<" + engine + ">(load(origin), jumps, script, rows_a_block, verdict)"};
    case Body::vendor:
      return {default_threads, "VendorFill fill, const JumpTable* jumps, u32 blocks_per_piece",
              "fill_vendor<" + engine + ", " + type + ">(fill, jumps, blocks_per_piece)"};
    case Body::step:
      return {default_threads, type + " step, u64 count", "run_step(step, count)", step_blocks};
    case Body::teams:
      return {team_threads, type + " step, u64 count", "run_teams(step, count)", step_blocks};
    case Body::check:
      break;
  }
  return {default_threads, type + " test, u64 count, Guard guard, u32* verdict",
          "run_check(test, count, guard, verdict)"};
}

}  // namespace

KernelDefinition dense_kernel(whitecap_engine engine, const DeviceDistribution& distribution, bool state_on_device,
                              bool quick_f64) {
  return {Body::dense, distribution.spelling, distribution.basic, engine, state_on_device, quick_f64};
}

KernelDefinition view_kernel(whitecap_engine engine, const DeviceDistribution& distribution, bool state_on_device,
                             int rank) {
  return {Body::view, distribution.spelling, distribution.basic, engine, state_on_device, false, axes_for(rank)};
}

KernelDefinition script_kernel(whitecap_engine engine, std::string_view spelling, bool state_on_device) {
  return {Body::script, std::string(spelling), false, engine, state_on_device};
}

KernelDefinition vendor_kernel(whitecap_engine engine, VendorKind kind) {
  const std::string output = std::array{"words", "uniform", "normal"}.at(static_cast<int>(kind.output));
  const char* const type = kind.output == VendorOutput::words ? "u32" : kind.wide ? "double" : "float";
  return {Body::vendor, "VendorOutput::" + output + ", " + type, true, engine};
}

KernelDefinition step_kernel(const std::string& spelling, bool in_teams) {
  return {in_teams ? Body::teams : Body::step, spelling};
}

KernelDefinition guard_kernel(const std::string& test_spelling) { return {Body::check, test_spelling}; }

KernelDefinition guarded(KernelDefinition kernel) {
  kernel.guarded = true;
  return kernel;
}

std::vector<KernelDefinition> kernels_of_fill(whitecap_engine engine, const Sampler& sampler, bool quick_f64) {
  const KernelDefinition dense = dense_kernel(engine, sampler.on_device(), false, quick_f64);
  if (!sampler.varies) return {dense};
  const std::string test = sampler.check_spelling(0);
  return {guard_kernel(test), guarded(dense), step_kernel("Search<" + test + ">"), dense};
}

std::string KernelDefinition::name() const {
  const auto mark = [](auto choice) { return static_cast<char>('0' + static_cast<int>(choice)); };
  return std::string{mark(body), mark(engine), mark(state_on_device), mark(quick_f64), mark(axes), mark(guarded)} +
         spelling;
}

std::string KernelDefinition::text() const {
  const Parts parts = parts_of(*this);
  std::string all(device_header_text());
  all += kernel_header_text();
  if (!basic) all += further_header_text();
  return all + "using namespace whitecap::rng;\nextern \"C\" __global__ void __launch_bounds__(" +
         std::to_string(parts.threads) + ", (" + parts.blocks + ")) " + kernel_entry + "(" + parts.parameters +
         (guarded ? ", Guard guard" : "") + ") { follow_predecessor(); " +
         (guarded ? "if (guard.stops()) return; " : "") + parts.call + "; }\n";
}

}  // namespace whitecap::rng
