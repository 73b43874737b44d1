// One Fourier mode of a Gaussian random field. The CPU and the run-time compilers share this text, and its values are
// a format that never changes.
#pragma once

#include "whitecap/device/functions.hpp"
#include "whitecap/device/philox.hpp"

namespace whitecap::rng {

/// A field of lower rank has leading axes of length 1.
struct FieldGrid {
  int lengths[3];
  bool transformed;  ///< Whether the modes go straight into a C2R transform, which itself takes the Hermitian part.
  bool crowded;      ///< Whether some row of the spectrum lies wholly inside a bucket.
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

/// The variance of a mode, linear in the wavenumber from `start` up to `end`.
template <typename Real>
struct alignas(16) SpectrumRow {
  Real start, end, variance, slope;
};

/// Wavenumbers count the longest side's fundamental, so none but 0 is below 1. They fall in buckets by their leading
/// bits. A table holds a copy of the row in which each bucket starts, and then all the rows.
/// Kernels read this in place from an array of words, because NVRTC would copy it a byte at a time.
template <typename Real>
struct __attribute__((may_alias)) FieldConstants {
  RoundKeys keys;
  Real fundamentals[3];
  Real unit;  ///< A power of two that multiplies each amplitude, so that variances stay in range.
  u32 shift;
  u32 buckets;
  u32 rows;

  [[nodiscard]] WHITECAP_RNG_INLINE u32 bucket(Real wavenumber) const {
    using Bits = typename Format<Real>::Bits;
    return static_cast<u32>((bits_as<Bits>(wavenumber) - bits_as<Bits>(Real{1})) >> shift);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE Real variance(const SpectrumRow<Real>* table, bool crowded, const int* m) const {
    // A thread's modes mostly differ along the first axis alone, so the work for the others is done once.
    Real square = 0;
    WHITECAP_RNG_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      const Real component = static_cast<Real>(m[axis]) * fundamentals[axis];
      square = fused(component, component, square);
    }
    const Real wavenumber = root(larger(square, Real{1}));
    const SpectrumRow<Real>* place = table + smaller(bucket(wavenumber), buckets - 2);  // For any index.
    SpectrumRow<Real> row = place[0];
    if (wavenumber >= row.end) row = place[1];
    if (crowded && wavenumber < row.start) row = search(table + buckets, rows, wavenumber);
    return fused(wavenumber - row.start, row.slope, row.variance) * smaller(square, Real{1});  // The mean is 0.
  }

  /// The last row that starts at or below a wavenumber.
  static WHITECAP_RNG_INLINE SpectrumRow<Real> search(const SpectrumRow<Real>* first, u32 count, Real wavenumber) {
    for (; count > 1; count -= count / 2) {
      if (first[count / 2].start <= wavenumber) first += count / 2;
    }
    return *first;
  }
};

/// A word of every counter: "fiel" in ASCII.
constexpr u32 field_domain = 0x6669656c;

/// The words of a mode and of its neighbour along the last axis. Only f64 has the finer ones.
template <typename Real>
struct PairWords {
  /// Philox's first round does not multiply the counter's second and fourth words, along which a thread's other modes
  /// mostly lie.
  WHITECAP_RNG_INLINE PairWords(const RoundKeys& keys, const int* m, u32 pair)
      : leading(philox_block(keys, joined(pair, m[0]), joined(field_domain, m[1]))),
        finer(sizeof(Real) == 8 ? philox_block(keys, joined(pair, m[0]), joined(field_domain + 1, m[1])) : Words{}) {}

  Words leading;
  Words finer;
};

/// The middle of a word's cell of the unit interval, or in f64 of the finer cell that a second word picks.
template <typename Real, typename Word>
WHITECAP_RNG_INLINE Real fraction(Word word, u32 finer) {
  const Real inside = sizeof(Real) == 8 ? fused(static_cast<Real>(finer), Real{0x1p-64}, Real{0x1p-65}) : Real{0x1p-33};
  return fused(static_cast<Real>(word), Real{0x1p-32}, inside);
}

template <typename Real>
struct Mode {
  Real re, im;
};

/// A complex normal value of that variance, times `unit`. The polar form needs no table and no branch.
template <typename Real>
WHITECAP_RNG_INLINE Mode<Real> draw_mode(const PairWords<Real>& words, bool second, Real variance, Real unit) {
  const auto own = [&](const Words& block, int i) { return second ? block.at[2 + i] : block.at[i]; };
  Reduced<Real> uniform = reduced(fraction<Real>(own(words.leading, 0), own(words.finer, 0)));
  // Near 1 the same word, read with a sign, gives the distance from it before any rounding.
  if (uniform.exponent == 0)
    uniform.excess = fraction<Real>(static_cast<int>(own(words.leading, 0)), own(words.finer, 0));
  const Real power = variance * -logarithm(uniform);
  const Real modulus = power >= least_variance<Real> ? root(power) * unit : 0;
  const SineCosine<Real> phase =
      sine_cosine(fraction<Real>(static_cast<int>(own(words.leading, 1)), own(words.finer, 1)));
  return {modulus * phase.cosine, modulus * phase.sine};
}

/// The signed frequency at an index of a whole axis of length n.
WHITECAP_RNG_INLINE int frequency(int index, int n) { return index > n / 2 ? index - n : index; }

/// The mode at an index of the C2R transform's input. The last axis's comes as a pair, and 0 or 1 within it.
///
/// The last axis's zero and Nyquist planes hold their own mirror images. There a mode is the Hermitian part of
/// independent draws, times the square root of 2.
template <typename Real, typename Index>
WHITECAP_RNG_INLINE Mode<Real> mode_at(const FieldGrid& grid, const Index* index, const void* table, const void* bits) {
  const auto& constants = *static_cast<const FieldConstants<Real>*>(bits);
  int m[3];
  int mirror[3];
  WHITECAP_RNG_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const int n = grid.lengths[axis];
    const int j = static_cast<int>(axis < 2 ? index[axis] : 2 * index[2] + index[3]);
    m[axis] = axis < 2 ? frequency(j, n) : j;
    mirror[axis] = axis == 2 || (n % 2 == 0 && j == n / 2) ? j : -m[axis];
  }
  const auto pair = static_cast<u32>(index[2]);
  const bool second = index[3] == 1;
  const bool planar = m[2] == 0 || (grid.lengths[2] % 2 == 0 && m[2] == grid.lengths[2] / 2);
  const Real variance = constants.variance(static_cast<const SpectrumRow<Real>*>(table), grid.crowded, m);
  const Real unit = planar ? constants.unit * static_cast<Real>(0x1.6a09e667f3bcdp0) : constants.unit;
  const Mode<Real> mode = draw_mode(PairWords<Real>(constants.keys, m, pair), second, variance, unit);
  if (!planar || grid.transformed) return mode;
  const Mode<Real> image = draw_mode(PairWords<Real>(constants.keys, mirror, pair), second, variance, unit);
  return {fused(mode.re, Real{0.5}, image.re / 2), fused(mode.im, Real{0.5}, image.im / -2)};
}

}  // namespace whitecap::rng
