#include "kernels/sequences.hpp"

#include <algorithm>
#include <array>

#include "kernels/numbers.hpp"
#include "kernels/workers.hpp"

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

/// DFTs of one smooth length that is short enough for the cache.
template <class T>
class ShortDft {
 public:
  explicit ShortDft(std::int64_t n) : factors_(prime_factors(n)), roots_(n) {
    const Roots root(n);
    for (std::int64_t k = 0; k < n; ++k) roots_[k] = std::complex<T>(root(k));
  }

  void operator()(std::complex<T>* y, const std::complex<T>* x) const {
    host_dft(y, x, std::ssize(roots_), 1, factors_.data(), roots_.data());
  }

 private:
  std::vector<std::int64_t> factors_;
  std::vector<std::complex<T>> roots_;
};

/// The spectrum by which a convolution with `filter` multiplies, with the inverse transform's 1/n. The smooth length
/// is taken as a square, whose columns and then rows go to all cores.
template <class T>
Elements spectrum(const Elements& filter, std::int64_t n) {
  const std::vector<std::int64_t> all = divisors(n);
  const std::int64_t rows = all[all.size() / 2];
  const std::int64_t columns = n / rows;
  const Roots root(n);
  std::vector<std::complex<T>> y(n);
  const auto each = [&](std::int64_t count, std::int64_t length, const auto& transform) {
    const ShortDft<T> dft(length);
    parallel_for(count, 1 + elements_a_thread / length, [&](std::int64_t begin, std::int64_t end) {
      std::vector<std::complex<T>> scratch(2 * length);
      for (std::int64_t i = begin; i < end; ++i) transform(i, dft, scratch.data(), scratch.data() + length);
    });
  };
  each(columns, rows, [&](std::int64_t j, const auto& dft, auto* x, auto* column) {
    for (std::int64_t i = 0; i < rows; ++i) x[i] = std::complex<T>(filter(i * columns + j));
    dft(column, x);
    for (std::int64_t k = 0; k < rows; ++k) y[k * columns + j] = multiply(column[k], std::complex<T>(root(j * k)));
  });
  each(rows, columns, [&](std::int64_t k, const auto& dft, auto* x, auto* /*unused*/) {
    std::copy_n(&y[k * columns], columns, x);
    dft(&y[k * columns], x);
  });
  return [y = std::move(y), rows, columns, scale = 1.0L / n](std::int64_t k) {
    return Exact(y[k % rows * columns + k / rows]) * scale;
  };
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
    default:
      break;
  }
  return spectrum_of([root = Roots(n), powers = generator_powers(n),
                      n](std::int64_t q) { return root(powers[(n - 1 - q) % (n - 1)]); },
                     n - 1);
}

}  // namespace whitecap::kernels
