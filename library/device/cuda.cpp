// Where the CUDA driver differs from HIP: primary contexts, pointer attributes and opt-in kernel limits.
#include <algorithm>
#include <cmath>

#include "library/device/gpu_driver.hpp"
#include "library/device/target_text.hpp"
#include "library/support/process.hpp"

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
  [[nodiscard]] std::shared_ptr<Driver> open_current() const override;

 private:
  [[nodiscard]] kernels::Target target_of(int device) const override {
    const auto read = [&](int number) { return attribute_of(device, number); };
    const std::string name = "sm_" + std::to_string(read(numbers::major) * 10 + read(numbers::minor));
    kernels::Target target = typical_target(name);
    target.max_threads = read(attributes().block_threads);
    target.shared_bytes = read(attributes().block_shared_bytes);
    target.max_cluster = read(numbers::cluster_launch) != 0 && read(numbers::major) >= 9 ? portable_cluster : 1;
    target.multiprocessor_threads = read(attributes().multiprocessor_threads);
    target.multiprocessor_shared_bytes = read(numbers::multiprocessor_shared_bytes);
    target.multiprocessor_registers = read(numbers::multiprocessor_registers);
    // Cards such as the H20 have a known architecture, but far fewer f64 units than its typical card.
    const int f64_slowdown = read(numbers::f64_slowdown);
    if (!kernels::find_target(name) || f64_slowdown > 2 * target.f64_slowdown) target.f64_slowdown = f64_slowdown;
    target.multiprocessors = read(attributes().multiprocessors);
    target.cache_bytes = read(attributes().cache_bytes);

    // Memory moves two words a clock, and a plain copy reaches seven eighths of that.
    const double bytes_a_millisecond = 2.0 * read(numbers::memory_clock_khz) * read(numbers::memory_bus_bits) / 8;
    const double cycles_a_millisecond = static_cast<double>(read(numbers::clock_khz)) * target.multiprocessors;
    if (bytes_a_millisecond > 0 && cycles_a_millisecond > 0) {
      target.bytes_per_cycle = std::round(0.875 * bytes_a_millisecond / cycles_a_millisecond);
    }
    return target;
  }
};

class CudaDriver final : public GpuDriver {
 public:
  CudaDriver(const Cuda& api, int device, void* context) : GpuDriver(api, device), api_(api), context_(context) {
    api_.check(api_.cuCtxGetId(context_, &context_id_), "identify the device's context");
    // In a graph an early launch is a kind of edge that CUDA knows from 12.3 on, and that cuGraphGetEdges refuses.
    early_in_graphs_ = api_.version_number() >= 12030 && environment("WHITECAP_GRAPH_EDGES") != "plain";
  }
  ~CudaDriver() override { close(); }

  void leave(int pushed) noexcept override {
    void* popped = nullptr;
    if (pushed != 0) api_.cuCtxPopCurrent_v2(&popped);
  }

  void copy(void* destination, const void* source, std::size_t bytes, Stream stream) override {
    api_.check(api_.cuMemcpyAsync(destination, source, bytes, stream), "copy memory");
  }

  void launch(Function function, const Launch& launch, Stream stream) override {
    std::array<numbers::LaunchAttribute, 2> attributes{};
    unsigned count = 0;
    if (launch.early && (early_in_graphs_ || !capturing(stream))) attributes[count++] = {numbers::launch_early, {1}};
    if (launch.cluster > 1) attributes[count++] = {numbers::launch_cluster, {launch.cluster, 1, 1}};
    if (count == 0) return GpuDriver::launch(function, launch, stream);
    const numbers::LaunchConfiguration configuration{.grid = {static_cast<unsigned>(launch.blocks), 1, 1},
                                                     .block = {static_cast<unsigned>(launch.threads), 1, 1},
                                                     .shared_bytes = static_cast<unsigned>(launch.shared_bytes),
                                                     .stream = stream,
                                                     .attributes = attributes.data(),
                                                     .attribute_count = count};
    api_.check(api_.cuLaunchKernelEx(&configuration, function.entry, launch.arguments, nullptr), "launch a kernel");
  }

  [[nodiscard]] bool graphs_own_objects() const override { return true; }

 private:
  // A reset keeps the primary context's handle, and changes its id.
  bool is_intact() override {
    unsigned long long id = context_id_;
    const int result = api_.cuCtxGetId(context_, &id);
    return result == 0 ? id == context_id_
                       : result != numbers::error_invalid_context && result != numbers::error_context_destroyed;
  }

  int select() override {
    if (api_.current_context() == context_) return 0;
    api_.check(api_.cuCtxPushCurrent_v2(context_), "select the device");
    return 1;
  }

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

  void configure(void* entry, int shared_bytes) override {
    if (shared_bytes > 0) {
      api_.check(api_.cuFuncSetAttribute(entry, numbers::function_shared_bytes, shared_bytes),
                 "give a kernel its shared memory");
    }
  }

  const Cuda& api_;
  void* context_;
  unsigned long long context_id_ = 0;
  bool early_in_graphs_ = false;
};

std::shared_ptr<Driver> Cuda::open(int device) const {
  require_device(device);
  // Never released, as by the CUDA runtime: callers' memory and streams may outlive every Whitecap context.
  void* primary = nullptr;
  check(cuDevicePrimaryCtxRetain(&primary, device), "open the device");
  return std::make_shared<CudaDriver>(*this, device, primary);
}

std::shared_ptr<Driver> Cuda::open_current() const {
  void* const context = current_context();
  // After a reset the primary context stays current, but is unusable until it is retained again.
  unsigned long long id = 0;
  if (context == nullptr || cuCtxGetId(context, &id) != 0) return open(current());
  return std::make_shared<CudaDriver>(*this, current(), context);
}

}  // namespace

std::unique_ptr<GpuRuntime> load_cuda(SharedLibrary library) { return std::make_unique<Cuda>(library); }

}  // namespace whitecap::library
