#include "kernels/fft/sequences.hpp"

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/support/numbers.hpp"
#include "kernels/support/workers.hpp"

namespace whitecap::kernels {
namespace {

using Elements = std::function<Exact(std::int64_t)>;

constexpr std::size_t largest_factor = 64;
constexpr std::int64_t columns_at_once = 16;

/// Combines p adjacent DFTs of length m into one of length p·m. `roots` has those of order p·m at every `step`, and
/// `column` is room for p values.
template <class T>
void combine(std::complex<T>* y, std::int64_t p, std::int64_t m, const std::complex<T>* roots, std::int64_t step,
             std::complex<T>* column) {
  for (std::int64_t k = 0; k < m; ++k) {
    const std::complex<T> first = y[k];
    if (p == 2) {
      const std::complex<T> second = multiply(y[m + k], roots[k * step]);
      y[k] = first + second;
      y[m + k] = first - second;
      continue;
    }
    for (std::int64_t j = 1; j < p; ++j) column[j] = multiply(y[j * m + k], roots[j * k * step]);
    for (std::int64_t q = 0; q < p; ++q) {
      std::complex<T> sum = first;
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
              const std::int64_t* factors, const std::complex<T>* roots, std::complex<T>* column) {
  const std::int64_t p = n == 1 ? 1 : *factors;
  const std::int64_t m = n / p;
  for (std::int64_t j = 0; j < p; ++j) {
    if (m == 1) {
      y[j] = x[j * step];
    } else {
      host_dft(y + j * m, x + j * step, m, step * p, factors + 1, roots, column);
    }
  }
  combine(y, p, m, roots, step, column);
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
    std::array<std::complex<T>, largest_factor> column;
    host_dft(y, x, std::ssize(roots_), 1, factors_.data(), roots_.data(), column.data());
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
  using Line = std::vector<std::complex<T>>;

  // A long filter takes gigabytes. So they are left unset for all cores to touch first, and columns are written several
  // at once. As one allocation they fail at once if the host is too small.
  struct Stored {
    T real, imag;
  };
  const std::shared_ptr<Stored[]> y = std::make_unique_for_overwrite<Stored[]>(n);
  const auto store = [&](std::int64_t i, std::complex<T> value) { y[i] = {value.real(), value.imag()}; };
  const ShortDft<T> column_dft(rows);
  parallel_for(columns, 1 + elements_a_thread / rows, [&](std::int64_t begin, std::int64_t end) {
    Line x(rows);
    std::vector<Line> done(columns_at_once, x);
    for (std::int64_t first = begin; first < end; first += columns_at_once) {
      const std::int64_t last = std::min(first + columns_at_once, end);
      for (std::int64_t j = first; j < last; ++j) {
        for (std::int64_t i = 0; i < rows; ++i) x[i] = std::complex<T>(filter(i * columns + j));
        column_dft(done[j - first].data(), x.data());
      }
      for (std::int64_t k = 0; k < rows; ++k) {
        for (std::int64_t j = first; j < last; ++j) {
          store(k * columns + j, multiply(done[j - first][k], std::complex<T>(root(j * k))));
        }
      }
    }
  });
  const ShortDft<T> row_dft(columns);
  parallel_for(rows, 1 + elements_a_thread / columns, [&](std::int64_t begin, std::int64_t end) {
    Line x(columns);
    Line done(columns);
    for (std::int64_t row = begin * columns; row < end * columns; row += columns) {
      for (std::int64_t j = 0; j < columns; ++j) x[j] = {y[row + j].real, y[row + j].imag};
      row_dft(done.data(), x.data());
      for (std::int64_t j = 0; j < columns; ++j) store(row + j, done[j]);
    }
  });
  return [y, rows, columns, scale = 1.0L / n](std::int64_t k) {
    const Stored& value = y[k % rows * columns + k / rows % columns];
    return Exact(value.real, value.imag) * scale;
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
      return [root = Roots(n), n, sequence](std::int64_t k) {
        return root(product_modulo(sequence.step, k, n) + sequence.start);
      };
    case Sequence::Kind::chirp:
      return chirp(n);
    case Sequence::Kind::chirp_spectrum:
      return spectrum_of(
          [element = chirp(n), n, period = sequence.period](std::int64_t k) {
            const std::int64_t distance = k > period - n ? period - k : k;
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
