// One call's random numbers on one stream of a device.
#pragma once

#include <memory>
#include <vector>

#include "library/runtime/submission.hpp"
#include "rng/lanes.hpp"
#include "rng/machine.hpp"

namespace whitecap::library {

class NamedKernels;

/// What both kinds of device do alike. Fills start where `draw_from` says.
class RandomWork : public rng::Machine {
 public:
  RandomWork(Context& context, Stream stream) : context_(context), stream_(stream), submission_(context, stream) {}

  void draw_from(whitecap_engine engine, const rng::Origin& origin);
  /// From a state on the device. The second has a capturing graph keep it.
  void draw_from(whitecap_engine engine, const rng::Origin* state);
  void draw_from(whitecap_engine engine, const std::shared_ptr<void>& state);

  virtual void fill_vendor(rng::VendorWork work, rng::VendorKind kind) = 0;

  /// The engine's table on the device, or null if it needs none.
  const rng::JumpTable* jumps();

  [[nodiscard]] bool capturing() const override { return submission_.capturing(); }
  void check(const rng::Extent& extent, std::size_t alignment, const char* name) const override;
  std::byte* workspace(std::size_t bytes) override { return static_cast<std::byte*>(submission_.workspace(bytes)); }
  void read(void* host, const void* device, std::size_t bytes) override;
  void wait() override { context_.driver().synchronize(stream_); }
  void write(void* device, std::span<const std::byte> bytes) override;
  [[nodiscard]] rng::Start start() const override;

 protected:
  Context& context_;
  Stream stream_;
  Submission submission_;
  whitecap_engine engine_ = WHITECAP_PHILOX;
  rng::Origin origin_{};
  const rng::Origin* state_ = nullptr;
};

std::unique_ptr<RandomWork> cpu_random_work(Context& context, Stream stream);
std::unique_ptr<RandomWork> gpu_random_work(Context& context, NamedKernels& kernels, Stream stream);

/// A GPU's kernels for a contiguous fill in the native ordering, from a state on the host.
std::vector<KernelSource> sources_of_fill(whitecap_engine engine, const rng::Sampler& sampler,
                                          const kernels::Target& target);

}  // namespace whitecap::library
