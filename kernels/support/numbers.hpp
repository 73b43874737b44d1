// The number theory behind the transforms: factors, primitive roots and roots of unity.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>
#include <vector>

namespace whitecap::kernels {

constexpr std::int64_t ceil_quotient(std::int64_t a, std::int64_t d) { return (a + d - 1) / d; }
/// The divisor is positive.
constexpr std::int64_t floor_quotient(std::int64_t a, std::int64_t d) { return a / d - (a % d < 0 ? 1 : 0); }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t multiple) { return ceil_quotient(a, multiple) * multiple; }

constexpr std::int64_t power_of_two_from(std::int64_t least) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
}

/// a·b mod n, without overflow.
std::int64_t product_modulo(std::int64_t a, std::int64_t b, std::int64_t n);

/// Ascending, with repeats.
std::vector<std::int64_t> prime_factors(std::int64_t n);

/// Ascending, from 1 to n.
std::vector<std::int64_t> divisors(std::int64_t n);

/// g⁰, g¹, …, g^(p−2) for the least generator g of the integers modulo the prime p.
std::vector<std::int64_t> generator_powers(std::int64_t p);

/// exp(−2πi·k/n). Its symmetries hold exactly, because the angle is folded to an octant in integers.
std::complex<long double> root_of_unity(std::int64_t k, std::int64_t n);

/// Many roots of one order, each the product of a few tabulated ones: within 2⁻⁶¹ and several times as fast.
class Roots {
 public:
  explicit Roots(std::int64_t order);

  /// exp(−2πi·k/order), for k ≥ 0.
  std::complex<long double> operator()(std::int64_t k) const;

 private:
  std::int64_t order_;
  std::vector<std::vector<std::complex<long double>>> by_byte_;
};

/// a·b, without the standard operator's slow recovery of infinities.
template <class T>
std::complex<T> multiply(const std::complex<T>& a, const std::complex<T>& b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

}  // namespace whitecap::kernels
