// Distribution functions and test statistics. Nothing here comes from the library.
#include "tests/rng/laws.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>

namespace whitecap::test {
namespace {

double standard_normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// The regularised lower incomplete gamma function, by its power series.
double gamma_cdf(double shape, double x) {
  double sum = 0;
  double term = 1;
  for (int n = 1; term > 1e-12 * sum; ++n) {
    sum += term;
    term *= x / (shape + n);
  }
  return sum * std::exp(shape * std::log(x) - x - std::lgamma(shape + 1));
}

/// Wilson and Hilferty's cube root makes the statistic nearly normal.
double chi_squared_deviation(const std::vector<double>& counts, double total) {
  const double expected = total / static_cast<double>(counts.size());
  double sum = 0;
  for (const double count : counts) sum += (count - expected) * (count - expected) / expected;
  const auto freedom = static_cast<double>(counts.size() - 1);
  return std::abs(std::cbrt(sum / freedom) - 1 + 2 / (9 * freedom)) / std::sqrt(2 / (9 * freedom));
}

double moments_deviation(const std::vector<double>& sample, const Law& law) {
  std::array<double, 7> sums{};
  for (const double value : sample) {
    const double standard = (value - law.mean) / std::sqrt(law.variance);
    double power = 1;
    for (double& sum : sums) {
      sum += power;
      power *= standard;
    }
  }
  const std::array<double, 4> exact{1, 0, 1, law.skewness};
  double worst = 0;
  for (std::size_t k = 1; k <= 3; ++k) {
    const double moment = sums.at(k) / sums[0];
    const double error = std::sqrt((sums.at(2 * k) / sums[0] - moment * moment) / sums[0]);
    const double deviation = std::abs(moment - exact.at(k)) / error;
    if (!(deviation <= worst)) worst = deviation;
  }
  return worst;
}

}  // namespace

Law uniform_law(double low, double high) {
  return {[=](double x) { return (x - low) / (high - low); }, (low + high) / 2, (high - low) * (high - low) / 12, 0};
}

Law integers_law(double low, double high) {
  const double count = high - low + 1;
  return {[=](double k) { return (k - low + 1) / count; }, (low + high) / 2, (count * count - 1) / 12, 0, true};
}

Law normal_law(double mean, double sigma) {
  return {[=](double x) { return standard_normal_cdf((x - mean) / sigma); }, mean, sigma * sigma, 0};
}

Law log_normal_law(double mean, double sigma) {
  const double spread = std::expm1(sigma * sigma);
  const double average = std::exp(mean + sigma * sigma / 2);
  return {[=](double x) { return standard_normal_cdf((std::log(x) - mean) / sigma); }, average,
          spread * average * average, (spread + 3) * std::sqrt(spread)};
}

Law gamma_law(double shape, double scale) {
  const auto cdf = [=](double x) {
    if (shape < 1e4) return gamma_cdf(shape, x / scale);
    return standard_normal_cdf((std::cbrt(x / scale / shape) - 1 + 1 / (9 * shape)) * 3 * std::sqrt(shape));
  };
  return {cdf, shape * scale, shape * scale * scale, 2 / std::sqrt(shape)};
}

Law bernoulli_law(double p) {
  const double variance = p * (1 - p);
  return {[=](double k) { return k < 0 ? 0 : 1 - (k < 1 ? p : 0); }, p, variance, (1 - 2 * p) / std::sqrt(variance),
          true};
}

Law poisson_law(double lambda) {
  const double width = 9 * std::sqrt(lambda) + 20;
  const double first = std::floor(std::max(0.0, lambda - width));
  std::vector<double> below{0};
  for (auto k = static_cast<std::int64_t>(first); static_cast<double>(k) < lambda + width; ++k) {
    below.push_back(below.back() + static_cast<double>(expl(k * logl(lambda) - lambda - lgammal(k + 1))));
  }
  const auto cdf = [=](double k) {
    return below[static_cast<std::size_t>(std::clamp(k - first + 1, 0.0, static_cast<double>(below.size() - 1)))];
  };
  return {cdf, lambda, lambda, 1 / std::sqrt(lambda), true};
}

Deviations deviations(const std::vector<double>& sample, const Law& law) {
  constexpr std::array tail_masses{1e-2, 1e-3, 1e-4};
  std::mt19937_64 random(1);
  std::vector<double> cells(128);
  std::array<double, 2 * tail_masses.size()> tails{};
  for (const double value : sample) {
    // Spreading each atom evenly over its step makes u uniform for a discrete law too.
    double u = law.cdf(value);
    if (law.discrete) u -= (u - law.cdf(value - 1)) * std::uniform_real_distribution<>()(random);
    ++cells.at(std::min<std::size_t>(static_cast<std::size_t>(u * 128), 127));
    for (std::size_t i = 0; i < tails.size(); ++i) tails[i] += (i % 2 == 0 ? u : 1 - u) < tail_masses[i / 2] ? 1 : 0;
  }
  const auto total = static_cast<double>(sample.size());
  double worst_tail = 0;
  for (std::size_t i = 0; i < tails.size(); ++i) {
    const double expected = total * tail_masses[i / 2];
    worst_tail = std::max(worst_tail, std::abs(tails[i] - expected) / std::sqrt(expected));
  }
  return {chi_squared_deviation(cells, total), moments_deviation(sample, law), worst_tail};
}

double dependence(const std::vector<std::uint32_t>& a, const std::vector<std::uint32_t>& b) {
  std::vector<double> cells(256);
  for (std::size_t i = 0; i < a.size(); ++i) ++cells[(a[i] >> 28) * 16 + (b[i] >> 28)];
  return chi_squared_deviation(cells, static_cast<double>(a.size()));
}

}  // namespace whitecap::test
