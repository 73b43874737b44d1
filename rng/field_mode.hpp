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
};

/// The variance of a mode's two parts, linear in the wavenumber from `start` up to `end`.
template <typename Real>
struct alignas(16) SpectrumRow {
  Real start, end, variance, slope;
};

/// Wavenumbers count the longest side's fundamental, so none but 0 is below 1. They fall in buckets by their leading
/// bits. In memory, each bucket's first row follows this struct, as a count of rows from it, and then come the rows.
template <typename Real>
struct alignas(16) Spectrum {
  Real fundamentals[3];
  Real unit;  ///< A power of two that multiplies each amplitude, so that variances stay in range.
  u32 shift;
  FieldGrid grid;

  [[nodiscard]] WHITECAP_RNG_INLINE u32 bucket(Real wavenumber) const {
    using Bits = typename Format<Real>::Bits;
    return static_cast<u32>((bits_as<Bits>(wavenumber) - bits_as<Bits>(Real{1})) >> shift);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE Real variance(Real wavenumber) const {
    const auto* place =
        reinterpret_cast<const SpectrumRow<Real>*>(this) + reinterpret_cast<const u32*>(this + 1)[bucket(wavenumber)];
    SpectrumRow<Real> row = *place;
    while (wavenumber >= row.end) row = *++place;
    return larger(fused(wavenumber - row.start, row.slope, row.variance), Real{0});
  }
};

/// The last word of every counter: "fiel" in ASCII.
constexpr u32 field_domain = 0x6669656c;

WHITECAP_RNG_INLINE Words mode_words(u64 seed, int x, int y, int z) {
  return philox_block(seed, joined(x, y), joined(z, field_domain));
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
WHITECAP_RNG_INLINE void draw_mode(u64 seed, int x, int y, int z, Real& re, Real& im) {
  const Words words = mode_words(seed, x, y, z);
  if constexpr (sizeof(Real) == 8) {
    re = normal_quantile(joined(words.at[2], words.at[0]));
    im = normal_quantile(joined(words.at[3], words.at[1]));
  } else if (smaller(distance_to_end(words.at[0]), distance_to_end(words.at[1])) < tail_distance<float>) {
    const NormalPair pair = tail_pair(seed, x, y, z);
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
WHITECAP_RNG_INLINE void field_mode(Real& re, Real& im, const FieldGrid& grid, const Index* index,
                                    const Spectrum<Real>& spectrum, u64 seed) {
  int m[3];
  int mirror[3];
  int sign = 0;
  Real square = 0;
  WHITECAP_RNG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int n = grid.lengths[axis];
    const int j = grid.first[axis] + static_cast<int>(index[grid.indices[axis]]);
    m[axis] = axis < 2 && j > n / 2 ? j - n : j;
    mirror[axis] = n % 2 == 0 && j == n / 2 ? j : -m[axis];
    if (mirror[axis] != m[axis]) sign = axis < 2 && m[axis] < 0 ? -1 : 1;
    const Real component = static_cast<Real>(m[axis]) * spectrum.fundamentals[axis];
    square = fused(component, component, square);
  }
  draw_mode(seed, sign < 0 ? mirror[0] : m[0], sign < 0 ? mirror[1] : m[1], m[2], re, im);
  const Real variance = spectrum.variance(square_root(larger(square, Real{1})));
  const Real amplitude = square_root(sign != 0 ? variance : square > 0 ? 2 * variance : 0) * spectrum.unit;
  re *= amplitude;
  im *= amplitude * static_cast<Real>(sign);
}

}  // namespace whitecap::rng
