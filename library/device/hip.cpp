// Where HIP differs from the CUDA driver, and ROCm 5 from ROCm 6, ROCm 7 and chipStar.
#include <algorithm>
#include <vector>

#include "library/compile/compiler.hpp"
#include "library/device/gpu_driver.hpp"

namespace whitecap::library {
namespace {

namespace numbers = vendor::hip;

class Hip final : public GpuRuntime {
 public:
  explicit Hip(SharedLibrary loaded) : GpuRuntime(loaded, false) { start(); }

  WHITECAP_HIP_FUNCTIONS(WHITECAP_BIND)
  const numbers::Layout& layout =
      library.optional<void()>(numbers::rocm6.get_properties) != nullptr ? numbers::rocm6 : numbers::rocm5;

  [[nodiscard]] int major_version() const { return version_number() / 10'000'000; }

  [[nodiscard]] std::string version_text() const override {
    return "HIP " + std::to_string(major_version()) + "." + std::to_string(version_number() / 100'000 % 100);
  }

  [[nodiscard]] std::string error_text(int result) const override { return hipGetErrorString(result); }
  void forget_error() const override { hipGetLastError(); }
  [[nodiscard]] std::shared_ptr<Driver> open(int device) const override;

 private:
  /// Without features such as ":xnack-": code compiled for neither setting runs under both.
  [[nodiscard]] std::string architecture_of(int device) const {
    std::vector<char> properties(layout.properties_bytes + 1);
    check(library.function<int(void*, int)>(layout.get_properties)(properties.data(), device),
          "read a device's properties");
    const std::string name = &properties[layout.architecture_offset];
    return name.starts_with("gfx") ? name.substr(0, name.find(':')) : spirv_architecture;
  }

  [[nodiscard]] kernels::Target target_of(int device) const override {
    const std::string name = architecture_of(device);
    const std::optional<kernels::Target> known = kernels::find_target(name);
    // HIP's register counts and memory clocks mean different things on different cards, so an unknown card borrows
    // those of a modest known one.
    const bool narrow = attribute_of(device, attributes().wave) < 64;
    kernels::Target target = known.value_or(*kernels::find_target(narrow ? "gfx1030" : "gfx906"));
    if (!known) {
      target.name = name;
      read_limits(device, target);
      target.multiprocessor_shared_bytes = target.shared_bytes;
      target.cache_bytes = 1 << 20;
    }
    target.multiprocessors = attribute_of(device, attributes().multiprocessors);
    // HIP reports the second level, and the table knows of a third.
    const std::int64_t second_level_mib = attribute_of(device, attributes().cache_bytes) >> 20;
    target.cache_bytes = std::max(target.cache_bytes, second_level_mib << 20);
    return target;
  }
};

class HipDriver final : public GpuDriver {
 public:
  HipDriver(const Hip& api, int device) : GpuDriver(api, device), api_(api) {}
  ~HipDriver() override { close(); }

  int enter() override {
    require_gpu_runtime();
    const int previous = api_.current();
    if (previous != device()) api_.check(api_.hipSetDevice(device()), "select the device");
    return previous;
  }

  void leave(int previous) noexcept override {
    if (previous != device()) api_.hipSetDevice(previous);
  }

  void copy(void* destination, const void* source, std::size_t bytes, Stream stream) override {
    api_.check(api_.hipMemcpyAsync(destination, source, bytes, numbers::copy_any, stream), "copy memory");
  }

  // Programs destroy a graph once it is instantiated, and only from ROCm 7 do we trust the instance to hold its
  // objects.
  [[nodiscard]] bool graphs_own_objects() const override { return api_.major_version() >= 7; }

 private:
  Location locate(const std::byte* address) override {
    numbers::PointerAttributes found{};
    // For ordinary host memory ROCm 5 fails, and later versions answer with a type below all others.
    if (api_.hipPointerGetAttributes(&found, address) != 0) {
      api_.forget_error();
      return {};
    }
    const bool owned = found.type == api_.layout.memory_device && found.managed == 0;
    return {found.type >= api_.layout.memory_host, owned ? found.device : -1};
  }

  const Hip& api_;
};

std::shared_ptr<Driver> Hip::open(int device) const { return std::make_shared<HipDriver>(*this, device); }

}  // namespace

std::unique_ptr<GpuRuntime> load_hip(SharedLibrary library) { return std::make_unique<Hip>(library); }

}  // namespace whitecap::library
