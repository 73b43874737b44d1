// Counts of trials: the binomial, geometric and negative binomial distributions.
#pragma once

#include "whitecap/device/law.hpp"
#include "whitecap/device/poisson.hpp"
#include "whitecap/device/rejection.hpp"

namespace whitecap::rng {

/// Exact on every device.
WHITECAP_RNG_INLINE double rounded_down(double x) {
#ifdef __CUDA_ARCH__
  return floor(x);
#else
  return __builtin_floor(x);
#endif
}

/// log(k!) less Stirling's formula for it, (k + 1/2) log(k + 1) - (k + 1) + log(2 pi) / 2.
WHITECAP_RNG_INLINE double stirling_error(double k) {
  // Below 15 the series is too short, so it starts further up and steps down.
  double x = k + 1;
  double steps = 0;
  if (k < 15) {
    double product = 1;
    for (; x < 16; x += 1) product *= x;
    steps = fused(15.5, 0x1.62e42fefa39efp+1, fused(-(k + 0.5), logarithm(k + 1), k - 15 - logarithm(product)));
  }
  const double inverse = 1 / x;
  return fused(inverse, polynomial(inverse * inverse, 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188),
               steps);
}

/// For a whole n up to 2^53. It counts the rarer outcome: by inversion below a mean of 30, and from there by Hörmann's
/// transformed rejection with a squeeze (BTRS, 1993).
class BinomialLaw : public CountLaw {
 public:
  WHITECAP_RNG_INLINE BinomialLaw(double n, double p) : n_(n), flipped_(p > 0.5) {
    const double rare = flipped_ ? 1 - p : p;
    odds_ = rare / (1 - rare);
    if (n * rare < 30) {
      first_mass_ = exponential(n * log_one_plus(-rare));
      return;
    }
    const double sigma = square_root(n * rare * (1 - rare));
    mode_ = rounded_down(fused(n, rare, rare));
    b_ = fused(2.53, sigma, 1.15);
    a_ = fused(0.0248, b_, fused(0.01, rare, -0.0873));
    centre_ = fused(n, rare, -mode_) + 0.5;
    squeeze_ = 0.92 - 4.2 / b_;
    height_ = (2.83 + 5.1 / b_) * sigma;
    slope_ = logarithm(odds_ * (n - mode_ + 1) / (mode_ + 1));
    errors_ = stirling_error(mode_) + stirling_error(n - mode_);
  }

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& side) const {
    double count = 0;
    while (!(first_mass_ > 0 ? inverts(bits, count) : accepts(bits, side(), count))) bits = side();
    return flipped_ ? n_ - count : count;
  }

 private:
  /// Both terms are scaled by count!, which saves dividing. False if rounding has left u above the whole sum.
  WHITECAP_RNG_INLINE bool inverts(u64 bits, double& count) const {
    double mass = first_mass_;
    double rest = open_unit(bits) - mass;
    for (count = 0; rest >= 0 && count < smaller(n_, 120.0);) {
      mass *= (n_ - count) * odds_;
      count += 1;
      rest = fused(rest, count, -mass);
    }
    return rest < 0;
  }

  WHITECAP_RNG_INLINE bool accepts(u64 u_bits, u64 v_bits, double& count) const {
    const double u = open_unit(u_bits) - 0.5;
    const double v = open_unit(v_bits);
    const double edge = 0.5 - (u < 0 ? -u : u);
    const double steep = a_ / edge;
    const double past_mode = rounded_down(fused(fused(2.0, steep, b_), u, centre_));
    count = mode_ + past_mode;
    if (count < 0 || count > n_) return false;
    if (edge >= 0.07 && v <= squeeze_) return true;
    // The logarithm of the count's mass over the mode's, in terms that grow only as the distance between them.
    double ratio = fused(past_mode, slope_, errors_ - stirling_error(count) - stirling_error(n_ - count));
    ratio = fused(-(count + 0.5), log_one_plus(past_mode / (mode_ + 1)), ratio);
    ratio = fused(-(n_ - count + 0.5), log_one_plus(-past_mode / (n_ - mode_ + 1)), ratio);
    return logarithm(v * height_ * edge / fused(b_, edge, steep)) <= ratio;
  }

  double n_;
  bool flipped_;
  double odds_;
  double first_mass_ = 0;  ///< Only for inversion. The rest are only for rejection.
  double mode_ = 0;
  double a_ = 0;
  double b_ = 0;
  double centre_ = 0;
  double squeeze_ = 0;
  double height_ = 0;
  double slope_ = 0;
  double errors_ = 0;
};

/// Rises with the bits, from 1.
class GeometricLaw : public CountLaw {
 public:
  static constexpr bool closed_form = true;

  WHITECAP_RNG_INLINE explicit GeometricLaw(double p) : scale_(p < 1 ? -1 / log_one_plus(-p) : 0) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& /*side*/) const {
    return rounded_down(rising_exponential(bits) * scale_) + 1;
  }

  /// The same count from the bits' leading word, in f32 and with no law to construct. False if it is in doubt. The
  /// margin is over twice what rounding and the word's width can do.
  static WHITECAP_RNG_INLINE bool estimate(double p, u32 word, u32& count) {
    constexpr float rounder = Layout<float>::rounder;
    Reduced<float> failure = reduced(static_cast<float>(1 - p));
    if (failure.exponent == 0) failure.excess = -static_cast<float>(p);
    const float step = logarithm(failure);
    const float reach = logarithm(midpoint(~word));
    const float nearest = reach / step + rounder;
    const float rest = fused(rounder - nearest, step, reach);
    count = bits_as<u32>(nearest) - bits_as<u32>(rounder) + (rest < 0 ? 1 : 0);
    return ~word >= 1 << 22 && magnitude(rest) > fused(reach, -2e-6F, 5e-7F);
  }

 private:
  double scale_;
};

/// A Poisson count whose mean is gamma-distributed. That mean must stay within Poisson's limit.
class NegativeBinomialLaw : public CountLaw {
 public:
  WHITECAP_RNG_INLINE NegativeBinomialLaw(double n, double p) : mean_(n, (1 - p) / p) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& side) const {
    const double z = mean_.accepted_normal(side(), side);
    return Poisson<u64>(smaller(mean_.value_of(z, side), 1e9))(bits, Site{});
  }

 private:
  Gamma<double> mean_;
};

template <typename T>
using Binomial = Drawn<T, BinomialLaw>;
template <typename T>
using Geometric = Drawn<T, GeometricLaw>;
template <typename T>
using NegativeBinomial = Drawn<T, NegativeBinomialLaw>;

}  // namespace whitecap::rng
