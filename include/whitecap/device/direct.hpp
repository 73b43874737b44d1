// The distributions that map a value's bits to it directly. Their constructors trust their arguments.
#pragma once

#include "whitecap/device/normal.hpp"

namespace whitecap::rng {

template <bool Wide>
struct InputBits {
  using Type = u32;
};
template <>
struct InputBits<true> {
  using Type = u64;
};

/// A distribution maps (Input, Site) to a Value. Input is one word, or two for 64 bits: the earlier is the low half.
/// One that seldom needs side draws may also say when, by `in_doubt`, and give all other values by `undoubted`.
template <typename T>
struct Distribution {
  using Value = T;
  using Input = typename InputBits<sizeof(T) == 8>::Type;
  static constexpr int words = sizeof(Input) / 4;
  static constexpr int input_bits = 32 * words;
  static constexpr bool from_normal = false;  ///< Whether it reads the table of normal quantiles.
};

/// The high bits of a word, a word, or two.
template <typename T>
struct Bits : Distribution<T> {
  template <typename AnySite>
  WHITECAP_RNG_INLINE T operator()(typename Bits::Input bits, const AnySite& /*site*/) const {
    return static_cast<T>(bits >> (Bits::input_bits - 8 * sizeof(T)));
  }
};

/// `yes` with probability p, rounded down to a multiple of 2^-64; otherwise zero.
template <typename T>
class Bernoulli : public Distribution<T> {
 public:
  using Input = typename Distribution<T>::Input;

  WHITECAP_RNG_INLINE explicit Bernoulli(double p, T yes = 1)
      : last_(p < 1 ? static_cast<u64>(p * 0x1p64) - 1 : ~u64{0}), yes_(p < 0x1p-64 ? T{} : yes) {}

  WHITECAP_RNG_INLINE T operator()(u64 bits, const Site& /*site*/) const { return bits <= last_ ? yes_ : T{}; }

  WHITECAP_RNG_INLINE T operator()(u32 word, const Site& site) const {
    return in_doubt(word) ? (*this)(SideDraws(site).extend(word), site) : undoubted(word);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE bool in_doubt(Input bits) const {
    return sizeof bits == 4 && bits == high_word(last_);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE T undoubted(Input bits) const {
    return bits <= static_cast<Input>(last_ >> (64 - Bernoulli::input_bits)) ? yes_ : T{};
  }

 private:
  u64 last_;
  T yes_;
};

enum class Interval : u8 { closed_open, open_closed, open };

/// 2^digits evenly spaced values, or the odd ones among them. The bits keep their place, which saves a shift.
template <typename T>
struct Grid : Distribution<T> {
  using Input = typename Distribution<T>::Input;
  static constexpr Input cell = Input{1} << (Grid::input_bits - Format<T>::digits);
  static constexpr RealOf<T> unit = Grid::words == 1 ? 0x1p-32 : 0x1p-64;

  u32 odd;  ///< 0 or `cell`.
  RealOf<T> step;
  RealOf<T> origin;

  [[nodiscard]] WHITECAP_RNG_INLINE RealOf<T> point(Input bits) const {
    return fused(to_real((bits & ~(cell - 1)) | odd), step, origin);
  }

  template <typename AnySite>
  WHITECAP_RNG_INLINE T operator()(Input bits, const AnySite& /*site*/) const {
    return Format<T>::narrow(point(bits));
  }
};

/// A grid on the unit interval, mapped to the range. A value that rounding carries out of the interval is moved back.
template <typename T>
class Uniform : public Distribution<T> {
  using Real = RealOf<T>;

 public:
  using Input = typename Distribution<T>::Input;

  WHITECAP_RNG_INLINE explicit Uniform(double low = 0, double high = 1, Interval interval = Interval::closed_open)
      : odd_(interval == Interval::open ? Grid<T>::cell : 0),
        span_(static_cast<Real>(high - low)),
        origin_(static_cast<Real>(
            interval == Interval::open_closed ? fused(high - low, double{Grid<T>::cell * Grid<T>::unit}, low) : low)),
        least_(inward(low, interval == Interval::closed_open)),
        greatest_(0 - inward(-high, interval == Interval::open_closed)) {
    if (low == high && interval != Interval::open) origin_ = least_ = greatest_ = rounded_to<T>(low) + 0;
  }

  template <typename AnySite>
  WHITECAP_RNG_INLINE T operator()(Input bits, const AnySite& /*site*/) const {
    const Real unit = Grid<T>{{}, odd_, Grid<T>::unit, 0}.point(bits);
    return Format<T>::narrow(smaller(larger(fused(unit, span_, origin_), least_), greatest_));
  }

  [[nodiscard]] WHITECAP_RNG_INLINE bool empty() const { return least_ > greatest_; }

  /// The same values in fewer instructions, if `is_grid()`.
  [[nodiscard]] WHITECAP_RNG_INLINE Grid<T> grid() const { return {{}, odd_, span_ * Grid<T>::unit, origin_}; }

  [[nodiscard]] WHITECAP_RNG_INLINE bool is_grid() const {
    return span_ >= 0x1p-60 && grid().point(0) >= least_ && grid().point(~Input{0}) <= greatest_;
  }

 private:
  /// The first value inside a lower bound, whether the caller compares in T or in f64.
  static WHITECAP_RNG_INLINE Real inward(double bound, bool closed) {
    const Real nearest = rounded_to<T>(bound);
    const Real first = closed && nearest >= bound ? nearest : next_above<T>(nearest);
    return first == 0 ? 0 : first;  // Devices disagree on the larger of -0 and +0.
  }

  u32 odd_;
  Real span_;
  Real origin_;
  Real least_;
  Real greatest_;
};

template <typename T>
class Normal : public Distribution<T> {
 public:
  static constexpr bool from_normal = true;

  WHITECAP_RNG_INLINE explicit Normal(double mean = 0, double sigma = 1)
      : mean_(static_cast<RealOf<T>>(mean)), sigma_(static_cast<RealOf<T>>(sigma)) {}

  /// A kind of site may bring its own standard_normal, as the library's kernels do for values outside the tails.
  template <typename AnySite>
  WHITECAP_RNG_INLINE T operator()(typename Normal::Input bits, const AnySite& site) const {
    return Format<T>::narrow(fused(standard_normal(bits, site), sigma_, mean_));
  }

  [[nodiscard]] WHITECAP_RNG_INLINE bool is_standard() const { return mean_ == 0 && sigma_ == 1; }

 private:
  RealOf<T> mean_;
  RealOf<T> sigma_;
};

/// Normal's values in fewer instructions, if it `is_standard()`. No quantile is -0, which adding the mean would change.
template <typename T>
struct StandardNormal : Distribution<T> {
  static constexpr bool from_normal = true;

  template <typename AnySite>
  WHITECAP_RNG_INLINE T operator()(typename StandardNormal::Input bits, const AnySite& site) const {
    return Format<T>::narrow(standard_normal(bits, site));
  }
};

template <typename T>
class LogNormal : public Distribution<T> {
 public:
  static constexpr bool from_normal = true;

  WHITECAP_RNG_INLINE explicit LogNormal(double mean = 0, double sigma = 1) : normal_(mean, sigma) {}

  template <typename AnySite>
  WHITECAP_RNG_INLINE T operator()(typename LogNormal::Input bits, const AnySite& site) const {
    return Format<T>::narrow(exponential(normal_(bits, site)));
  }

 private:
  Normal<RealOf<T>> normal_;
};

/// Falls as the bits rise, from 45 times the scale.
template <typename T>
class Exponential : public Distribution<T> {
  using Real = RealOf<T>;

 public:
  using Input = typename Distribution<T>::Input;

  WHITECAP_RNG_INLINE explicit Exponential(double scale = 1) : scale_(static_cast<Real>(scale)) {}

  WHITECAP_RNG_INLINE T operator()(Input bits, const Site& site) const {
    return at(in_doubt(bits) ? static_cast<Real>(midpoint(SideDraws(site).extend(bits))) : midpoint(bits));
  }

  static WHITECAP_RNG_INLINE bool in_doubt(Input bits) { return sizeof bits == 4 && bits < 0x10000; }
  [[nodiscard]] WHITECAP_RNG_INLINE T undoubted(Input bits) const { return at(midpoint(bits)); }

 private:
  [[nodiscard]] WHITECAP_RNG_INLINE T at(Real unit) const { return Format<T>::narrow((0 - logarithm(unit)) * scale_); }

  Real scale_;
};

}  // namespace whitecap::rng
