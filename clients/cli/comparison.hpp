// The self-test's inputs, and how it compares a device's outputs with the reference.
#pragma once

#include <cstddef>
#include <vector>

#include "clients/cli/reference.hpp"
#include "clients/cli/self_test.hpp"

namespace whitecap::cli {

/// Numbers in (-1, 1). Different sizes give unrelated numbers.
std::vector<std::byte> noise(std::size_t bytes, whitecap_precision precision);

Signal to_signal(const std::vector<std::byte>& numbers, whitecap_precision precision, bool complex);

/// Crops each row, or pads it with zeros.
Signal with_row_length(const Signal& signal, std::size_t from, std::size_t to);

/// The unscaled transform in long double. Only a complex one reads `inverse`.
Signal expected_output(const clients::Transform& transform, Signal input, bool inverse = false);

/// The library's stated accuracy for an unscaled transform, as a relative L2 error.
double error_bound(const clients::Transform& transform);

/// Passes if the relative L2 error is within the bound.
Outcome compare(const Signal& output, const Signal& expected, double bound, int passes);

}  // namespace whitecap::cli
