// Real and complex values whose operators emit instructions.
#pragma once

#include <complex>
#include <span>

#include "kernels/ir/builder.hpp"
#include "kernels/ir/functions.hpp"

namespace whitecap::kernels {

using Exact = std::complex<long double>;

/// A constant, or a computed value times a constant.
///
/// The factor waits until the next sum, where it becomes the multiplier of an fma. So signs are free, and so are
/// most of a butterfly's products.
struct Real {
  Real(long double constant = 0) : factor(constant) {}  // NOLINT(google-explicit-constructor)
  Real(Builder& owner, Value computed, long double times = 1) : builder(&owner), value(computed), factor(times) {}

  [[nodiscard]] bool is_constant() const { return value == no_value; }
  [[nodiscard]] bool is_zero() const { return is_constant() && factor == 0; }
  /// Emits the number itself.
  Value settle(Builder& into) const;

  Builder* builder = nullptr;
  Value value = no_value;
  long double factor = 0;
};

Real operator-(Real a);
Real operator+(const Real& a, const Real& b);
Real operator-(const Real& a, const Real& b);
Real operator*(const Real& a, const Real& b);
/// a·b + c
Real fused(const Real& a, const Real& b, const Real& c);

/// A caller's number. Unless it is 0, 1 or −1 it is used where it is written: moved past a product, it could overflow.
Real literal(Builder& builder, double number);

Real apply(Builder& builder, Function function, std::span<const Real> operands);

struct Complex {
  Real re;
  Real im;
};

inline Complex constant(const Exact& z) { return {z.real(), z.imag()}; }
inline Complex conj(const Complex& z) { return {z.re, -z.im}; }
inline Complex times_i(const Complex& z) { return {-z.im, z.re}; }
inline Complex operator+(const Complex& a, const Complex& b) { return {a.re + b.re, a.im + b.im}; }
inline Complex operator-(const Complex& a, const Complex& b) { return {a.re - b.re, a.im - b.im}; }
inline Complex operator*(const Complex& a, const Real& b) { return {a.re * b, a.im * b}; }
/// a·b + c
inline Complex fused(const Complex& a, const Complex& b, const Complex& c) {
  return {fused(a.re, b.re, fused(-a.im, b.im, c.re)), fused(a.im, b.re, fused(a.re, b.im, c.im))};
}
inline Complex operator*(const Complex& a, const Complex& b) { return fused(a, b, Complex{}); }

}  // namespace whitecap::kernels
