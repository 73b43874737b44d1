// The kernels' definitions: each instantiates one body of gpu_kernels.hpp.
#include "rng/sources.hpp"

#include <array>

#include "rng/dense.hpp"
#include "rng/engines.hpp"
#include "rng/script.hpp"
#include "rng/team.hpp"

namespace whitecap::rng {
namespace {

using Parts = std::initializer_list<std::string_view>;

constexpr std::string_view after_parameters = ") { ";

/// Each launch calls this to find its kernel, so it allocates once. See resident_blocks for `blocks`.
std::string define(int threads, Parts parameters, Parts body, Parts blocks = {"1"}) {
  std::string line;
  line.reserve(400);
  const auto append = [&](Parts parts) {
    for (const std::string_view part : parts) line += part;
  };
  append({"extern \"C\" __global__ void __launch_bounds__(", std::to_string(threads), ", ("});
  append(blocks);
  append({")) ", kernel_entry, "("});
  append(parameters);
  line += after_parameters;
  append(body);
  line += "; }";
  return line;
}

const char* origin_parameters(bool state_on_device) {
  return state_on_device ? "const Origin* origin, const JumpTable* jumps, " : "Origin origin, const JumpTable* jumps, ";
}

}  // namespace

KernelDefinition dense_kernel(whitecap_engine engine, const DeviceDistribution& distribution, bool state_on_device,
                              bool quick_f64) {
  const std::string name = engine_spelling(engine);
  const char* const in_f64 = quick_f64 ? ", true" : ", false";
  return {define(counter_based(engine) ? philox_threads : linear_threads,
                 {origin_parameters(state_on_device), "DenseFill fill, ", distribution.spelling, " distribution"},
                 {"fill_dense<", name, in_f64, ">(load(origin), jumps, fill, distribution)"},
                 {"resident_blocks<", name, in_f64, ", ", distribution.spelling, ">"}),
          distribution.basic};
}

KernelDefinition view_kernel(whitecap_engine engine, const DeviceDistribution& distribution, bool state_on_device) {
  return {define(default_threads,
                 {origin_parameters(state_on_device), "View view, u64 run, void* output, ", distribution.spelling,
                  " distribution"},
                 {"fill_view<", engine_spelling(engine), ">(load(origin), jumps, view, run, output, distribution)"}),
          distribution.basic};
}

KernelDefinition script_kernel(whitecap_engine engine, std::string_view spelling, bool state_on_device) {
  return {
      define(script_threads, {origin_parameters(state_on_device), spelling, " script, u64 rows_a_block, u32* verdict"},
             {"run_script<", engine_spelling(engine), ">(load(origin), jumps, script, rows_a_block, verdict)"}),
      false};
}

KernelDefinition vendor_kernel(whitecap_engine engine, VendorKind kind) {
  const std::string output = std::array{"words", "uniform", "normal"}.at(static_cast<int>(kind.output));
  const std::string type = kind.output == VendorOutput::words ? "u32" : kind.wide ? "double" : "float";
  return {define(default_threads, {"VendorFill fill, const JumpTable* jumps, u32 blocks_per_piece"},
                 {"fill_vendor<", engine_spelling(engine), ", VendorOutput::", output, ", ", type,
                  ">(fill, jumps, blocks_per_piece)"}),
          true};
}

KernelDefinition step_kernel(const std::string& spelling, bool in_teams) {
  return {define(in_teams ? team_threads : default_threads, {spelling, " step, u64 count"},
                 {in_teams ? "run_teams" : "run_step", "(step, count)"}, {"resident_step_blocks<", spelling, ">"}),
          false};
}

KernelDefinition guard_kernel(const std::string& test_spelling) {
  return {define(default_threads, {test_spelling, " test, u64 count, Guard guard, u32* verdict"},
                 {"run_check(test, count, guard, verdict)"}),
          false};
}

KernelDefinition guarded(KernelDefinition kernel) {
  kernel.line.replace(kernel.line.find(after_parameters), after_parameters.size(),
                      ", Guard guard) { if (guard.stops()) return; ");
  return kernel;
}

std::vector<KernelDefinition> kernels_of_fill(whitecap_engine engine, const Sampler& sampler, bool quick_f64) {
  const KernelDefinition dense = dense_kernel(engine, sampler.on_device(), false, quick_f64);
  if (!sampler.varies) return {dense};
  const std::string test = sampler.check_spelling();
  return {guard_kernel(test), guarded(dense), step_kernel("Search<" + test + ">"), dense};
}

std::string KernelDefinition::text() const {
  std::string all(device_header_text());
  all += kernel_header_text();
  if (!basic) all += further_header_text();
  return all + "using namespace whitecap::rng;\n" + line + "\n";
}

}  // namespace whitecap::rng
