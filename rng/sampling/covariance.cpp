// Cholesky's method with the largest pivot first, which also serves matrices of less than full rank.
#include "rng/sampling/covariance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "rng/cpu/instructions.hpp"
#include "rng/sampler.hpp"

namespace whitecap::rng {
namespace {

[[noreturn]] void refuse(const char* fault, std::size_t i, std::size_t j, const std::string& detail) {
  throw std::invalid_argument(std::string("the covariance is not ") + fault + ": entry (" + std::to_string(i) + ", " +
                              std::to_string(j) + ") " + detail);
}

/// Scaled by the deviations, so that one tolerance serves components of any size.
std::vector<double> correlations(const double* covariance, std::span<const double> deviations, double tolerance) {
  const std::size_t n = deviations.size();
  std::vector<double> scaled(n * n);
  for (std::size_t i = 0; i < n; ++i) {
    if (deviations[i] > 0) scaled[i * n + i] = 1;
    for (std::size_t j = 0; j < i; ++j) {
      const double lower = covariance[i * n + j];
      const double upper = covariance[j * n + i];
      const double unit = deviations[i] * deviations[j];
      if (!std::isfinite(lower)) refuse("finite", i, j, "is " + text_of(lower));
      if (!(std::abs(lower - upper) <= tolerance * unit)) {
        refuse("symmetric", i, j, "is " + text_of(lower) + ", and its mirror image " + text_of(upper));
      }
      if (std::abs(lower) > (1 + tolerance + 0x1p-50) * unit) {
        refuse("positive semidefinite", i, j, "is " + text_of(lower) + ", more than its two variances allow");
      }
      scaled[i * n + j] = scaled[j * n + i] = unit > 0 ? lower / unit : 0;
    }
  }
  return scaled;
}

void subtract_multiple(double* __restrict row, const double* __restrict other, double times, std::size_t n) {
  for (std::size_t j = 0; j < n; ++j) row[j] = fused(-times, other[j], row[j]);
}

}  // namespace

std::vector<double> factor_covariance(const double* covariance, std::size_t n, double tolerance) {
  std::vector<double> deviations(n);
  for (std::size_t i = 0; i < n; ++i) {
    const double variance = covariance[i * n + i];
    if (!std::isfinite(variance)) refuse("finite", i, i, "is " + text_of(variance));
    if (variance < 0) refuse("positive semidefinite", i, i, "is " + text_of(variance));
    deviations[i] = std::sqrt(variance);
  }
  std::vector<double> rest = correlations(covariance, deviations, tolerance);
  const double rounding = static_cast<double>(n) * 0x1p-50;
  std::vector<std::size_t> left(n);
  std::iota(left.begin(), left.end(), 0);
  std::vector<double> factor;
  std::vector<double> row(n);
  const auto subtract = with_widest_vectors<subtract_multiple>();
  while (!left.empty()) {
    const auto best = std::ranges::max_element(left, {}, [&](std::size_t i) { return rest[i * n + i]; });
    const double* const entries = &rest[*best * n];
    const double pivot = entries[*best];
    // A pivot that is small, and smaller than its row, is noise: dividing by it would magnify the rest.
    const auto outweighs = [&](std::size_t j) { return std::abs(entries[j]) > pivot; };
    if (pivot <= rounding || (pivot <= tolerance && std::ranges::any_of(left, outweighs))) break;
    std::ranges::fill(row, 0);
    for (const std::size_t j : left) row[j] = entries[j] / std::sqrt(pivot);
    left.erase(best);
    for (const std::size_t i : left) {
      if (row[i] != 0) subtract(&rest[i * n], row.data(), row[i], n);
    }
    for (std::size_t j = 0; j < n; ++j) factor.push_back(row[j] * deviations[j]);
  }
  for (const std::size_t i : left) {
    for (const std::size_t j : left) {
      if (std::abs(rest[i * n + j]) <= tolerance + 2 * rounding) continue;
      refuse("positive semidefinite", i, j,
             "differs by a correlation of " + text_of(rest[i * n + j]) +
                 " from what the other entries allow. If the matrix was rounded, raise the tolerance");
    }
  }
  return factor;
}

}  // namespace whitecap::rng
