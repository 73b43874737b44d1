// Where the CUDA driver differs from HIP: primary contexts, pointer attributes and opt-in kernel limits.
#include <algorithm>
#include <cmath>

#include "library/device/gpu_driver.hpp"

namespace whitecap::library {
namespace {

namespace numbers = vendor::cuda;

constexpr int portable_cluster = 8;

class Cuda final : public GpuRuntime {
 public:
  explicit Cuda(SharedLibrary loaded) : GpuRuntime(loaded, true) { start(); }

  WHITECAP_CUDA_FUNCTIONS(WHITECAP_BIND)

  [[nodiscard]] void* current_context() const {
    void* context = nullptr;
    check(cuCtxGetCurrent(&context), "read the current context");
    return context;
  }

  [[nodiscard]] int current() const override { return current_context() == nullptr ? 0 : GpuRuntime::current(); }

  [[nodiscard]] std::string version_text() const override {
    return "CUDA driver " + std::to_string(version_number() / 1000) + "." + std::to_string(version_number() / 10 % 100);
  }

  [[nodiscard]] std::string error_text(int result) const override {
    const char* text = nullptr;
    return cuGetErrorString(result, &text) == 0 ? text : "unknown error";
  }

  [[nodiscard]] std::shared_ptr<Driver> open(int device) const override;

 private:
  [[nodiscard]] kernels::Target target_of(int device) const override {
    const auto read = [&](int number) { return attribute_of(device, number); };
    const std::string name = "sm_" + std::to_string(read(numbers::major) * 10 + read(numbers::minor));
    const std::optional<kernels::Target> known = kernels::find_target(name);
    kernels::Target target = known.value_or(kernels::Target{.name = name, .dialect = kernels::Dialect::cuda});
    if (!known) {
      read_limits(device, target);
      target.multiprocessor_shared_bytes = read(numbers::multiprocessor_shared_bytes);
      target.multiprocessor_registers = read(numbers::multiprocessor_registers);
      target.f64_slowdown = read(numbers::f64_slowdown);
      target.early_launch = read(numbers::major) >= 9;
    }
    target.multiprocessors = read(attributes().multiprocessors);
    target.cache_bytes = std::max(1, read(attributes().cache_bytes) >> 20) * (std::int64_t{1} << 20);

    // Memory moves two words a clock, and a plain copy reaches seven eighths of that.
    const double bytes_a_millisecond = 2.0 * read(numbers::memory_clock_khz) * read(numbers::memory_bus_bits) / 8;
    const double cycles_a_millisecond = static_cast<double>(read(numbers::clock_khz)) * target.multiprocessors;
    if (bytes_a_millisecond > 0 && cycles_a_millisecond > 0) {
      target.bytes_per_cycle = std::max(1.0, std::round(0.875 * bytes_a_millisecond / cycles_a_millisecond));
    }
    return target;
  }
};

class CudaDriver final : public GpuDriver {
 public:
  CudaDriver(const Cuda& api, int device) : GpuDriver(api, device), api_(api) {
    // Never released, as by the CUDA runtime: callers' memory and streams may outlive every Whitecap context.
    api_.check(api_.cuDevicePrimaryCtxRetain(&primary_, device), "open the device");
  }
  ~CudaDriver() override { close(); }

  int enter() override {
    require_gpu_runtime();
    if (api_.current_context() == primary_) return 0;
    api_.check(api_.cuCtxPushCurrent_v2(primary_), "select the device");
    return 1;
  }

  void leave(int pushed) noexcept override {
    void* popped = nullptr;
    if (pushed != 0) api_.cuCtxPopCurrent_v2(&popped);
  }

  void copy(void* destination, const void* source, std::size_t bytes, Stream stream) override {
    api_.check(api_.cuMemcpyAsync(destination, source, bytes, stream), "copy memory");
  }

  void launch(Function function, const Launch& launch, Stream stream) override {
    if (!launch.early) return GpuDriver::launch(function, launch, stream);
    const numbers::LaunchAttribute early{.id = numbers::launch_early, .value = 1};
    const numbers::LaunchConfiguration configuration{.grid = {static_cast<unsigned>(launch.blocks), 1, 1},
                                                     .block = {static_cast<unsigned>(launch.threads), 1, 1},
                                                     .shared_bytes = static_cast<unsigned>(launch.shared_bytes),
                                                     .stream = stream,
                                                     .attributes = &early,
                                                     .attribute_count = 1};
    api_.check(api_.cuLaunchKernelEx(&configuration, function.entry, launch.arguments, nullptr), "launch a kernel");
  }

  [[nodiscard]] bool graphs_own_objects() const override { return true; }

 private:
  Location locate(const std::byte* address) override {
    int type = 0;
    int managed = 0;
    int owner = -1;
    const std::byte* start = nullptr;
    std::size_t bytes = 0;
    std::array wanted = numbers::pointer_attributes;
    std::array<void*, wanted.size()> answers{&type, &managed, &owner, &start, &bytes};
    api_.check(api_.cuPointerGetAttributes(wanted.size(), wanted.data(), answers.data(), address), "look up a pointer");
    if (type == 0) return {};
    return {true, type == numbers::memory_device && managed == 0 ? owner : -1, start + bytes};
  }

  void configure(void* entry, int shared_bytes, int cluster) override {
    if (shared_bytes > 0) {
      api_.check(api_.cuFuncSetAttribute(entry, numbers::function_shared_bytes, shared_bytes),
                 "give a kernel its shared memory");
    }
    if (cluster > portable_cluster) {
      api_.check(api_.cuFuncSetAttribute(entry, numbers::function_large_clusters, 1), "allow a kernel's clusters");
    }
  }

  const Cuda& api_;
  void* primary_ = nullptr;
};

std::shared_ptr<Driver> Cuda::open(int device) const { return std::make_shared<CudaDriver>(*this, device); }

}  // namespace

std::unique_ptr<GpuRuntime> load_cuda(SharedLibrary library) { return std::make_unique<Cuda>(library); }

}  // namespace whitecap::library
