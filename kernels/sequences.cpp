#include "kernels/sequences.hpp"

#include <array>

#include "kernels/numbers.hpp"

namespace whitecap::kernels {
namespace {

using Elements = std::function<Exact(std::int64_t)>;

constexpr std::size_t largest_factor = 64;

/// Combines p adjacent DFTs of length m into one of length p·m. `roots` has those of order p·m at every `step`.
template <class T>
void combine(std::complex<T>* y, std::int64_t p, std::int64_t m, const std::complex<T>* roots, std::int64_t step) {
  std::array<std::complex<T>, largest_factor> column;
  for (std::int64_t k = 0; k < m; ++k) {
    column[0] = y[k];
    for (std::int64_t j = 1; j < p; ++j) column[j] = multiply(y[j * m + k], roots[j * k * step]);
    if (p == 2) {
      y[k] = column[0] + column[1];
      y[m + k] = column[0] - column[1];
      continue;
    }
    for (std::int64_t q = 0; q < p; ++q) {
      std::complex<T> sum = column[0];
      for (std::int64_t j = 1, power = q; j < p; ++j, power += power + q < p ? q : q - p) {
        sum += multiply(column[j], roots[power * m * step]);
      }
      y[q * m + k] = sum;
    }
  }
}

/// The DFT of x[0], x[step], …, by decimation in time over the remaining prime factors of its length n.
template <class T>
void host_dft(std::complex<T>* y, const std::complex<T>* x, std::int64_t n, std::int64_t step,
              const std::int64_t* factors, const std::complex<T>* roots) {
  const std::int64_t p = n == 1 ? 1 : *factors;
  const std::int64_t m = n / p;
  for (std::int64_t j = 0; j < p; ++j) {
    if (m == 1) {
      y[j] = x[j * step];
    } else {
      host_dft(y + j * m, x + j * step, m, step * p, factors + 1, roots);
    }
  }
  combine(y, p, m, roots, step);
}

/// The spectrum by which a convolution with `filter` multiplies, with the inverse transform's 1/n. n is smooth.
template <class T>
Elements spectrum(const Elements& filter, std::int64_t n) {
  const Roots root(n);
  std::vector<std::complex<T>> roots(n);
  std::vector<std::complex<T>> x(n);
  std::vector<std::complex<T>> y(n);
  for (std::int64_t k = 0; k < n; ++k) {
    roots[k] = 2 * k > n ? std::conj(roots[n - k]) : std::complex<T>(root(k));
    x[k] = std::complex<T>(filter(k));
  }
  host_dft(y.data(), x.data(), n, 1, prime_factors(n).data(), roots.data());
  return [y = std::move(y), n](std::int64_t k) { return Exact(y[k]) / static_cast<long double>(n); };
}

Elements chirp(std::int64_t n) {
  // k² is reduced modulo 2n in integers: otherwise the angle's rounding error grows with n.
  return [root = Roots(2 * n), n](std::int64_t k) { return root(product_modulo(k, k, 2 * n)); };
}

}  // namespace

Elements elements_of(const Sequence& sequence, Scalar precision) {
  const std::int64_t n = sequence.length;
  const auto spectrum_of = precision == Scalar::f64 ? spectrum<long double> : spectrum<double>;
  switch (sequence.kind) {
    case Sequence::Kind::roots:
      return [root = Roots(n), sequence](std::int64_t k) { return root(sequence.step * k + sequence.start); };
    case Sequence::Kind::chirp:
      return chirp(n);
    case Sequence::Kind::chirp_spectrum:
      return spectrum_of(
          [element = chirp(n), n, period = sequence.period](std::int64_t k) {
            const std::int64_t distance = std::min(k, period - k);
            return distance < n ? std::conj(element(distance)) : Exact{};
          },
          sequence.period);
    case Sequence::Kind::rader_spectrum:
      break;
  }
  return spectrum_of([root = Roots(n), powers = generator_powers(n),
                      n](std::int64_t q) { return root(powers[(n - 1 - q) % (n - 1)]); },
                     n - 1);
}

}  // namespace whitecap::kernels
