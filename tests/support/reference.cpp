// The right answers, from FFTW in long double, and how far from them Whitecap may be.
#include "tests/support/reference.hpp"

#include <fftw3.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <mutex>
#include <numeric>
#include <stdexcept>

namespace whitecap::reference {
namespace {

/// Of FFTW's calls, only execution is thread-safe.
void plan_and_execute(const std::function<fftwl_plan()>& make_plan) {
  static std::mutex planner;
  std::unique_lock lock(planner);
  fftwl_plan plan = make_plan();
  if (plan == nullptr) throw std::runtime_error("FFTW has no plan for the reference");
  lock.unlock();
  fftwl_execute(plan);
  lock.lock();
  fftwl_destroy_plan(plan);
}

/// The first `rank` axes of `shape` as FFTW's, and the loops before and after them. An element is `unit` long.
struct Dimensions {
  std::vector<fftwl_iodim64> axes;
  std::array<fftwl_iodim64, 2> loops{};

  Dimensions(const Signal& x, const Shape& shape, std::size_t rank, std::ptrdiff_t unit) : axes(rank) {
    std::ptrdiff_t stride = unit;
    for (std::size_t a = shape.size(); a-- > 0; stride *= shape[a]) {
      if (a + 1 == rank) loops[1] = {stride / unit, unit, unit};
      if (a < rank) axes[a] = {shape[a], stride, stride};
    }
    loops[0] = {std::ssize(x) * unit / stride, stride, stride};
  }
};

void transform(Signal& x, const Shape& shape, std::size_t rank, bool inverse) {
  if (rank == 0 || x.empty()) return;
  const Dimensions dimensions(x, shape, rank, 1);
  auto* data = reinterpret_cast<fftwl_complex*>(x.data());
  plan_and_execute([&] {
    return fftwl_plan_guru64_dft(static_cast<int>(rank), dimensions.axes.data(), 2, dimensions.loops.data(), data, data,
                                 inverse ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
  });
}

bool is_smooth(std::int64_t n) {
  for (int factor = 2; factor <= 31; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n == 1;
}

}  // namespace

std::int64_t product(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
}

Signal c2c(Signal x, const Shape& shape, bool inverse) {
  transform(x, shape, shape.size(), inverse);
  return x;
}

Signal r2c(Signal x, const Shape& shape) {
  x = c2c(std::move(x), shape);
  const std::int64_t n = shape.back();
  Signal half;
  for (auto row = x.begin(); row != x.end(); row += n) half.insert(half.end(), row, row + n / 2 + 1);
  return half;
}

Signal c2r(Signal x, const Shape& shape) {
  const std::int64_t n = shape.back();
  Shape halved = shape;
  halved.back() = n / 2 + 1;
  transform(x, halved, shape.size() - 1, true);
  Signal whole;
  for (auto row = x.begin(); row != x.end(); row += halved.back()) {
    for (std::int64_t k = 0; k < n; ++k) {
      const Complex bin = 2 * k <= n ? row[k] : std::conj(row[n - k]);
      whole.push_back(2 * k % n == 0 ? bin.real() : bin);
    }
  }
  whole = c2c(std::move(whole), {n}, true);
  for (Complex& value : whole) value.imag(0);
  return whole;
}

Signal r2r(Signal x, const Shape& shape, const std::vector<plan::Symmetry>& symmetries) {
  if (x.empty()) return x;
  constexpr std::array names{FFTW_REDFT00, FFTW_REDFT10, FFTW_REDFT01, FFTW_REDFT11,
                             FFTW_RODFT00, FFTW_RODFT10, FFTW_RODFT01, FFTW_RODFT11};
  std::vector<fftwl_r2r_kind> kinds(symmetries.size());
  std::ranges::transform(symmetries, kinds.begin(), [&](plan::Symmetry s) { return names[static_cast<int>(s)]; });
  const Dimensions dimensions(x, shape, shape.size(), 2);
  auto* data = reinterpret_cast<long double*>(x.data());
  plan_and_execute([&] {
    return fftwl_plan_guru64_r2r(static_cast<int>(shape.size()), dimensions.axes.data(), 2, dimensions.loops.data(),
                                 data, data, kinds.data(), FFTW_ESTIMATE);
  });
  return x;
}

Error& Error::operator+=(const Error& other) {
  errors_ = {errors_.sum + other.errors_.sum, std::max(errors_.largest, other.errors_.largest)};
  values_ = {values_.sum + other.values_.sum, std::max(values_.largest, other.values_.largest)};
  return *this;
}

double Error::relative() const { return errors_.sum == 0 ? 0 : std::sqrt(errors_.sum / values_.sum); }

double Error::largest() const { return errors_.sum > 0 ? std::sqrt(errors_.largest / values_.largest) : errors_.sum; }

Error compare(std::span<const Complex> actual, std::span<const Complex> expected) {
  if (actual.size() != expected.size()) throw std::invalid_argument("signals of different sizes are compared");
  Error error;
  for (std::size_t i = 0; i < actual.size(); ++i) error.add(actual[i], expected[i]);
  return error;
}

double epsilon(kernels::Scalar scalar) {
  using enum kernels::Scalar;
  if (scalar == f16) return 0x1p-10;
  if (scalar == bf16) return 0x1p-7;
  return scalar == f64 ? 0x1p-52 : 0x1p-23;
}

double bound(plan::Kind kind, kernels::Scalar precision, const Shape& shape, bool scaled) {
  const double eps = epsilon(kernels::working_precision(precision));
  const double factor = kind != plan::Kind::r2r && std::ranges::all_of(shape, is_smooth) ? 1 : 3;
  const double growth = std::sqrt(std::max(1.0, std::log2(static_cast<double>(product(shape)))));
  return factor * eps * growth + (scaled ? eps : 0) + (kernels::size_of(precision) == 2 ? epsilon(precision) / 2 : 0);
}

}  // namespace whitecap::reference
