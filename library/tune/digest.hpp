// Whole outputs in little memory, and their comparison.
#pragma once

#include <vector>

#include "kernels/ir/program.hpp"
#include "kernels/support/strides.hpp"
#include "library/device/driver.hpp"

namespace whitecap::library {

/// The sums of each output array, whose real number i is added to sum i mod a prime.
using Digest = std::vector<std::vector<double>>;

/// One array's. `axes` count its elements, which have so many `parts`, each of them a `scalar`.
std::vector<double> sums_of(Driver& driver, Stream stream, const std::byte* origin, std::vector<kernels::Extent> axes,
                            kernels::Scalar scalar, int parts);

/// What the default plan gave, and how far from it another plan's rounding may lead.
struct Expectation {
  Digest digest;
  std::vector<double> tolerances;  ///< For each output.

  /// A sum that is not finite admits any other, because plans differ in how far they spread an infinity or a NaN.
  [[nodiscard]] bool admits(const Digest& other) const;
};

}  // namespace whitecap::library
