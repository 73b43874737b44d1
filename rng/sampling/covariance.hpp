// Factors a covariance matrix, to the same bits on every host.
#pragma once

#include <cstddef>
#include <vector>

namespace whitecap::rng {

/// The rows of a matrix F whose F^T F is the n by n covariance, as many as its rank. Throws std::invalid_argument
/// unless that is symmetric and positive semidefinite within the tolerance, once scaled to a diagonal of ones.
std::vector<double> factor_covariance(const double* covariance, std::size_t n, double tolerance);

}  // namespace whitecap::rng
