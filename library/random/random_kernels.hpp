// Runs fills on a context's device: the GPU's kernels with their launch shapes, or the CPU's cores.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "library/runtime/submission.hpp"
#include "rng/layout.hpp"
#include "rng/sources.hpp"

namespace whitecap::library {

/// Kernels that between them hold every engine, every distribution and every kind of fill.
std::vector<KernelSource> random_kernel_sources();

/// The kernels of a contiguous fill in the native ordering, from a state on the host.
std::vector<KernelSource> sources_of_fill(whitecap_engine engine, const rng::Sampler& sampler);

/// One call's work for one engine on one stream.
class RandomWork {
 public:
  RandomWork(Context& context, Stream stream, whitecap_engine engine)
      : context_(context), stream_(stream), engine_(engine), submission_(context, stream) {}

  [[nodiscard]] Submission& submission() { return submission_; }

  void fill(rng::Origin origin, const rng::Sampler& sampler, const rng::BlockLayout& layout, void* output);

  /// From a GPU's state, which it then advances past the whole array.
  void fill_and_advance(rng::Origin* state, const rng::Sampler& sampler, const rng::BlockLayout& layout, void* output);

  void fill_vendor(rng::VendorWork work, rng::VendorKind kind);

  void store(rng::Origin* state, rng::Origin origin);

  /// Waits for the stream, and throws std::invalid_argument if a mean is out of range.
  void check_lambdas(rng::Lambdas lambdas, rng::u64 count);

  /// Waits for the stream.
  template <typename T>
  T read(const T* source) {
    T value{};
    context_.driver().copy(&value, source, sizeof value, stream_);
    context_.driver().synchronize(stream_);
    return value;
  }

 private:
  using Kernel = std::shared_ptr<const LoadedKernel>;

  Kernel kernel(const std::string& definition);
  const rng::JumpTable* jumps();
  void launch(const Kernel& kernel, rng::u64 blocks, int threads, std::vector<const void*> arguments);
  void fill_dense(const void* origin, bool on_device, const rng::Sampler& sampler, const rng::View& view, void* output);
  void fill_view(const void* origin, bool on_device, const rng::Sampler& sampler, const rng::View& view, void* output);
  void fill_on_gpu(const void* origin, bool on_device, const rng::Sampler& sampler, const rng::BlockLayout& layout,
                   void* output);

  /// How much of so much work one thread takes: enough threads to fill the device, within bounds on each one's share.
  [[nodiscard]] rng::u64 share(rng::u64 work, rng::u64 least, rng::u64 most, int threads) const;

  Context& context_;
  Stream stream_;
  whitecap_engine engine_;
  Submission submission_;
  std::shared_ptr<const DeviceMemory> jumps_;
};

}  // namespace whitecap::library
