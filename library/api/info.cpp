// The report on this machine's devices, compilers and cache.
#include <functional>

#include "kernels/support/workers.hpp"
#include "library/compile/compiler.hpp"
#include "library/compile/disk_cache.hpp"
#include "library/device/devices.hpp"

namespace whitecap::library {
namespace {

using kernels::Dialect;

std::string line(std::string heading, const std::string& text) {
  heading.resize(std::max<std::size_t>(heading.size() + 1, 10), ' ');
  return heading + text + "\n";
}

/// The lines of a back end, or one that says why it is unavailable.
std::string or_reason(const char* heading, const std::function<std::string()>& lines) {
  try {
    return lines();
  } catch (const Error& error) {
    return line(heading, std::string("unavailable: ") + error.what());
  }
}

std::string describe_gpus(const char* heading, Dialect dialect) {
  const GpuRuntime& runtime = gpu_runtime(dialect);
  std::string text = line(heading, runtime.version_text() + " (" + runtime.library.path().string() + ")");
  for (int index = 0; index < runtime.count(); ++index) {
    const DeviceDescription device = runtime.describe(index);
    text += line(device.id, device.name + ", target " + target_text(device.target));
  }
  return text;
}

std::string describe_vendor(const char* runtime, const char* compiler, Dialect dialect) {
  return or_reason(runtime, [&] { return describe_gpus(runtime, dialect); }) +
         or_reason(compiler, [&] { return line(compiler, load_compiler(dialect).version()); });
}

}  // namespace
}  // namespace whitecap::library

using namespace whitecap::library;

const char* whitecap_version() { return WHITECAP_VERSION; }

whitecap_status whitecap_info(char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    std::string report = line("whitecap", WHITECAP_VERSION);
    report +=
        line("cpu", open_cpu()->description().name + ", " + std::to_string(whitecap::kernels::core_count()) + " cores");
    report += describe_vendor("cuda", "nvrtc", Dialect::cuda);
    report += describe_vendor("hip", "hiprtc", Dialect::hip);
    report += line("cache", DiskCache::from_environment().describe());
    result = export_text(report);
  });
}
