// Standard normal values by the inverse of the distribution function: they rise with the bits, out to 9.15 sigma.
#pragma once

#include "whitecap/device/functions.hpp"
#include "whitecap/device/philox.hpp"

namespace whitecap::rng {

/// How far the middle of the bits' cell is from the nearer end of the range, in words. Its sign means nothing.
WHITECAP_RNG_INLINE float offset_from_end(u32 word) { return static_cast<float>(static_cast<int>(word)) + 0.5F; }

WHITECAP_RNG_INLINE double offset_from_end(u64 bits) {
  return fused(to_real(bits ^ static_cast<u64>(static_cast<i64>(bits) >> 63)), 0x1p-32, 0x1p-33);
}

WHITECAP_RNG_INLINE float distance_to_end(u32 word) { return magnitude(offset_from_end(word)); }
WHITECAP_RNG_INLINE double distance_to_end(u64 bits) { return offset_from_end(bits); }

/// The tables stop here: at 4.3 sigma in f32, where a word alone becomes too coarse, and at 3.3 sigma in f64.
template <typename Real>
constexpr Real tail_distance = u32{1} << NormalTable<Real>::first_octave;

template <typename Input>
WHITECAP_RNG_INLINE bool in_tails(Input bits) {
  return distance_to_end(bits) < tail_distance<decltype(distance_to_end(bits))>;
}

/// A quantile of the lower half, moved to the half that the bits are in.
template <typename Real, typename Input>
WHITECAP_RNG_INLINE Real mirrored(Real lower, Input bits) {
  return bits_as<Real>(bits_as<Input>(lower) ^ (bits & ~(~Input{0} >> 1)));
}

/// A distance's top 32 bits, shifted right by this, number its segment.
template <typename Real>
constexpr int segment_shift = Layout<Real>::fraction % 32 - NormalTable<Real>::segment_bits;

template <typename Real>
constexpr u32 first_segment = (Layout<Real>::bias + NormalTable<Real>::first_octave) << NormalTable<Real>::segment_bits;

/// The top 32 bits of the distance at which the bits' segment starts.
template <typename Input>
WHITECAP_RNG_INLINE u32 segment_start(Input bits) {
  using Real = decltype(distance_to_end(bits));
  constexpr u32 mask = 0x7fffffffU >> segment_shift<Real> << segment_shift<Real>;
  return static_cast<u32>(bits_as<Input>(offset_from_end(bits)) >> (8 * sizeof(Real) - 32)) & mask;
}

template <typename Real>
WHITECAP_RNG_INLINE Chunk<Real> table_chunk(u32 start, int chunk) {
  const u32 segment = start >> segment_shift<Real>;
  return NormalTable<Real>::entry(chunk * NormalTable<Real>::segments + segment - first_segment<Real>);
}

/// For bits outside the tails. `lookup` takes a segment's start and a chunk's number.
template <typename Input, typename Lookup>
WHITECAP_RNG_INLINE auto tabulated_quantile(Input bits, const Lookup& lookup) {
  using Real = decltype(distance_to_end(bits));
  constexpr int below = 8 * sizeof(Real) - 32;
  constexpr int chunks = NormalTable<Real>::chunks;
  constexpr int terms = 16 / sizeof(Real);
  const u32 start = segment_start(bits);
  const Real t = distance_to_end(bits) - bits_as<Real>(Input{start} << below);
  Real sum = 0;
  WHITECAP_RNG_UNROLL
  for (int c = chunks - 1; c >= 0; --c) {
    const Chunk<Real> chunk = lookup(start, c);
    WHITECAP_RNG_UNROLL
    for (int i = terms - 1; i >= 0; --i) {
      sum = c == chunks - 1 && i == terms - 1 ? chunk.at[i] : fused(sum, t, chunk.at[i]);
    }
  }
  return mirrored(sum, bits);
}

/// The same from the header's own table.
template <typename Input>
WHITECAP_RNG_INLINE auto tabulated_quantile(Input bits) {
  using Real = decltype(distance_to_end(bits));
  return tabulated_quantile(bits, [](u32 start, int chunk) { return table_chunk<Real>(start, chunk); });
}

/// The quantile of distance / 2^32 in the lower f64 tail, in the variable that Giles chose for erfinv (2011).
WHITECAP_RNG_INLINE double lower_tail_quantile(double distance) {
  const double root = square_root(-logarithm(distance * 0x1p-31 * fused(distance, -0x1p-31, 2.0)));
  const double ratio = root < 4 ? quantile_shoulder(root - 3.25) : quantile_tail(root - 5.375);
  return ratio * fused(distance, 0x1p-31, -1.0);
}

/// For bits in the f64 tails.
WHITECAP_RNG_RARE double tail_quantile(u64 bits) { return mirrored(lower_tail_quantile(distance_to_end(bits)), bits); }

/// The quantile of (bits + 1/2) / 2^64.
WHITECAP_RNG_INLINE double normal_quantile(u64 bits) {
  if (in_tails(bits)) return tail_quantile(bits);
  return tabulated_quantile(bits);
}

WHITECAP_RNG_RARE u64 extended(u32 word, Site site) { return SideDraws(site).extend(word); }

WHITECAP_RNG_INLINE float standard_normal(u32 word, const Site& site) {
  if (in_tails(word)) return static_cast<float>(tail_quantile(extended(word, site)));
  return tabulated_quantile(word);
}

WHITECAP_RNG_INLINE double standard_normal(u64 bits, const Site& /*site*/) { return normal_quantile(bits); }

/// The f32 or f64 standard normal value that a Philox fill writes at this offset, which counts words.
template <typename Real>
WHITECAP_RNG_INLINE Real philox_normal(u64 seed, u64 stream, u64 offset) {
  Philox engine(seed, stream, offset);
  const u32 first = engine();
  if constexpr (sizeof(Real) == 4) {
    return standard_normal(first, site_at<Philox>(seed, stream, offset));
  } else {
    return normal_quantile(joined(first, engine()));
  }
}

}  // namespace whitecap::rng
