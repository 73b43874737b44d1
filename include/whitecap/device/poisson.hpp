// Poisson counts by the inverse of the distribution function: they rise with the bits, for every mean up to 1e9.
#pragma once

#include "whitecap/device/direct.hpp"

namespace whitecap::rng {

/// The distribution function of a small mean, summed from 0 up.
class PoissonSum {
 public:
  WHITECAP_RNG_INLINE explicit PoissonSum(double lambda) : lambda_(lambda), mass_(exponential(-lambda)), sum_(mass_) {}

  [[nodiscard]] WHITECAP_RNG_INLINE double sum() const { return sum_; }

  /// To the next count, whose mass is `ratio` times this one's.
  WHITECAP_RNG_INLINE void step(double ratio) {
    ++count_;
    sum_ = fused(mass_, ratio, sum_);
    mass_ *= ratio;
  }

  /// Steps to the first count whose sum exceeds u, or to where the sum has stopped growing, and returns it.
  WHITECAP_RNG_INLINE u32 pass(double u) {
    while (sum_ <= u && (count_ < lambda_ || mass_ > 0x1p-60)) step(lambda_ / (count_ + 1));
    return static_cast<u32>(count_);
  }

 private:
  double lambda_;
  double mass_;
  double sum_;
  double count_ = 0;
};

/// From this mean on, the series' error in probability is below 1e-16, and below a millionth of either tail.
constexpr double least_series_mean = 256;

WHITECAP_RNG_RARE u32 summed_count(double lambda, u64 bits) { return PoissonSum(lambda).pass(open_unit(bits)); }

/// At the normal quantile w.
WHITECAP_RNG_INLINE u32 series_count(double lambda, double w) {
  // The whole part of the mean is added as an integer, so that it costs the fraction no precision.
  const auto whole = static_cast<int>(lambda);
  const double inverse = 1 / lambda;
  const double root = square_root(lambda);
  const double shift = fused(w, root, poisson_series(w, w * root * inverse, inverse) + (lambda - whole));
  const auto truncated = static_cast<int>(shift);
  return whole + truncated - (truncated > shift ? 1 : 0);
}

/// The definition of a count.
WHITECAP_RNG_INLINE u32 poisson_quantile(double lambda, u64 bits) {
  return lambda < least_series_mean ? summed_count(lambda, bits) : series_count(lambda, normal_quantile(bits));
}

/// The series' first terms in f32, with a bound on their error. As in Giles's poissinv (2016), they settle every count
/// that does not lie within that bound of the next.
class PoissonEstimate {
 public:
  static constexpr double least_mean = 16;

  WHITECAP_RNG_INLINE explicit PoissonEstimate(double lambda) : whole_(static_cast<u32>(lambda)) {
    if (lambda < least_mean) return;
    const float root = square_root(static_cast<float>(lambda));
    const float e = 1 / root;
    const float ee = e * e;
    // Half less than the count's real variable, so that rounding takes its floor.
    terms_[0] = fused(ee, -8.0F / 405, static_cast<float>(lambda - whole_ - 1.0 / 6));
    terms_[1] = fused(e, fused(ee, 671.0F / 38880, -1.0F / 36), root);
    terms_[2] = fused(ee, 7.0F / 810, 1.0F / 6);
    terms_[3] = e * fused(ee, -137.0F / 38880, -1.0F / 72);
    terms_[4] = ee * (1.0F / 270);
    terms_[5] = e * ee * (-23.0F / 17280);
    // The terms left out, and the normal quantile's error: its rounding, and in the tails the width of a word.
    room_ = fused(ee * ee, -0.06F, fused(root, -1.5e-6F, 0.5F));
    // They grow as w^6, which outside the tails is below 350 w^2.
    growth_ = 350 * fused(ee * ee, 2e-3F, root * 2e-9F);
  }

  /// For the f32 normal quantile of a word outside the tails. False if the count is in doubt.
  WHITECAP_RNG_INLINE bool operator()(float w, u32& count) const { return settles(reach(w, count)); }

  /// The same in two steps, so that one test can serve several counts: how far from the middle of the count's interval
  /// the true variable may lie, less the error that every count has.
  WHITECAP_RNG_INLINE float reach(float w, u32& count) const {
    constexpr float rounder = Layout<float>::rounder;
    const float shift = polynomial(w, terms_[0], terms_[1], terms_[2], terms_[3], terms_[4], terms_[5]);
    const float rounded = shift + rounder;
    count = bits_as<u32>(rounded) - bits_as<u32>(rounder) + whole_;
    return fused(growth_ * w, w, magnitude(shift - (rounded - rounder)));
  }

  [[nodiscard]] WHITECAP_RNG_INLINE bool settles(float reach) const { return reach < room_; }

 private:
  u32 whole_;
  float terms_[6]{};
  float room_ = 0;
  float growth_ = 0;
};

/// The count of a mean below 16 from a sum in f32, unless one ends within that sum's error of the word. Its roundings
/// add up to less than 3e-6.
WHITECAP_RNG_INLINE bool small_count(double lambda, u32 word, u32& count) {
  const auto mean = static_cast<float>(lambda);
  float power = exponential(-mean);  // Times (mean / 8)^k, which stays in range, as does 8^k / k!.
  float rest = fused(power, -1.0F, midpoint(word));
  float nearest = magnitude(rest);
  double weight = 1;
  count = 0;
  WHITECAP_RNG_UNROLL
  for (int turn = 0; turn < 10; ++turn) {
    WHITECAP_RNG_UNROLL
    for (int i = 1; i <= 4; ++i) {
      count += 1 - (bits_as<u32>(rest) >> 31);
      weight *= 8.0 / (4 * turn + i);
      power *= mean * 0.125F;
      rest = fused(power, static_cast<float>(-weight), rest);
      nearest = smaller(nearest, magnitude(rest));
    }
    if (rest < 0) return nearest > 4e-6F;
  }
  return false;
}

WHITECAP_RNG_INLINE u32 leading_word(u32 word) { return word; }
WHITECAP_RNG_INLINE u32 leading_word(u64 bits) { return high_word(bits); }

/// For a mean from 0 to 1e9. Nearly always a value's leading word settles its count.
template <typename T>
struct Poisson : Distribution<T> {
  static constexpr bool from_normal = true;

  WHITECAP_RNG_INLINE explicit Poisson(double mean) : lambda(mean), estimate(mean) {}

  WHITECAP_RNG_INLINE T operator()(typename Poisson::Input own, const Site& site) const {
    const u32 word = leading_word(own);
    u32 count = 0;
    if (lambda < PoissonEstimate::least_mean ? small_count(lambda, word, count)
                                             : !in_tails(word) && estimate(tabulated_quantile(word), count)) {
      return static_cast<T>(count);
    }
    return static_cast<T>(poisson_quantile(lambda, sizeof own == 8 ? own : extended(word, site)));
  }

  double lambda;
  PoissonEstimate estimate;
};

}  // namespace whitecap::rng
