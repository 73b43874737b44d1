// Real numbers as a device stores them, in any of the four precisions.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <vector>

#include "whitecap/context.h"

namespace whitecap::cli {

/// Needs no alignment.
template <class Stored>
Stored load(const std::byte* bytes) {
  Stored value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

double load_number(const std::byte* bytes, whitecap_precision precision);

/// Rounds once, to nearest even.
void store_number(double value, std::byte* bytes, whitecap_precision precision);

/// The same numbers, exactly, from a 16-bit precision.
std::vector<std::byte> widened_to_f32(const std::vector<std::byte>& numbers, whitecap_precision precision);

bool all_finite(std::span<const std::byte> numbers, whitecap_precision precision);

/// Of the finite numbers.
double largest_magnitude(std::span<const std::byte> numbers, whitecap_precision precision);

/// The smallest number that has all of the precision's digits.
double least_normal(whitecap_precision precision);

/// The distance from 1 to the next number.
double epsilon(whitecap_precision precision);

}  // namespace whitecap::cli
