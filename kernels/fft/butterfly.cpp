#include "kernels/fft/butterfly.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/support/numbers.hpp"

namespace whitecap::kernels {
namespace {

/// An odd prime length: outputs k and n − k share a cosine sum over x[j] + x[n − j] and a sine sum over the
/// differences.
Signal odd_prime(const Signal& x) {
  const int n = static_cast<int>(x.size());
  std::vector<Exact> roots(n);
  for (int k = 0; k < n; ++k) roots[k] = root_of_unity(k, n);
  Signal y(n, x[0]);
  for (int j = 1; 2 * j < n; ++j) y[0] = y[0] + (x[j] + x[n - j]);
  for (int k = 1; 2 * k < n; ++k) {
    Complex even = x[0];
    Complex odd;
    // Every sine sum starts with the largest sine, so that they all share their multipliers.
    int first = 1;
    for (int j = 2; 2 * j < n; ++j) {
      if (std::abs(roots[j * k % n].imag()) > std::abs(roots[first * k % n].imag())) first = j;
    }
    for (int i = 0; i < n / 2; ++i) {
      const int j = (first - 1 + i) % (n / 2) + 1;
      even = even + (x[j] + x[n - j]) * roots[j * k % n].real();
      odd = odd + (x[j] - x[n - j]) * roots[j * k % n].imag();
    }
    y[k] = even + times_i(odd);
    y[n - k] = even - times_i(odd);
  }
  return y;
}

/// A DFT of length a·b from b DFTs of length a and a DFTs of length b. Cooley-Tukey puts twiddles between them;
/// for coprime lengths Good's prime-factor indexing needs none.
Signal composite(const Signal& x, int a, int b, Input input) {
  const int n = a * b;
  const bool coprime = std::gcd(a, b) == 1;
  std::vector<Signal> rows(a, Signal(b));
  for (int j = 0; j < b; ++j) {
    if (input == Input::hermitian && 2 * j > b) {
      for (Signal& row : rows) row[j] = conj(row[b - j]);
      continue;
    }
    Signal column(a);
    for (int i = 0; i < a; ++i) column[i] = x[(i * b + j * (coprime ? a : 1)) % n];
    column = dft(std::move(column), input == Input::hermitian && j > 0 ? Input::general : input);
    for (int k = 0; k < a; ++k) {
      rows[k][j] = coprime ? column[k] : column[k] * constant(root_of_unity(std::int64_t{j} * k, n));
    }
  }
  const auto needed = [&](int row) { return input != Input::real || 2 * row <= a; };
  for (int k = 0; k < a && needed(k); ++k)
    rows[k] = dft(std::move(rows[k]), input == Input::real && k > 0 ? Input::general : input);
  const auto output = [&](int k) { return rows[k % a][coprime ? k % b : k / a]; };
  Signal y(n);
  for (int k = 0; k < n; ++k) y[k] = needed(k % a) ? output(k) : conj(output(n - k));
  return y;
}

/// The first factor of a length: a whole prime power, or else about the square root. A prime's is 1.
int first_factor(int n) {
  const std::vector<std::int64_t> primes = prime_factors(n);
  const auto repeats = std::count(primes.begin(), primes.end(), primes[0]);
  const auto taken = repeats < std::ssize(primes) ? repeats : repeats / 2;
  return static_cast<int>(std::accumulate(primes.begin(), primes.begin() + taken, std::int64_t{1}, std::multiplies{}));
}

}  // namespace

Signal dft(Signal x, Input input) {
  const int n = static_cast<int>(x.size());
  if (input == Input::hermitian) {
    x[0].im = {};
    if (n % 2 == 0) x[n / 2].im = {};
    for (int j = 1; 2 * j < n; ++j) x[n - j] = conj(x[j]);
  }
  if (n == 2) {
    x = {x[0] + x[1], x[0] - x[1]};
  } else if (n > 2) {
    const int first = first_factor(n);
    x = first == 1 ? odd_prime(x) : composite(x, first, n / first, input);
  }
  if (input == Input::hermitian) {
    for (Complex& value : x) value.im = {};
  }
  return x;
}

double dft_cost(int length) {
  double cost = 0;
  for (int p = 2; length > 1; ++p) {
    for (int repeat = 0; length % p == 0; length /= p, ++repeat) {
      cost += p == 2 ? (repeat < 2 ? 2 : 2.5) : (p - 1.0) * (p + 3) / p + (repeat > 0 ? 1.3 : 0);
    }
  }
  return cost;
}

}  // namespace whitecap::kernels
