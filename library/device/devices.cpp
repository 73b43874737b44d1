// From the names that users give to devices and targets.
#include "library/device/devices.hpp"

#include <algorithm>
#include <mutex>

#include "library/compile/compiler.hpp"
#include "library/support/log.hpp"
#include "library/support/text.hpp"

namespace whitecap::library {
namespace {

using kernels::Dialect;

SharedLibrary runtime_library(Dialect dialect) {
  const bool cuda = dialect == Dialect::cuda;
  const char* const variable = cuda ? "WHITECAP_CUDA_LIBRARY" : "WHITECAP_HIP_LIBRARY";
  try {
    if (cuda) return SharedLibrary::require(variable, {"libcuda.so.1"}, {}, "install NVIDIA's driver");
    return SharedLibrary::require(variable, {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libCHIP.so"},
                                  rocm_folders(), "install ROCm's HIP runtime");
  } catch (const Error& error) {
    if (!environment(variable).empty()) throw;
    throw NoGpu(error.what());
  }
}

/// A missing compiler limits nothing: plans can be explained without one.
kernels::Target within_compiler(kernels::Target target) {
  try {
    if (target.max_cluster > 1 && !load_compiler(target.dialect).has_clusters()) target.max_cluster = 1;
  } catch (const Error& error) {
    if (error.status() != WHITECAP_UNAVAILABLE) throw;
  }
  return target;
}

const GpuRuntime& usable_runtime(Dialect dialect) {
  const GpuRuntime& runtime = gpu_runtime(dialect);
  load_compiler(dialect);  // So that a missing one is reported now, and no plan waits for it.
  return runtime;
}

std::shared_ptr<Driver> open_gpu(Dialect dialect, std::optional<int> index) {
  const GpuRuntime& runtime = usable_runtime(dialect);
  return runtime.open(index ? *index : runtime.current());
}

std::shared_ptr<Driver> open_best() {
  for (const Dialect dialect : {Dialect::cuda, Dialect::hip}) {
    try {
      return open_gpu(dialect, std::nullopt);
    } catch (const NoGpu& reason) {
      log("%s", reason.what());
    }
  }
  return open_cpu();
}

}  // namespace

const GpuRuntime& gpu_runtime(Dialect dialect) {
  static std::mutex mutex;
  static const GpuRuntime* cuda = nullptr;
  static const GpuRuntime* hip = nullptr;
  require_vendor(Vendor::runtime);
  const VendorCall loading(Vendor::compiler);  // The kind for which exit() waits before any handler has run.
  const std::lock_guard lock(mutex);
  const GpuRuntime*& runtime = dialect == Dialect::cuda ? cuda : hip;
  if (runtime == nullptr)
    runtime = (dialect == Dialect::cuda ? load_cuda : load_hip)(runtime_library(dialect)).release();
  return *runtime;
}

std::shared_ptr<Driver> open_device(std::string_view name) {
  const char* const origin = name.empty() ? "WHITECAP_DEVICE" : "the device";
  if (name.empty()) name = environment("WHITECAP_DEVICE");
  if (name.empty()) return open_best();
  if (name == "cpu") return open_cpu();
  if (name == "cuda:current") return usable_runtime(Dialect::cuda).open_current();

  const auto [vendor, digits] = split(name, ':');
  const std::optional<int> index = vendor == name ? std::nullopt : std::optional(whole_number(digits));
  if ((vendor != "cuda" && vendor != "hip") || index.value_or(0) < 0) {
    throw std::invalid_argument(origin + (" is \"" + std::string(name)) + "\", not cpu, cuda:N or hip:N");
  }
  return open_gpu(vendor == "cuda" ? Dialect::cuda : Dialect::hip, index);
}

kernels::Target parse_target(std::string_view text) { return within_compiler(target_from_text(text)); }

kernels::Target planning_target(const kernels::Target& device) {
  const std::string_view wanted = environment("WHITECAP_TARGET");
  if (wanted.empty()) return within_compiler(device);
  kernels::Target target = target_from_text(wanted);
  target.name = device.name;
  target.dialect = device.dialect;
  target.max_threads = std::min(target.max_threads, device.max_threads);
  target.shared_bytes = std::min(target.shared_bytes, device.shared_bytes);
  target.max_cluster = std::min(target.max_cluster, device.max_cluster);
  target.early_launch = target.early_launch && device.early_launch;
  target.max_grid_threads = std::min(target.max_grid_threads, device.max_grid_threads);
  return within_compiler(target);
}

kernels::Target target_named(const char* text) {
  return text == nullptr ? planning_target(open_device("")->description().target) : parse_target(text);
}

}  // namespace whitecap::library
