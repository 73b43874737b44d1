// The arithmetic of x87's 80-bit numbers, in integers. A field's table is rounded this way on every processor.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <compare>
#include <cstdint>
#include <limits>

namespace whitecap::rng {

/// A finite number that is not negative, with 64 significant bits. Results round to the nearest, and ties to even.
class Extended {
 public:
  Extended(double value) {  // NOLINT(google-explicit-constructor): exact, as the conversion to long double is.
    if (value == 0) return;
    significand_ = static_cast<std::uint64_t>(std::ldexp(std::frexp(value, &exponent_), 64));
    exponent_ -= 64;
  }

  static Extended two_pi() { return {0xc90fdaa22168c235, -61}; }

  friend Extended operator*(Extended a, Extended b) {
    return {Wide{a.significand_} * b.significand_, a.exponent_ + b.exponent_};
  }

  /// The divisor is not 0.
  friend Extended operator/(Extended a, Extended b) {
    const Wide dividend = Wide{a.significand_} << 64;
    const Wide rest = dividend % b.significand_ * 2;
    // One more bit of the quotient, and below it a bit that says whether any others follow.
    const Wide quotient = dividend / b.significand_ * 4 + rest / b.significand_ * 2 + (rest % b.significand_ != 0);
    return {quotient, a.exponent_ - b.exponent_ - 66};
  }

  friend std::strong_ordering operator<=>(const Extended&, const Extended&) = default;

  /// As std::ilogb, of a number above 0.
  [[nodiscard]] int binary_logarithm() const { return exponent_ + 63; }

  /// Rounds once, also to a subnormal number.
  template <typename Real>
  [[nodiscard]] Real to() const {
    using Limits = std::numeric_limits<Real>;
    const int dropped = std::max(64 - Limits::digits, Limits::min_exponent - Limits::digits - exponent_);
    return dropped > 64 ? 0 : std::ldexp(static_cast<Real>(rounded(significand_, dropped)), exponent_ + dropped);
  }

 private:
  using Wide = unsigned __int128;

  /// The number nearest to value * 2^exponent. `value` is 0 or has at least 64 bits.
  Extended(Wide value, int exponent) {
    if (value == 0) return;
    const int dropped = 64 - std::countl_zero(static_cast<std::uint64_t>(value >> 64));
    value = rounded(value, dropped);
    const int carry = static_cast<int>(value >> 64);
    significand_ = static_cast<std::uint64_t>(value >> carry);
    exponent_ = exponent + dropped + carry;
  }

  static Wide rounded(Wide value, int dropped) {
    const Wide kept = value >> dropped;
    const Wide twice_the_rest = (value - (kept << dropped)) * 2;
    return kept + (twice_the_rest + kept % 2 > Wide{1} << dropped);
  }

  // The number is significand * 2^exponent. The top bit is set, so that the members' order is the numbers'.
  int exponent_ = -(1 << 20);
  std::uint64_t significand_ = 0;
};

}  // namespace whitecap::rng
