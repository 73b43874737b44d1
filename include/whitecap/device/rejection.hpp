// The distributions that may reject a value's own bits and go on with its side draws.
#pragma once

#include "whitecap/device/direct.hpp"

namespace whitecap::rng {

WHITECAP_RNG_INLINE u32 high_product(u32 a, u32 b) { return high_word(u64{a} * b); }

WHITECAP_RNG_INLINE u64 high_product(u64 a, u64 b) {
  const u64 left = u64{high_word(a)} * low_word(b) + high_product(low_word(a), low_word(b));
  const u64 right = u64{low_word(a)} * high_word(b) + low_word(left);
  return u64{high_word(a)} * high_word(b) + high_word(left) + high_word(right);
}

/// From low to high, both included, by Lemire's multiplication and rejection (2019).
template <typename T>
class Integers : public Distribution<T> {
 public:
  using Input = typename Distribution<T>::Input;

  WHITECAP_RNG_INLINE Integers(T low, T high)
      : low_(static_cast<Input>(low)),
        count_(((static_cast<Input>(high) - low_) & ~Input{0} >> (Integers::input_bits - 8 * sizeof(T))) + 1),
        surplus_(count_ == 0 ? 0 : (0 - count_) % count_) {}

  WHITECAP_RNG_INLINE T operator()(Input bits, const Site& site) const {
    for (SideDraws side(site); bits * count_ < surplus_;) bits = static_cast<Input>(side());
    return static_cast<T>(low_ + (count_ == 0 ? bits : high_product(bits, count_)));
  }

 private:
  Input low_;
  Input count_;  ///< 0 stands for all of Input's values.
  Input surplus_;
};

/// On a grid of 2^52 points in (0, 1).
WHITECAP_RNG_INLINE double open_unit(u64 bits) { return fused(static_cast<double>(bits >> 12), 0x1p-52, 0x1p-53); }

/// Marsaglia and Tsang's method (2000), in f64 for every type.
template <typename T>
class Gamma : public Distribution<T> {
 public:
  WHITECAP_RNG_INLINE explicit Gamma(double shape, double scale = 1)
      : shape_(shape), scale_(scale), d_((shape < 1 ? shape + 1 : shape) - 1.0 / 3), c_(1 / (3 * square_root(d_))) {}

  WHITECAP_RNG_INLINE T operator()(typename Gamma::Input own, const Site& site) const {
    SideDraws side(site);
    double z = 0;
    for (u64 bits = side.extend(own);; bits = side()) {
      z = normal_quantile(bits);
      if (accepts(z, open_unit(side()))) break;
    }
    const double root = fused(c_, z, 1.0);
    double value = d_ * (root * root * root);
    // Below shape 1, Gamma(shape) is Gamma(shape + 1) U^(1 / shape).
    if (shape_ < 1) value *= shape_ > 0 ? exponential(logarithm(open_unit(side())) / shape_) : 0;
    return Format<T>::narrow(static_cast<RealOf<T>>(value * scale_));
  }

 private:
  [[nodiscard]] WHITECAP_RNG_INLINE bool accepts(double z, double u) const {
    const double root = fused(c_, z, 1.0);
    if (root <= 0) return false;
    if (u < fused(-0.0331 * z * z, z * z, 1.0)) return true;
    // With t = root - 1, the test z^2 / 2 + d (1 - v + log v) is 3 d (log(1 + t) - t + t^2 / 2 - t^3 / 3). Its terms
    // cancel for a large shape, where the series is used.
    const double t = root - 1;
    const double rest = t * t < 0x1p-20 ? t * t * t * t * polynomial(t, -1.0 / 4, 1.0 / 5, -1.0 / 6, 1.0 / 7, -1.0 / 8)
                                        : fused(-t, polynomial(t, 1.0, -1.0 / 2, 1.0 / 3), logarithm(root));
    return logarithm(u) < 3 * rest * d_;
  }

  double shape_;
  double scale_;
  double d_;
  double c_;
};

/// log P(k) under a Poisson law, in Loader's form (2000), whose terms stay small however large lambda is.
WHITECAP_RNG_INLINE double poisson_log_mass(double k, double lambda) {
  if (k < 16) {
    double factorial = 1;
    for (int i = 2; i <= k; ++i) factorial *= i;
    return fused(k, logarithm(lambda), -lambda) - logarithm(factorial);
  }
  const double ratio = k / lambda;
  const double deviance = fused(k, logarithm(ratio), (lambda - k) + fused(-ratio, lambda, k));
  const double stirling = polynomial(1 / (k * k), 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188) / k;
  return fused(-0.5, logarithm(6.283185307179586 * k), -deviance - stirling);
}

/// Exact for lambda from 0 to 1e9: inversion below 10, and Hoermann's transformed rejection (PTRS, 1993) from there.
template <typename T>
class Poisson : public Distribution<T> {
 public:
  WHITECAP_RNG_INLINE explicit Poisson(double lambda) : lambda_(lambda) {
    if (lambda < 10) {
      mass_at_zero_ = exponential(-lambda);
      return;
    }
    b_ = fused(2.53, square_root(lambda), 0.931);
    a_ = fused(0.02483, b_, -0.059);
    area_ = 1.1239 + 1.1328 / (b_ - 3.4);
    squeeze_ = 0.9277 - 3.6224 / (b_ - 2);
  }

  WHITECAP_RNG_INLINE T operator()(typename Poisson::Input own, const Site& site) const {
    SideDraws side(site);
    for (u64 bits = side.extend(own);; bits = side()) {
      const i64 count = lambda_ < 10 ? inverted(open_unit(bits)) : transformed(open_unit(bits), open_unit(side()));
      if (count >= 0) return static_cast<T>(count);
    }
  }

 private:
  static constexpr i64 rejected = -1;

  /// At step k both u and the mass carry a factor k!, which saves dividing. Rounding can leave the masses' sum just
  /// short of u; by k = 64 what remains of them is below 1e-29.
  [[nodiscard]] WHITECAP_RNG_INLINE i64 inverted(double u) const {
    double mass = mass_at_zero_;
    double next = 1;
    for (int k = 0; k < 64; ++k, next += 1) {
      if (u < mass) return k;
      u = fused(mass, -1.0, u) * next;
      mass *= lambda_;
    }
    return rejected;
  }

  [[nodiscard]] WHITECAP_RNG_INLINE i64 transformed(double u, double v) const {
    const double edge = smaller(u, 1 - u);
    // The whole part of lambda is added as an integer, so that it costs the fraction no precision.
    const auto whole = static_cast<i64>(lambda_);
    const double shift = fused(2 * a_ / edge + b_, u - 0.5, lambda_ - static_cast<double>(whole) + 0.43);
    if (shift < -static_cast<double>(whole) || shift > 0x1p30 || (edge < 0.013 && v > edge)) return rejected;
    const auto truncated = static_cast<i64>(shift);
    const i64 k = whole + truncated - (static_cast<double>(truncated) > shift ? 1 : 0);
    if (edge >= 0.07 && v <= squeeze_) return k;
    const double height = v * area_ / (a_ / (edge * edge) + b_);
    return logarithm(height) <= poisson_log_mass(static_cast<double>(k), lambda_) ? k : rejected;
  }

  double lambda_;
  double mass_at_zero_ = 0;
  double a_ = 0;
  double b_ = 0;
  double area_ = 0;
  double squeeze_ = 0;
};

}  // namespace whitecap::rng
