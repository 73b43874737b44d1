// Logarithm, exponential, square root and sine in f32 and f64 from fma alone: vendors' versions differ in the last bit.
#pragma once

#include "whitecap/device/coefficients.hpp"
#include "whitecap/device/formats.hpp"

namespace whitecap::rng {

template <typename Real>
struct Layout {
  using Bits = typename Format<Real>::Bits;
  static constexpr bool single = sizeof(Real) == 4;
  static constexpr int fraction = Format<Real>::digits - 1;
  static constexpr int bias = single ? 127 : 1023;
  /// Adding this rounds a small number to an integer, and leaves that in the low bits.
  static constexpr Real rounder = static_cast<Real>(Bits{3} << (fraction - 1));
};

template <typename Real>
WHITECAP_RNG_INLINE Real power_of_two(int exponent) {
  using L = Layout<Real>;
  return bits_as<Real>(static_cast<typename L::Bits>(exponent + L::bias) << L::fraction);
}

/// log(1 + f), for 1 + f between the square roots of 1/2 and 2.
WHITECAP_RNG_INLINE float log_near_one(float f) { return fused(f * f, log_series(f), f); }

/// In f64 the series of 2 atanh(s), s = f / (2 + f), is shorter, even with two cubic steps to the reciprocal.
WHITECAP_RNG_INLINE double log_near_one(double f) {
  const double divisor = 2 + f;
  const auto refined = [&](double quotient, double reciprocal) {
    const double error = fused(-divisor, reciprocal, 1.0);
    return fused(quotient, fused(error, error, error), quotient);
  };
  const double guess = fused(f, -0x1.e9814p-3, 0x1.03996p-1);  // Within 1.5%.
  const double reciprocal = refined(guess, guess);
  const double s = refined(f * reciprocal, reciprocal);
  return fused(-s, fused(-s * s, atanh_series(s * s), f), f);
}

/// 2^exponent (1 + excess), with 1 + excess between the square roots of 1/2 and 2.
template <typename Real>
struct Reduced {
  int exponent;
  Real excess;
};

/// For positive x that is neither subnormal nor infinite.
template <typename Real>
WHITECAP_RNG_INLINE Reduced<Real> reduced(Real x) {
  using L = Layout<Real>;
  using Bits = typename L::Bits;
  constexpr int below = 8 * sizeof(Real) - 32;
  // The offset makes the exponent carry at the square root of two.
  const auto top = static_cast<u32>(bits_as<Bits>(x) >> below);
  const int e = static_cast<int>(top - (L::single ? 0x3f3504f3 : 0x3fe6a09e)) >> (L::fraction - below);
  const u32 scaled = top - (static_cast<u32>(e) << (L::fraction - below));
  return {e, bits_as<Real>(bits_as<Bits>(x) ^ Bits{top ^ scaled} << below) - 1};
}

template <typename Real>
WHITECAP_RNG_INLINE Real logarithm(Reduced<Real> x) {
  return fused(static_cast<Real>(x.exponent), static_cast<Real>(0x1.62e42fefa39efp-1), log_near_one(x.excess));
}

template <typename Real>
WHITECAP_RNG_INLINE Real logarithm(Real x) {
  return logarithm(reduced(x));
}

/// Overflows to infinity and underflows gradually.
template <typename Real>
WHITECAP_RNG_INLINE Real exponential(Real x) {
  using L = Layout<Real>;
  constexpr Real limit = L::single ? 110 : 800;
  constexpr auto log_2_head = static_cast<Real>(0x1.62e4p-1);
  constexpr auto log_2_rest = static_cast<Real>(0x1.7f7d1cf79abcap-20);
  x = larger(smaller(x, limit), -limit);
  const Real k = fused(x, static_cast<Real>(0x1.71547652b82fep0), L::rounder) - L::rounder;
  const Real rest = fused(-k, log_2_rest, fused(-k, log_2_head, x));
  const int twos = static_cast<int>(k);
  return exp_series(rest) * power_of_two<Real>(twos / 2) * power_of_two<Real>(twos - twos / 2);
}

/// For +0, and positive x that is neither subnormal nor infinite: Newton's iteration on the reciprocal root.
template <typename Real>
WHITECAP_RNG_INLINE Real square_root(Real x) {
  using L = Layout<Real>;
  using Bits = typename L::Bits;
  // Halving the bits halves the exponent, which gives a first guess within 3.5%.
  constexpr auto guess = static_cast<Bits>(L::single ? 0x5f376400ULL : 0x5fe6ec8000000000ULL);
  const Real half = 0.5;
  Real y = bits_as<Real>(guess - (bits_as<Bits>(x) >> 1));
  WHITECAP_RNG_UNROLL
  for (int i = 0; i < (L::single ? 2 : 3); ++i) y *= fused(-half * x * y, y, static_cast<Real>(1.5));
  const Real root = x * y;
  return fused(fused(-root, root, x), half * y, root);
}

template <typename Real>
struct SineCosine {
  Real sine, cosine;
};

/// Of 2 pi times `turns`, which is from -1 to 1.
template <typename Real>
WHITECAP_RNG_INLINE SineCosine<Real> sine_cosine(Real turns) {
  using L = Layout<Real>;
  const Real shifted = fused(turns, Real{4}, L::rounder);
  const Real r = fused(turns, Real{4}, L::rounder - shifted);
  const auto quadrant = static_cast<u32>(bits_as<typename L::Bits>(shifted));
  const Real s = r * sine_series(r * r);
  const Real c = cosine_series(r * r);
  const Real sine = quadrant & 1 ? c : s;
  const Real cosine = quadrant & 1 ? s : c;
  return {quadrant & 2 ? -sine : sine, (quadrant + 1) & 2 ? -cosine : cosine};
}

/// On a grid of 2^52 points in (0, 1).
WHITECAP_RNG_INLINE double open_unit(u64 bits) { return fused(to_real(bits >> 12), 0x1p-52, 0x1p-53); }

/// The middle of cell `bits` among 2^64 equal cells of (0, 1), rounded: it can be 1, but never 0.
WHITECAP_RNG_INLINE double midpoint(u64 bits) { return fused(to_real(bits), 0x1p-64, 0x1p-65); }
WHITECAP_RNG_INLINE float midpoint(u32 bits) { return fused(static_cast<float>(bits), 0x1p-32F, 0x1p-33F); }

}  // namespace whitecap::rng
