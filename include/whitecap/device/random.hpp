// Whitecap's random numbers inside your own CUDA or HIP kernels, or in host code: C++17, nothing to link.
//
//     whitecap::rng::Generator<whitecap::rng::Philox> generator(seed, /*stream=*/thread);
//     const float z = generator(whitecap::rng::Normal<float>());
//
// The values are those that the library's fills write. Do not compile with -ffast-math, which may reorder sums.
#pragma once

#include "whitecap/device/mrg32k3a.hpp"
#include "whitecap/device/poisson.hpp"
#include "whitecap/device/rejection.hpp"
#include "whitecap/device/xorwow.hpp"

namespace whitecap::rng {

/// Draws a stream's values in order. Engine is Philox, Xorwow or Mrg32k3a.
template <typename Engine>
class Generator {
 public:
  WHITECAP_RNG_INLINE explicit Generator(u64 seed, u64 stream = 0, u64 offset = 0)
      : Generator(Engine(seed, stream, offset), Site{seed, stream, offset, Engine::id}) {}

  /// From an engine that already stands at the site.
  WHITECAP_RNG_INLINE Generator(const Engine& engine, const Site& site) : engine_(engine), site_(site) {}

  template <typename AnyDistribution>
  WHITECAP_RNG_INLINE typename AnyDistribution::Value operator()(const AnyDistribution& distribution) {
    const Site site = site_;
    site_.offset += AnyDistribution::words;
    const u32 first = engine_();
    if constexpr (AnyDistribution::words == 1) {
      return distribution(first, site);
    } else {
      return distribution(joined(first, engine_()), site);
    }
  }

  WHITECAP_RNG_INLINE void discard(u64 words) {
    engine_.discard(words);
    site_.offset += words;
  }

  [[nodiscard]] WHITECAP_RNG_INLINE u64 offset() const { return site_.offset; }

 private:
  Engine engine_;
  Site site_;
};

}  // namespace whitecap::rng
