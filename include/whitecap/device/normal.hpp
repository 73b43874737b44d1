// Standard normal values by the inverse of the distribution function: they rise with the bits, out to 9.15 sigma.
#pragma once

#include "whitecap/device/functions.hpp"
#include "whitecap/device/philox.hpp"

namespace whitecap::rng {

/// The quantile of (bits + 1/2) / 2^64, in the variable that Giles chose for erfinv (2011).
/// `Central` promises that the high word is at least `shoulder_distance` from both ends.
template <bool Central = false>
WHITECAP_RNG_INLINE double normal_quantile(u64 bits) {
  const bool upper = bits >> 63 != 0;
  const double outside = fused(static_cast<double>(upper ? ~bits : bits), 0x1p-63, 0x1p-64);
  const double w = -logarithm(outside * (2 - outside));
  double ratio = quantile_centre(w - 3.125);
  if (!Central && w >= 6.25) {
    const double root = square_root(w);
    ratio = w < 16 ? quantile_shoulder(root - 3.25) : quantile_tail(root - 5.375);
  }
  return ratio * (upper ? 1 - outside : outside - 1);
}

/// How far the middle of a word's cell is from the nearer end of the range: positive in the lower half.
WHITECAP_RNG_INLINE float distance_to_end(u32 word) { return static_cast<float>(static_cast<int>(word)) + 0.5F; }

/// Nearer than this (beyond 4.3 sigma, one word in 65536) a word alone is too coarse.
constexpr float tail_distance = 0x1p15F;

/// From here inwards w is below 6.25.
constexpr float shoulder_distance = 0x1p21F;

/// The f32 quantile of a word outside the tails. `segment` maps the bits of a segment's start to its cubic.
template <typename Lookup>
WHITECAP_RNG_INLINE float tabulated_quantile(u32 word, const Lookup& segment) {
  const float distance = distance_to_end(word);
  const u32 start = bits_as<u32>(distance) & 0x7ff80000;
  const Cubic cubic = segment(start);
  const float lower = polynomial(magnitude(distance) - bits_as<float>(start), cubic.c0, cubic.c1, cubic.c2, cubic.c3);
  return bits_as<float>(bits_as<u32>(lower) ^ (word & 0x80000000));
}

WHITECAP_RNG_INLINE u32 segment_index(u32 start) { return (start >> 19) - (bits_as<u32>(float{tail_distance}) >> 19); }

WHITECAP_RNG_RARE float tail_quantile(u32 word, Site site) {
  return static_cast<float>(normal_quantile(SideDraws(site).extend(word)));
}

WHITECAP_RNG_INLINE float standard_normal(u32 word, const Site& site) {
  if (magnitude(distance_to_end(word)) < tail_distance) return tail_quantile(word, site);
  return tabulated_quantile(word, [](u32 start) { return normal_segment(segment_index(start)); });
}

WHITECAP_RNG_INLINE double standard_normal(u64 bits, const Site& /*site*/) { return normal_quantile(bits); }

/// The f32 or f64 standard normal value that a Philox fill writes at this offset, which counts words.
template <typename Real>
WHITECAP_RNG_INLINE Real philox_normal(u64 seed, u64 stream, u64 offset) {
  Philox engine(seed, stream, offset);
  const u32 first = engine();
  if constexpr (sizeof(Real) == 4) {
    return standard_normal(first, Site{seed, stream, offset, Philox::id});
  } else {
    return normal_quantile(joined(first, engine()));
  }
}

}  // namespace whitecap::rng
