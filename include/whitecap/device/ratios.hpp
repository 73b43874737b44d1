// The distributions that are ratios of gamma values. Shapes and degrees of freedom are from 1e-100 to 1e100.
#pragma once

#include "whitecap/device/law.hpp"
#include "whitecap/device/rejection.hpp"

namespace whitecap::rng {

/// A standard gamma value as core exp(log_boost). Small shapes' values underflow, and their ratios need not.
struct GammaParts {
  double core;
  double log_boost;

  WHITECAP_RNG_INLINE GammaParts(double own_core, double own_log_boost) : core(own_core), log_boost(own_log_boost) {}
  WHITECAP_RNG_INLINE GammaParts(const Gamma<double>& gamma, u64 bits, SideDraws& side)
      : core(gamma.core(gamma.accepted_normal(bits, side))), log_boost(gamma.boosted() ? gamma.log_boost(side()) : 0) {}
};

/// The same as `exponential`, sooner for 0.
WHITECAP_RNG_INLINE double boost_of(double log_boost) { return log_boost == 0 ? 1 : exponential(log_boost); }

/// X / (X + Y).
class BetaLaw : public RealLaw {
 public:
  WHITECAP_RNG_INLINE BetaLaw(double a, double b) : x_(a), y_(b) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& side) const {
    const GammaParts x(x_, bits, side);
    const GammaParts y(y_, side(), side);
    return value_of(x, y);
  }

  [[nodiscard]] static WHITECAP_RNG_INLINE double value_of(const GammaParts& x, const GammaParts& y) {
    return x.core / fused(y.core, boost_of(y.log_boost - x.log_boost), x.core);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE const Gamma<double>& x() const { return x_; }
  [[nodiscard]] WHITECAP_RNG_INLINE const Gamma<double>& y() const { return y_; }

 private:
  Gamma<double> x_;
  Gamma<double> y_;
};

/// Z / sqrt(X / (df / 2)).
class StudentTLaw : public RealLaw {
 public:
  WHITECAP_RNG_INLINE explicit StudentTLaw(double df) : shape_(df / 2), x_(shape_) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& side) const {
    const GammaParts x(x_, side(), side);
    return value_of(normal_quantile(bits), x);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE double value_of(double z, const GammaParts& x) const {
    const double value = z * square_root(shape_ / x.core);
    return value == 0 ? 0 : value * boost_of(x.log_boost / -2);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE const Gamma<double>& x() const { return x_; }

 private:
  double shape_;
  Gamma<double> x_;
};

/// (X / dfnum) / (Y / dfden).
class FisherFLaw : public RealLaw {
 public:
  WHITECAP_RNG_INLINE FisherFLaw(double dfnum, double dfden)
      : dfnum_(dfnum), dfden_(dfden), x_(dfnum / 2), y_(dfden / 2) {}

  WHITECAP_RNG_INLINE double operator()(u64 bits, SideDraws& side) const {
    const GammaParts x(x_, bits, side);
    const GammaParts y(y_, side(), side);
    return value_of(x, y);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE double value_of(const GammaParts& x, const GammaParts& y) const {
    return x.core * dfden_ / (y.core * dfnum_) * boost_of(x.log_boost - y.log_boost);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE const Gamma<double>& x() const { return x_; }
  [[nodiscard]] WHITECAP_RNG_INLINE const Gamma<double>& y() const { return y_; }

 private:
  double dfnum_;
  double dfden_;
  Gamma<double> x_;
  Gamma<double> y_;
};

template <typename T>
using Beta = Drawn<T, BetaLaw>;
template <typename T>
using StudentT = Drawn<T, StudentTLaw>;
template <typename T>
using FisherF = Drawn<T, FisherFLaw>;

}  // namespace whitecap::rng
