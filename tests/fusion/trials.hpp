// Seeded random jobs, each with the answer that its unfused composition or its definition gives.
#pragma once

#include <cstdint>
#include <string>

#include "tests/fusion/runner.hpp"

namespace whitecap::fusion {

struct Trial {
  Job job;
  Signal expected;       ///< Row-major, as the job's output.
  double allowance = 0;  ///< Of the error's L2 norm.
  double largest_allowance = 0;
};

/// Each has about `size` points or fewer, its batch apart.
Trial fused_trial(std::uint64_t seed, std::int64_t size);
Trial convolution_trial(std::uint64_t seed, std::int64_t size);
Trial field_trial(std::uint64_t seed, std::int64_t size);

/// A field against the reference's transform of its modes.
Trial trial_of(const Field& field, std::uint64_t seed);

/// Runs it, and says what is wrong, or nothing. One that is refused for being cramped or in place runs without that.
std::string fault_of(Trial trial, const std::string& place);

/// A block of a field's c(k), straight from the manual's definition, with Random123 in long double.
Signal defined_modes(const Field& field, std::uint64_t seed, const Shape& first, const Shape& lengths);

}  // namespace whitecap::fusion
