// From the names that users give to devices and targets.
#include "library/device/devices.hpp"

#include <algorithm>
#include <charconv>
#include <mutex>
#include <utility>

#include "library/compile/compiler.hpp"
#include "library/support/log.hpp"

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

/// The text before the first separator and the text after it.
std::pair<std::string_view, std::string_view> split(std::string_view text, char separator) {
  const std::size_t at = text.find(separator);
  return {text.substr(0, at), at == std::string_view::npos ? "" : text.substr(at + 1)};
}

/// Negative unless the whole text is a number.
int whole_number(std::string_view text) {
  int number = -1;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, number).ptr == end ? number : -1;
}

std::shared_ptr<Driver> open_gpu(Dialect dialect, std::optional<int> index) {
  const GpuRuntime& runtime = gpu_runtime(dialect);
  load_compiler(dialect);  // So that a missing one is reported now, and no plan waits for it.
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
  require_gpu_runtime();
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

  const auto [vendor, digits] = split(name, ':');
  const std::optional<int> index = vendor == name ? std::nullopt : std::optional(whole_number(digits));
  if ((vendor != "cuda" && vendor != "hip") || index.value_or(0) < 0) {
    throw std::invalid_argument(origin + (" is \"" + std::string(name)) + "\", not cpu, cuda:N or hip:N");
  }
  return open_gpu(vendor == "cuda" ? Dialect::cuda : Dialect::hip, index);
}

kernels::Target parse_target(std::string_view text) {
  const auto [name, sizes] = split(text, ',');
  std::optional<kernels::Target> target = kernels::find_target(name);
  if (!target) {
    std::string known;
    for (const std::string& other : kernels::target_names()) known += (known.empty() ? "" : ", ") + other;
    throw std::invalid_argument("there is no target \"" + std::string(name) + "\"; the targets are " + known);
  }
  constexpr int largest = 1 << 16;
  for (std::string_view rest = sizes; !rest.empty(); rest = split(rest, ',').second) {
    const std::string_view setting = split(rest, ',').first;
    const auto [key, digits] = split(setting, '=');
    const int value = whole_number(digits);
    if (value < 1 || value > largest || (key != "multiprocessors" && key != "cache" && key != "bandwidth")) {
      throw std::invalid_argument("the target's \"" + std::string(setting) +
                                  "\" is not multiprocessors=N, cache=N or bandwidth=N with N from 1 to 65536");
    }
    if (key == "multiprocessors") target->multiprocessors = value;
    if (key == "cache") target->cache_bytes = std::int64_t{value} << 20;
    if (key == "bandwidth") target->bytes_per_cycle = value;
  }
  return *target;
}

kernels::Target planning_target(const kernels::Target& device) {
  const std::string_view wanted = environment("WHITECAP_TARGET");
  if (wanted.empty()) return device;
  kernels::Target target = parse_target(wanted);
  target.name = device.name;
  target.dialect = device.dialect;
  target.max_threads = std::min(target.max_threads, device.max_threads);
  target.shared_bytes = std::min(target.shared_bytes, device.shared_bytes);
  target.max_cluster = std::min(target.max_cluster, device.max_cluster);
  target.early_launch = target.early_launch && device.early_launch;
  target.max_grid_threads = std::min(target.max_grid_threads, device.max_grid_threads);
  return target;
}

kernels::Target target_named(const char* text) {
  return text == nullptr ? planning_target(open_device("")->description().target) : parse_target(text);
}

std::string target_text(const kernels::Target& target) {
  return target.name + ",multiprocessors=" + std::to_string(target.multiprocessors) +
         ",cache=" + std::to_string(target.cache_bytes >> 20) +
         ",bandwidth=" + std::to_string(static_cast<int>(target.bytes_per_cycle));
}

}  // namespace whitecap::library
