// The right answers, from FFTW in long double, and how far from them Whitecap may be.
#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include "plan/problem/problem.hpp"

namespace whitecap::reference {

using Complex = std::complex<long double>;
using Shape = std::vector<std::int64_t>;

/// A dense row-major array. Real data has zero imaginary parts.
using Signal = std::vector<Complex>;

std::int64_t product(const Shape& shape);

/// Unscaled transforms over the last axes of x, whose lengths are `shape`. Any number of threads may call them.
Signal c2c(Signal x, const Shape& shape, bool inverse = false);
Signal r2c(Signal x, const Shape& shape);
Signal r2r(Signal x, const Shape& shape, const std::vector<plan::Symmetry>& symmetries);

/// As NumPy: the halved axis goes last, and drops the imaginary parts of its first and its Nyquist bin.
Signal c2r(Signal x, const Shape& shape);

/// The distance of a result from the right one, gathered a value at a time.
class Error {
 public:
  template <class Real>
  void add(std::complex<Real> actual, std::complex<Real> expected) {
    const auto squared = [](std::complex<Real> z) {
      return static_cast<double>(z.real() * z.real() + z.imag() * z.imag());
    };
    errors_.add(squared(actual - expected));
    values_.add(squared(expected));
  }

  Error& operator+=(const Error& other);

  /// The L2 norm of the errors over that of the right values. NaN if any value was.
  [[nodiscard]] double relative() const;

  /// The largest error over the largest right value.
  [[nodiscard]] double largest() const;

 private:
  struct Squares {
    double sum = 0;
    double largest = 0;

    void add(double square) {
      sum += square;
      largest = square > largest ? square : largest;
    }
  };
  Squares errors_;
  Squares values_;
};

Error compare(std::span<const Complex> actual, std::span<const Complex> expected);

/// 2⁻²³ for f32, and so on.
double epsilon(kernels::Scalar scalar);

/// The promised limit on Error::relative. That on Error::largest is `largest_error_factor` times as much.
double bound(plan::Kind kind, kernels::Scalar precision, const Shape& shape, bool scaled = false);

constexpr double largest_error_factor = 4;

}  // namespace whitecap::reference
