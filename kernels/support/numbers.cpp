#include "kernels/support/numbers.hpp"

#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

namespace whitecap::kernels {
namespace {

/// Taylor's series of cos x, or with `odd` of (sin x) / x, without its first term of 1. For |x| ≤ π/4 the terms that it
/// leaves out are below 2⁻⁶⁸. A new plan needs thousands of roots, and sinl and cosl take four times as long.
template <int odd>
long double series_less_one(long double square) {
  static constexpr auto factors = [] {
    std::array<long double, 10> all{1};
    for (int k = 1; k < std::ssize(all); ++k) all[k] = -all[k - 1] / ((2 * k + odd - 1) * (2 * k + odd));
    return all;
  }();
  long double sum = 0;
  for (std::size_t k = factors.size() - 1; k > 0; --k) sum = (sum + factors[k]) * square;
  return sum;
}

}  // namespace

std::int64_t product_modulo(std::int64_t a, std::int64_t b, std::int64_t n) {
  std::int64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return product % n;
  return static_cast<std::int64_t>(static_cast<__int128>(a) * b % n);
}

std::vector<std::int64_t> prime_factors(std::int64_t n) {
  std::vector<std::int64_t> factors;
  for (std::int64_t p = 2; p * p <= n; p += p == 2 ? 1 : 2) {
    for (; n % p == 0; n /= p) factors.push_back(p);
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

std::vector<std::int64_t> divisors(std::int64_t n) {
  std::vector<std::int64_t> all{1};
  std::size_t newest = 0;  // Where the multiples of the latest prime's highest power begin.
  std::int64_t latest = 0;
  for (const std::int64_t p : prime_factors(n)) {
    const std::size_t end = all.size();
    for (std::size_t i = p == latest ? newest : 0; i < end; ++i) all.push_back(all[i] * p);
    newest = end;
    latest = p;
  }
  std::sort(all.begin(), all.end());
  return all;
}

std::vector<std::int64_t> generator_powers(std::int64_t p) {
  for (std::int64_t g = 2;; ++g) {
    std::vector<std::int64_t> powers{1};
    for (std::int64_t x = g % p; x > 1; x = x * g % p) powers.push_back(x);
    if (std::ssize(powers) == p - 1) return powers;
  }
}

std::complex<long double> root_of_unity(std::int64_t k, std::int64_t n) {
  // The angle is `eighths` / n eighths of a turn.
  std::int64_t eighths = 8 * (k >= 0 && k < n ? k : (k % n + n) % n);
  const bool lower_half = eighths > 4 * n;
  if (lower_half) eighths = 8 * n - eighths;
  const bool left = eighths > 2 * n;
  if (left) eighths = 4 * n - eighths;
  const bool steep = eighths > n;
  if (steep) eighths = 2 * n - eighths;
  const long double angle = std::numbers::pi_v<long double> / 4 * eighths / n;
  long double cosine = 1 + series_less_one<0>(angle * angle);
  long double sine = eighths == n ? cosine : angle + angle * series_less_one<1>(angle * angle);
  if (3 * eighths == 2 * n) sine = 0.5L;
  if (steep) std::swap(cosine, sine);
  return {left ? -cosine : cosine, lower_half ? sine : -sine};
}

Roots::Roots(std::int64_t order) : order_(order) {
  for (std::int64_t unit = 1; unit == 1 || unit < order; unit *= 256) {
    auto& roots = by_byte_.emplace_back();
    roots.reserve(256);
    for (std::int64_t k = 0; k < std::min(order, 256 * unit); k += unit) roots.push_back(root_of_unity(k, order));
  }
}

std::complex<long double> Roots::operator()(std::int64_t k) const {
  if (k >= order_) k %= order_;
  std::complex<long double> root = by_byte_[0][k & 255];
  for (std::size_t byte = 1; (k >>= 8) != 0; ++byte) root = multiply(root, by_byte_[byte][k & 255]);
  return root;
}

}  // namespace whitecap::kernels
