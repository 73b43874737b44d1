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
    for (SideDraws side(site); in_doubt(bits);) bits = static_cast<Input>(side());
    return undoubted(bits);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE bool in_doubt(Input bits) const { return bits * count_ < surplus_; }

  [[nodiscard]] WHITECAP_RNG_INLINE T undoubted(Input bits) const {
    return static_cast<T>(low_ + high_product(bits, count_) + (count_ == 0 ? bits : 0));
  }

 private:
  Input low_;
  Input count_;  ///< 0 stands for all of Input's values.
  Input surplus_;
};

/// Marsaglia and Tsang's method (2000), in f64 for every type.
template <typename T>
class Gamma : public Distribution<T> {
 public:
  static constexpr bool from_normal = true;

  WHITECAP_RNG_INLINE explicit Gamma(double shape, double scale = 1)
      : shape_(shape), scale_(scale), d_((shape < 1 ? shape + 1 : shape) - 1.0 / 3), c_(1 / (3 * square_root(d_))) {}

  WHITECAP_RNG_INLINE T operator()(typename Gamma::Input own, const Site& site) const {
    SideDraws side(site);
    const double z = accepted_normal(side.extend(own), side);
    return value_of(z, side);
  }

  /// Tries these bits first.
  WHITECAP_RNG_INLINE double accepted_normal(u64 bits, SideDraws& side) const {
    for (;; bits = side()) {
      const double z = normal_quantile(bits);
      if (accepts(z, open_unit(side()))) return z;
    }
  }

  /// A squeeze that needs no logarithm and misses few of the pairs that are accepted. It follows from log u <= u - 1
  /// and from `rest`, below, being the integral of -s^3 / (1 + s) from 0 to t. The 0.001 outweighs all rounding.
  [[nodiscard]] WHITECAP_RNG_INLINE bool surely_accepts(double z, double u) const {
    const double root = fused(c_, z, 1.0);
    const double square = (root - 1) * (root - 1);
    return (1 - u) * smaller(root, 1.0) > 0.751 * d_ * square * square;
  }

  /// Below shape 1, Gamma(shape) is Gamma(shape + 1) times a boost, U^(1 / shape).
  [[nodiscard]] WHITECAP_RNG_INLINE bool boosted() const { return shape_ < 1; }
  [[nodiscard]] WHITECAP_RNG_INLINE double log_boost(u64 bits) const { return logarithm(open_unit(bits)) / shape_; }

  [[nodiscard]] WHITECAP_RNG_INLINE double boost(u64 bits) const {
    return shape_ > 0 ? exponential(log_boost(bits)) : 0;
  }

  /// From the normal value that was accepted, before the boost and the scale.
  [[nodiscard]] WHITECAP_RNG_INLINE double core(double z) const {
    const double root = fused(c_, z, 1.0);
    return d_ * (root * root * root);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE T scaled(double value) const {
    return Format<T>::narrow(static_cast<RealOf<T>>(value * scale_));
  }

  WHITECAP_RNG_INLINE T value_of(double z, SideDraws& side) const {
    return scaled(boosted() ? core(z) * boost(side()) : core(z));
  }

  /// Whether this normal value and this uniform one pass the method's test.
  [[nodiscard]] WHITECAP_RNG_INLINE bool accepts(double z, double u) const {
    const double root = fused(c_, z, 1.0);
    if (root <= 0) return false;
    if (surely_accepts(z, u)) return true;
    if (const int verdict = rough_verdict(static_cast<float>(root), static_cast<float>(u))) return verdict > 0;
    // With t = root - 1, the test z^2 / 2 + d (1 - v + log v) is 3 d (log(1 + t) - t + t^2 / 2 - t^3 / 3). Its terms
    // cancel for a large shape, where the series is used.
    const double t = root - 1;
    const double rest = t * t < 0x1p-20 ? t * t * t * t * polynomial(t, -1.0 / 4, 1.0 / 5, -1.0 / 6, 1.0 / 7, -1.0 / 8)
                                        : fused(-t, polynomial(t, 1.0, -1.0 / 2, 1.0 / 3), logarithm(root));
    return logarithm(u) < 3 * rest * d_;
  }

 private:
  /// The last test in f32, which spares a wave the f64 logarithms: 1 to accept, -1 to reject, and 0 if the two sides
  /// are so close that rounding could matter. The margin is over ten times what it can do.
  [[nodiscard]] WHITECAP_RNG_INLINE int rough_verdict(float root, float u) const {
    const float t = root - 1;
    const auto triple = static_cast<float>(3 * smaller(d_, 1e30));
    const float log_root = logarithm(root);
    const float log_u = logarithm(u);
    const float lead = fused(fused(-t, polynomial(t, 1.0F, -1.0F / 2, 1.0F / 3), log_root), triple, -log_u);
    const float sizes = fused(magnitude(t), fused(t, t, 1.0F), magnitude(log_root));
    const float margin = 1e-5F * fused(sizes, triple, 1 - log_u);
    return lead > margin ? 1 : lead < -margin ? -1 : 0;
  }

  double shape_;
  double scale_;
  double d_;
  double c_;
};

}  // namespace whitecap::rng
