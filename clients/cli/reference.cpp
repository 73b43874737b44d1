// A DFT of any length by recursive Cooley-Tukey and Bluestein, and the eight cosine and sine sums.
#include "clients/cli/reference.hpp"

#include <bit>
#include <functional>
#include <numbers>

namespace whitecap::cli {
namespace {

using Complex = Signal::value_type;
using LineTransform = std::function<Signal(const Signal&)>;

constexpr long double pi = std::numbers::pi_v<long double>;
constexpr std::size_t largest_direct_prime = 31;

/// exp(-2 pi i k / n)
Complex root(std::size_t k, std::size_t n) { return std::polar(1.0L, -2 * pi * static_cast<long double>(k % n) / n); }

std::size_t least_factor(std::size_t n) {
  std::size_t factor = 2;
  while (n % factor != 0) ++factor;
  return factor;
}

/// Transforms every stride-th value of x into y. `roots` are those of order n * stride.
void cooley_tukey(const Complex* x, Complex* y, std::size_t n, std::size_t stride, const Signal& roots) {
  if (n == 1) {
    *y = *x;
    return;
  }
  const std::size_t radix = least_factor(n);
  const std::size_t rest = n / radix;
  for (std::size_t j = 0; j < radix; ++j) cooley_tukey(x + j * stride, y + j * rest, rest, stride * radix, roots);
  Signal column(radix);
  for (std::size_t k = 0; k < rest; ++k) {
    for (std::size_t j = 0; j < radix; ++j) column[j] = y[j * rest + k];
    for (std::size_t bin = k; bin < n; bin += rest) {
      y[bin] = column[0];
      for (std::size_t j = 1; j < radix; ++j) y[bin] += column[j] * roots[j * bin % n * stride];
    }
  }
}

LineTransform smooth_dft(std::size_t n) {
  Signal roots(n);
  for (std::size_t k = 0; k < n; ++k) roots[k] = root(k, n);
  return [=](const Signal& x) {
    Signal y(n);
    cooley_tukey(x.data(), y.data(), n, 1, roots);
    return y;
  };
}

/// jk = (j^2 + k^2 - (k - j)^2) / 2 makes the DFT a convolution with a chirp.
LineTransform bluestein_dft(std::size_t n) {
  const std::size_t m = std::bit_ceil(2 * n);
  const LineTransform dft = smooth_dft(m);
  Signal chirp(n);
  Signal filter(m);
  for (std::size_t k = 0; k < n; ++k) {
    chirp[k] = root(k * k, 2 * n);
    filter[k] = filter[(m - k) % m] = std::conj(chirp[k]) / static_cast<long double>(m);
  }
  return [=, spectrum = dft(filter)](const Signal& x) {
    Signal padded(m);
    for (std::size_t k = 0; k < n; ++k) padded[k] = x[k] * chirp[k];
    padded = dft(padded);
    for (std::size_t k = 0; k < m; ++k) padded[k] *= spectrum[k];
    padded = dft(padded);  // The inverse transform, in reversed order.
    Signal y(n);
    for (std::size_t k = 0; k < n; ++k) y[k] = padded[(m - k) % m] * chirp[k];
    return y;
  };
}

/// The weight of input j in output k.
long double r2r_weight(whitecap_r2r_kind kind, long double j, long double k, long double n) {
  switch (kind) {
    case WHITECAP_DCT1:
      return (j == 0 || j == n - 1 ? 1 : 2) * std::cos(pi * j * k / (n - 1));
    case WHITECAP_DCT2:
      return 2 * std::cos(pi * (j + 0.5L) * k / n);
    case WHITECAP_DCT3:
      return (j == 0 ? 1 : 2) * std::cos(pi * j * (k + 0.5L) / n);
    case WHITECAP_DCT4:
      return 2 * std::cos(pi * (j + 0.5L) * (k + 0.5L) / n);
    case WHITECAP_DST1:
      return 2 * std::sin(pi * (j + 1) * (k + 1) / (n + 1));
    case WHITECAP_DST2:
      return 2 * std::sin(pi * (j + 0.5L) * (k + 1) / n);
    case WHITECAP_DST3:
      return (j == n - 1 ? 1 : 2) * std::sin(pi * (j + 1) * (k + 0.5L) / n);
    default:
      return 2 * std::sin(pi * (j + 0.5L) * (k + 0.5L) / n);
  }
}

void along_each_axis(Signal& signal, const clients::Shape& shape,
                     const std::function<LineTransform(std::size_t)>& make) {
  const clients::Shape strides = clients::row_major_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::size_t n = shape[axis];
    const std::size_t stride = strides[axis];
    const LineTransform transform = make(n);
    Signal line(n);
    for (std::size_t i = 0; i < signal.size() / n; ++i) {
      const std::size_t first = i / stride * stride * n + i % stride;
      for (std::size_t j = 0; j < n; ++j) line[j] = signal[first + j * stride];
      line = transform(line);
      for (std::size_t j = 0; j < n; ++j) signal[first + j * stride] = line[j];
    }
  }
}

}  // namespace

bool is_smooth(std::size_t n) {
  return n == 1 || (least_factor(n) <= largest_direct_prime && is_smooth(n / least_factor(n)));
}

Signal reference_dft(Signal signal, const clients::Shape& shape, whitecap_direction direction) {
  const auto conjugate_if_inverse = [&] {
    if (direction == WHITECAP_FORWARD) return;
    for (Complex& value : signal) value = std::conj(value);
  };
  conjugate_if_inverse();
  along_each_axis(signal, shape, [](std::size_t n) { return is_smooth(n) ? smooth_dft(n) : bluestein_dft(n); });
  conjugate_if_inverse();
  return signal;
}

Signal reference_r2r(Signal signal, const clients::Shape& shape, whitecap_r2r_kind kind) {
  along_each_axis(signal, shape, [=](std::size_t n) -> LineTransform {
    std::vector<long double> weights(n * n);
    for (std::size_t i = 0; i < n * n; ++i) {
      const std::size_t output = i / n;
      weights[i] = r2r_weight(kind, i % n, output, n);
    }
    return [=](const Signal& x) {
      Signal y(n);
      for (std::size_t i = 0; i < n * n; ++i) y[i / n] += weights[i] * x[i % n];
      return y;
    };
  });
  return signal;
}

}  // namespace whitecap::cli
