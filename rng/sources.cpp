// The kernels' definitions: each instantiates one body of gpu_kernels.hpp.
#include "rng/sources.hpp"

#include <array>

#include "rng/dense.hpp"
#include "rng/engines.hpp"

namespace whitecap::rng {
namespace {

/// Asking for one resident block keeps the compiler from spilling registers to fit more.
std::string define(int threads, const std::string& parameters, const std::string& body) {
  return "extern \"C\" __global__ void __launch_bounds__(" + std::to_string(threads) + ", 1) " + kernel_entry + "(" +
         parameters + ") { " + body + "; }";
}

std::string origin_parameters(bool state_on_device) {
  return std::string(state_on_device ? "const Origin*" : "Origin") + " origin, const JumpTable* jumps, ";
}

}  // namespace

KernelDefinition dense_kernel(whitecap_engine engine, const DeviceDistribution& distribution, bool state_on_device) {
  return {define(counter_based(engine) ? philox_threads : linear_threads,
                 origin_parameters(state_on_device) + "DenseFill fill, " + distribution.spelling + " distribution",
                 "fill_dense<" + engine_spelling(engine) + ">(load(origin), jumps, fill, distribution)"),
          distribution.basic};
}

KernelDefinition view_kernel(whitecap_engine engine, const DeviceDistribution& distribution, bool state_on_device) {
  return {define(default_threads,
                 origin_parameters(state_on_device) + "View view, u64 run, void* output, " + distribution.spelling +
                     " distribution",
                 "fill_view<" + engine_spelling(engine) + ">(load(origin), jumps, view, run, output, distribution)"),
          distribution.basic};
}

KernelDefinition vendor_kernel(whitecap_engine engine, VendorKind kind) {
  const std::string output = std::array{"words", "uniform", "normal"}.at(static_cast<int>(kind.output));
  const std::string type = kind.output == VendorOutput::words ? "u32" : kind.wide ? "double" : "float";
  return {define(default_threads, "VendorFill fill, const JumpTable* jumps, u32 blocks_per_piece",
                 "fill_vendor<" + engine_spelling(engine) + ", VendorOutput::" + output + ", " + type +
                     ">(fill, jumps, blocks_per_piece)"),
          true};
}

KernelDefinition step_kernel(const std::string& spelling) {
  return {define(default_threads, spelling + " step, u64 count", "run_step(step, count)"), false};
}

std::vector<KernelDefinition> kernels_of_fill(whitecap_engine engine, const Sampler& sampler) {
  if (!sampler.varies) return {dense_kernel(engine, sampler.on_device(), false)};
  return {view_kernel(engine, sampler.on_device(), false), step_kernel("Search<BadParameters>")};
}

std::string KernelDefinition::text() const {
  std::string all(device_header_text());
  all += kernel_header_text();
  if (!basic) all += further_header_text();
  return all + "using namespace whitecap::rng;\n" + line + "\n";
}

}  // namespace whitecap::rng
