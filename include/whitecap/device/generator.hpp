// An engine with its place in the stream, which is all that a distribution needs.
#pragma once

#include "whitecap/device/philox.hpp"

namespace whitecap::rng {

/// Draws a stream's values in order. Engine is Philox, Xorwow or Mrg32k3a.
template <typename Engine>
class Generator {
 public:
  WHITECAP_RNG_INLINE explicit Generator(u64 seed, u64 stream = 0, u64 offset = 0)
      : Generator(Engine(seed, stream, offset), site_at<Engine>(seed, stream, offset)) {}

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
