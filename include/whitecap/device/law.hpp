// Distributions that are worked out in f64 whatever their type, so that each is written and compiled once.
//
// A law maps 64 bits and side draws to a double. Its constructor trusts its arguments.
#pragma once

#include "whitecap/device/direct.hpp"

namespace whitecap::rng {

/// The 64 bits that a law starts from. For real values, a word away from the ends stands for the middle of its cell.
template <typename Law>
WHITECAP_RNG_INLINE u64 law_bits(u32 word, SideDraws& side) {
  return Law::discrete || word + 0x10000 < 0x20000 ? side.extend(word) : joined(0x80000000, word);
}

template <typename Law>
WHITECAP_RNG_INLINE u64 law_bits(u64 bits, SideDraws& /*side*/) {
  return bits;
}

/// A law's values as type T.
template <typename T, typename Law>
class Drawn : public Distribution<T> {
 public:
  template <typename... Parameters>
  WHITECAP_RNG_INLINE explicit Drawn(Parameters... parameters) : law_(parameters...) {}

  WHITECAP_RNG_INLINE T operator()(typename Drawn::Input own, const Site& site) const {
    SideDraws side(site);
    const double value = law_(law_bits<Law>(own, side), side);
    if constexpr (Law::discrete) {
      return static_cast<T>(value);
    } else {
      return Format<T>::narrow(static_cast<RealOf<T>>(value));
    }
  }

 private:
  Law law_;
};

struct RealLaw {
  static constexpr bool discrete = false;
  static constexpr bool closed_form = false;  ///< Whether it has no use for side draws.
};

struct CountLaw : RealLaw {
  static constexpr bool discrete = true;
};

struct QuantileLaw : RealLaw {
  static constexpr bool closed_form = true;
};

/// log(1 + x) for x above -1, accurate near 0 too.
WHITECAP_RNG_INLINE double log_one_plus(double x) {
  Reduced<double> parts = reduced(1 + x);
  if (parts.exponent == 0) parts.excess = x;
  return logarithm(parts);
}

/// The logarithm of midpoint(bits), accurate at both ends and so never 0.
WHITECAP_RNG_INLINE double log_midpoint(u64 bits) {
  Reduced<double> parts = reduced(midpoint(bits));
  if (parts.exponent == 0) parts.excess = -midpoint(~bits);
  return logarithm(parts);
}

/// A standard exponential value that rises with the bits.
WHITECAP_RNG_INLINE double rising_exponential(u64 bits) { return -log_midpoint(~bits); }

}  // namespace whitecap::rng
