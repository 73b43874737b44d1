// A GPU as a device, through the CUDA driver or the HIP runtime.
#include <algorithm>
#include <array>
#include <cmath>

#include "clients/bench/device.hpp"
#include "clients/bench/shared_library.hpp"
#include "clients/bench/values.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::bench {
namespace {

constexpr const char* kernel_source =
#include "values.inc"
// The kernels need values.inc above them, and this line keeps the formatter from sorting it down.
#include "plain_kernels.inc"
#include "pointwise.inc"
    ;
constexpr unsigned block_threads = 256;
constexpr std::uint64_t looping_threads = std::uint64_t{1024} * block_threads;

/// NVRTC and hiprtc differ only in their names.
std::string compile(const SharedLibrary& compiler, const std::string& prefix, const std::string& binary_name,
                    const std::string& option) {
  void* program = nullptr;
  compiler.call(prefix + "CreateProgram", &program, kernel_source, "plain_kernels.cu", 0, nullptr, nullptr);
  const auto fetch = [&](const std::string& what) {
    std::size_t size = 0;
    compiler.call(prefix + "Get" + what + "Size", program, &size);
    std::string bytes(size, '\0');
    compiler.call(prefix + "Get" + what, program, bytes.data());
    return bytes;
  };
  const std::array options{"-std=c++17", option.c_str()};
  if (compiler.invoke<int>(prefix + "CompileProgram", program, 2, options.data()) != 0) {
    throw std::runtime_error("the benchmark's kernels did not compile:\n" + fetch("ProgramLog"));
  }
  std::string binary = fetch(binary_name);
  compiler.call(prefix + "DestroyProgram", &program);
  return binary;
}

/// Its module, events and sums last until the process ends.
class Gpu final : public Device {
 public:
  Gpu(Platform platform, int index)
      : cuda_(platform == Platform::cuda),
        index_(index),
        runtime_(cuda_ ? SharedLibrary{"libcuda.so.1"}
                       : SharedLibrary{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"}) {
    runtime_.call(name("Init"), 0U);
    if (cuda_) runtime_.call("cuDevicePrimaryCtxRetain", &context_, index_);
    bind();

    runtime_.call(name("ModuleLoadData"), &module_, (cuda_ ? compile_for_cuda() : compile_for_hip()).data());
    runtime_.call(name("ModuleGetFunction"), &copy_, module_, "copy");
    runtime_.call(name("ModuleGetFunction"), &store_, module_, "store");
    runtime_.call(name("ModuleGetFunction"), &noise_, module_, "noise");
    runtime_.call(name("ModuleGetFunction"), &compare_, module_, "compare");
    for (void*& event : events_) runtime_.call(cuda_ ? "cuEventCreate" : "hipEventCreateWithFlags", &event, 0U);
    runtime_.call(cuda_ ? "cuMemAlloc_v2" : "hipMalloc", &sums_, sizeof(Sums));
  }

  Platform platform() const override { return cuda_ ? Platform::cuda : Platform::hip; }

  void bind() const override {
    cuda_ ? runtime_.call("cuCtxSetCurrent", context_) : runtime_.call("hipSetDevice", index_);
  }

  void copy(void* destination, const void* source, std::size_t bytes) const override {
    launch(copy_, bytes / 16, destination, source, std::uint64_t{bytes / 16});
  }

  void store(void* destination, std::size_t bytes) const override {
    launch(store_, bytes / 16, destination, std::uint64_t{bytes / 16});
  }

  void noise(void* destination, std::size_t bytes, whitecap_precision precision) const override {
    launch(noise_, looping_threads, destination, Count{bytes / clients::real_bytes(precision)}, Format(precision));
  }

  double difference(const void* values, const void* reference, std::size_t bytes,
                    whitecap_precision precision) const override {
    Sums sums;
    runtime_.call(cuda_ ? "cuMemcpyHtoD_v2" : "hipMemcpyHtoD", sums_, &sums, sizeof sums);
    launch(compare_, looping_threads, values, reference, Count{bytes / clients::real_bytes(precision)},
           Format(precision), sums_);
    runtime_.call(cuda_ ? "cuMemcpyDtoH_v2" : "hipMemcpyDtoH", &sums, sums_, sizeof sums);
    return std::sqrt(sums.error / sums.norm);
  }

  void pointwise(const char* kernel, const void* step, std::uint64_t count) const override {
    void* function = nullptr;
    runtime_.call(name("ModuleGetFunction"), &function, module_, kernel);
    launch_with(function, count, std::array<void*, 2>{const_cast<void*>(step), &count}.data());
  }

  Work replayed(const std::function<void(void* stream)>& work) const override {
    constexpr unsigned non_blocking = 1;
    constexpr int relaxed_capture = 2;
    void* stream = nullptr;
    void* graph = nullptr;
    void* ready = nullptr;
    runtime_.call(cuda_ ? "cuStreamCreate" : "hipStreamCreateWithFlags", &stream, non_blocking);
    runtime_.call(cuda_ ? "cuStreamBeginCapture_v2" : "hipStreamBeginCapture", stream, relaxed_capture);
    work(stream);
    runtime_.call(name("StreamEndCapture"), stream, &graph);
    runtime_.call(name("GraphInstantiateWithFlags"), &ready, graph, 0ULL);
    runtime_.call(name("GraphDestroy"), graph);
    runtime_.call(cuda_ ? "cuStreamDestroy_v2" : "hipStreamDestroy", stream);
    const std::shared_ptr<void> owner(ready,
                                      [this](void* unused) { runtime_.invoke<int>(name("GraphExecDestroy"), unused); });
    return [owner, replay = runtime_.function<int (*)(void*, void*)>(name("GraphLaunch"))] {
      SharedLibrary::require(replay(owner.get(), nullptr), "a graph's launch");
    };
  }

 private:
  struct Sums {
    double error = 0;
    double norm = 0;
  };
  using Launch = int (*)(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**,
                         void**);

  std::string name(const std::string& stem) const { return (cuda_ ? "cu" : "hip") + stem; }

  std::string compile_for_cuda() const {
    constexpr int major_attribute = 75;
    constexpr int minor_attribute = 76;
    int major = 0;
    int minor = 0;
    runtime_.call("cuDeviceGetAttribute", &major, major_attribute, index_);
    runtime_.call("cuDeviceGetAttribute", &minor, minor_attribute, index_);
    return compile({"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"}, "nvrtc", "CUBIN",
                   "--gpu-architecture=sm_" + std::to_string(10 * major + minor));
  }

  // With no architecture named, hiprtc compiles for the current device.
  static std::string compile_for_hip() {
    return compile({"libhiprtc.so.7", "libhiprtc.so.6", "libamdhip64.so.5"}, "hiprtc", "Code", "-O3");
  }

  template <class... Arguments>
  void launch(void* kernel, std::uint64_t threads, Arguments... arguments) const {
    launch_with(kernel, threads, std::array<void*, sizeof...(Arguments)>{&arguments...}.data());
  }

  void launch_with(void* kernel, std::uint64_t threads, void** addresses) const {
    const auto blocks =
        static_cast<unsigned>(std::max<std::uint64_t>(1, (threads + block_threads - 1) / block_threads));
    SharedLibrary::require(launch_(kernel, blocks, 1, 1, block_threads, 1, 1, 0, nullptr, addresses, nullptr),
                           "a launch");
  }

  void mark(int index) override { runtime_.call(name("EventRecord"), events_.at(index), nullptr); }

  double microseconds_between(int first, int second) const override {
    float milliseconds = 0;
    runtime_.call(name("EventSynchronize"), events_.at(second));
    runtime_.call(name("EventElapsedTime"), &milliseconds, events_.at(first), events_.at(second));
    return 1e3 * milliseconds;
  }

  bool cuda_;
  int index_;
  SharedLibrary runtime_;
  Launch launch_ = runtime_.function<Launch>(cuda_ ? "cuLaunchKernel" : "hipModuleLaunchKernel");
  void* context_ = nullptr;
  void* module_ = nullptr;
  void* copy_ = nullptr;
  void* store_ = nullptr;
  void* noise_ = nullptr;
  void* compare_ = nullptr;
  void* sums_ = nullptr;
  std::array<void*, std::size_t{2} * max_samples> events_{};
};

}  // namespace

std::unique_ptr<Device> open_gpu(Platform platform, int index) { return std::make_unique<Gpu>(platform, index); }

}  // namespace whitecap::bench
