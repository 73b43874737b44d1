// One Fourier mode of a Gaussian random field. The CPU and the run-time compilers share this text, and its values are
// a format that never changes.
#pragma once

#include "whitecap/device/normal.hpp"

namespace whitecap::rng {

/// Where a hook's element lies among the modes. A field of lower rank has leading axes of length 1.
struct FieldGrid {
  int lengths[3];
  int first[3];    ///< The mode at index 0.
  int indices[3];  ///< Which of the hook's indices runs along each axis.
  bool crowded;    ///< Whether more than one row of the spectrum ends in some bucket.
};

/// The variance of a mode's two parts, linear in the wavenumber from `start` up to `end`.
template <typename Real>
struct alignas(16) SpectrumRow {
  Real start, end, variance, slope;
};

/// The row in which a bucket of wavenumbers starts, and that row's end.
template <typename Real>
struct alignas(2 * sizeof(Real)) SpectrumBucket {
  Real end;
  u32 row;
};

/// Wavenumbers count the longest side's fundamental, so none but 0 is below 1. They fall in buckets by their leading
/// bits. A table holds the buckets and then the rows, which are numbered from the table's start.
/// Hooks read this in place from an array of words, because NVRTC would copy it a byte at a time.
template <typename Real>
struct __attribute__((may_alias)) FieldConstants {
  RoundKeys keys;
  Real fundamentals[3];
  Real unit;  ///< A power of two that multiplies each amplitude, so that variances stay in range.
  u32 shift;

  [[nodiscard]] WHITECAP_RNG_INLINE u32 bucket(Real wavenumber) const {
    using Bits = typename Format<Real>::Bits;
    return static_cast<u32>((bits_as<Bits>(wavenumber) - bits_as<Bits>(Real{1})) >> shift);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE Real variance(const void* table, bool crowded, Real wavenumber) const {
    const SpectrumBucket<Real> found = static_cast<const SpectrumBucket<Real>*>(table)[bucket(wavenumber)];
    const auto* place = static_cast<const SpectrumRow<Real>*>(table) + (found.row + (wavenumber >= found.end ? 1 : 0));
    SpectrumRow<Real> row = *place;
    while (crowded && wavenumber >= row.end) row = *++place;
    return fused(wavenumber - row.start, row.slope, row.variance);
  }
};

/// Variances below this count as 0.
template <typename Real>
constexpr Real least_variance = static_cast<Real>(sizeof(Real) == 4 ? 0x1p-100 : 0x1p-1000);

/// From least_variance up. In f32 it is correctly rounded, which every device does in a few instructions.
WHITECAP_RNG_INLINE double root(double x) { return square_root(x); }
WHITECAP_RNG_INLINE float root(float x) {
#ifdef __CUDA_ARCH__
  // sqrtf without its branch for the other arguments.
  float inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
  const float rough = x * inverse;
  return fused(fused(-rough, rough, x), 0.5F * inverse, rough);
#else
  return __builtin_sqrtf(x);
#endif
}

/// The last word of every counter: "fiel" in ASCII.
constexpr u32 field_domain = 0x6669656c;

template <typename Key>
WHITECAP_RNG_INLINE Words mode_words(const Key& key, int x, int y, int z) {
  return philox_block(key, joined(x, y), joined(z, field_domain));
}

struct NormalPair {
  float re, im;
};

WHITECAP_RNG_RARE NormalPair tail_pair(u64 seed, int x, int y, int z) {
  const Words words = mode_words(seed, x, y, z);
  return {static_cast<float>(normal_quantile(joined(words.at[2], words.at[0]))),
          static_cast<float>(normal_quantile(joined(words.at[3], words.at[1])))};
}

/// A wavevector's two standard normals. Their leading bits are the same words in both precisions.
template <typename Real>
WHITECAP_RNG_INLINE void draw_mode(const RoundKeys& keys, int x, int y, int z, Real& re, Real& im) {
  const Words words = mode_words(keys, x, y, z);
  if constexpr (sizeof(Real) == 8) {
    re = normal_quantile(joined(words.at[2], words.at[0]));
    im = normal_quantile(joined(words.at[3], words.at[1]));
  } else if (smaller(distance_to_end(words.at[0]), distance_to_end(words.at[1])) < tail_distance<float>) {
    const NormalPair pair = tail_pair(joined(keys.halves[0][0], keys.halves[0][1]), x, y, z);
    re = pair.re;
    im = pair.im;
  } else {
    re = tabulated_quantile(words.at[0]);
    im = tabulated_quantile(words.at[1]);
  }
}

/// Of a mode and its mirror image, the one drawn is that whose last component other than 0 and Nyquist is positive.
/// The other is its conjugate, and a mode with no such component is real.
template <typename Real, typename Index>
WHITECAP_RNG_INLINE void field_mode(Real& re, Real& im, const FieldGrid& grid, const Index* index, const void* table,
                                    const void* bits) {
  const auto& constants = *static_cast<const FieldConstants<Real>*>(bits);
  int drawn[3];
  int sign = 0;
  Real square = 0;
  // A thread's modes mostly differ along the first axis alone, so the work for the others is done once.
  WHITECAP_RNG_UNROLL
  for (int axis = 2; axis >= 0; --axis) {
    const int n = grid.lengths[axis];
    const int j = grid.first[axis] + static_cast<int>(index[grid.indices[axis]]);
    const bool negative = axis < 2 && j > n / 2;
    const int m = negative ? j - n : j;
    const bool own_mirror = j == 0 || (n % 2 == 0 && j == n / 2);
    if (sign == 0 && !own_mirror) sign = negative ? -1 : 1;
    drawn[axis] = own_mirror ? m : sign * m;
    const Real component = static_cast<Real>(m) * constants.fundamentals[axis];
    square = fused(component, component, square);
  }
  Real variance = constants.variance(table, grid.crowded, root(larger(square, Real{1})));
  if (sign == 0) variance *= square > 0 ? 2 : 0;
  const Real amplitude = variance >= least_variance<Real> ? root(variance) * constants.unit : 0;
  draw_mode(constants.keys, drawn[0], drawn[1], drawn[2], re, im);
  re *= amplitude;
  im *= amplitude * static_cast<Real>(sign);
}

}  // namespace whitecap::rng
