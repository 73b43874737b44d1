// The real distributions whose quantile has a closed form. Their values rise with the bits, and keep their relative
// accuracy in both tails.
#pragma once

#include "whitecap/device/law.hpp"

namespace whitecap::rng {

/// The mass between the bits and the nearer end, up to 1/2.
WHITECAP_RNG_INLINE double nearer_mass(u64 bits) { return distance_to_end(bits) * 0x1p-32; }

/// 1 / shape, kept finite so that it can multiply 0.
WHITECAP_RNG_INLINE double inverse_shape(double shape) { return 1 / larger(shape, 1e-300); }

/// A standard value, moved and scaled.
template <typename Standard>
class Located : public QuantileLaw {
 public:
  WHITECAP_RNG_INLINE explicit Located(double location = 0, double scale = 1) : location_(location), scale_(scale) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& /*side*/) const {
    return fused(Standard::quantile(bits), scale_, location_);
  }

 private:
  double location_;
  double scale_;
};

struct StandardCauchy {
  static WHITECAP_RNG_INLINE double quantile(u64 bits) {
    const SineCosine<double> angle = sine_cosine(nearer_mass(bits) / 2);
    return mirrored(-angle.cosine / angle.sine, bits);
  }
};

struct StandardGumbel {
  static WHITECAP_RNG_INLINE double quantile(u64 bits) { return -logarithm(-log_midpoint(bits)); }
};

struct StandardLaplace {
  static WHITECAP_RNG_INLINE double quantile(u64 bits) { return mirrored(logarithm(2 * nearer_mass(bits)), bits); }
};

struct StandardLogistic {
  static WHITECAP_RNG_INLINE double quantile(u64 bits) { return logarithm(midpoint(bits) / midpoint(~bits)); }
};

class ParetoLaw : public QuantileLaw {
 public:
  WHITECAP_RNG_INLINE explicit ParetoLaw(double shape) : inverse_(inverse_shape(shape)) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& /*side*/) const {
    const double x = rising_exponential(bits) * inverse_;
    // exp(x) - 1 cancels for small x, where Taylor's series is short.
    const double series = polynomial(x, 1.0, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
                                     1.0 / 362880, 1.0 / 3628800);
    return x < 0.125 ? x * series : fused(exponential(x), 1.0, -1.0);
  }

 private:
  double inverse_;
};

class PowerLaw : public QuantileLaw {
 public:
  WHITECAP_RNG_INLINE explicit PowerLaw(double shape) : inverse_(inverse_shape(shape)) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& /*side*/) const {
    return exponential(log_midpoint(bits) * inverse_);
  }

 private:
  double inverse_;
};

class RayleighLaw : public QuantileLaw {
 public:
  WHITECAP_RNG_INLINE explicit RayleighLaw(double scale = 1) : scale_(scale) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& /*side*/) const {
    return scale_ * square_root(2 * rising_exponential(bits));
  }

 private:
  double scale_;
};

class TriangularLaw : public QuantileLaw {
 public:
  WHITECAP_RNG_INLINE TriangularLaw(double left, double mode, double right)
      : left_(left), right_(right), below_((mode - left) / (right - left)) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& /*side*/) const {
    const bool rising = midpoint(bits) <= below_;
    const double depth = square_root(midpoint(rising ? bits : ~bits) * (rising ? below_ : 1 - below_));
    const double value = fused(rising ? depth : -depth, right_ - left_, rising ? left_ : right_);
    return value < left_ ? left_ : value > right_ ? right_ : value;
  }

 private:
  double left_;
  double right_;
  double below_;  ///< The mass below the mode.
};

/// As in NumPy, shape 0 gives 0.
class WeibullLaw : public QuantileLaw {
 public:
  WHITECAP_RNG_INLINE explicit WeibullLaw(double shape) : inverse_(shape > 0 ? inverse_shape(shape) : 0) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& /*side*/) const {
    return inverse_ > 0 ? exponential(logarithm(rising_exponential(bits)) * inverse_) : 0;
  }

 private:
  double inverse_;
};

using CauchyLaw = Located<StandardCauchy>;
using GumbelLaw = Located<StandardGumbel>;
using LaplaceLaw = Located<StandardLaplace>;
using LogisticLaw = Located<StandardLogistic>;

template <typename T>
using Cauchy = Drawn<T, CauchyLaw>;
template <typename T>
using Gumbel = Drawn<T, GumbelLaw>;
template <typename T>
using Laplace = Drawn<T, LaplaceLaw>;
template <typename T>
using Logistic = Drawn<T, LogisticLaw>;
template <typename T>
using Pareto = Drawn<T, ParetoLaw>;
template <typename T>
using Power = Drawn<T, PowerLaw>;
template <typename T>
using Rayleigh = Drawn<T, RayleighLaw>;
template <typename T>
using Triangular = Drawn<T, TriangularLaw>;
template <typename T>
using Weibull = Drawn<T, WeibullLaw>;

}  // namespace whitecap::rng
