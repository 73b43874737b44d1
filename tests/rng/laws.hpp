// Exact distributions from textbook formulas, and how far a sample is from one.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace whitecap::test {

struct Law {
  std::function<double(double)> cdf;
  double mean;
  double variance;
  double skewness;
  bool discrete = false;  ///< On the integers.
};

Law uniform_law(double low, double high);
Law integers_law(double low, double high);
Law normal_law(double mean, double sigma);
Law log_normal_law(double mean, double sigma);
Law gamma_law(double shape, double scale);
Law bernoulli_law(double p);
Law poisson_law(double lambda);

/// Each is a test's largest deviation, in standard errors.
struct Deviations {
  double chi_squared;  ///< Over 128 cells of equal mass.
  double moments;      ///< The first three.
  double tails;        ///< The outer 1%, 0.1% and 0.01% on each side.
};

Deviations deviations(const std::vector<double>& sample, const Law& law);

/// Of the pairs' leading bits from independent uniform ones, by chi-squared, in standard errors.
double dependence(const std::vector<std::uint32_t>& a, const std::vector<std::uint32_t>& b);

}  // namespace whitecap::test
