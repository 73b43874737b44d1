#include "clients/cli/storage.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "clients/common/transform.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::cli {
namespace {

/// An inexact result has its last bit set, so that rounding it again to 16 bits equals rounding the double once.
float rounded_to_odd(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest == value || std::isnan(value)) return nearest;
  const float inner = std::abs(nearest) > std::abs(value) ? std::nextafter(nearest, 0.0F) : nearest;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(inner) | 1);
}

template <class Stored>
void store(Stored value, std::byte* bytes) {
  std::memcpy(bytes, &value, sizeof value);
}

}  // namespace

double load_number(const std::byte* bytes, whitecap_precision precision) {
  if (precision == WHITECAP_F64) return load<double>(bytes);
  if (precision == WHITECAP_F32) return load<float>(bytes);
  return (precision == WHITECAP_F16 ? half::from_f16 : half::from_bf16)(load<std::uint16_t>(bytes));
}

void store_number(double value, std::byte* bytes, whitecap_precision precision) {
  if (precision == WHITECAP_F64) return store(value, bytes);
  if (precision == WHITECAP_F32) return store(static_cast<float>(value), bytes);
  store((precision == WHITECAP_F16 ? half::to_f16 : half::to_bf16)(rounded_to_odd(value)), bytes);
}

std::vector<std::byte> widened_to_f32(const std::vector<std::byte>& numbers, whitecap_precision precision) {
  std::vector<std::byte> wide(2 * numbers.size());
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    store_number(load_number(&numbers[i], precision), &wide[2 * i], WHITECAP_F32);
  }
  return wide;
}

bool all_finite(std::span<const std::byte> numbers, whitecap_precision precision) {
  for (std::size_t i = 0, size = clients::real_bytes(precision); i < numbers.size(); i += size) {
    if (!std::isfinite(load_number(&numbers[i], precision))) return false;
  }
  return true;
}

double largest_magnitude(std::span<const std::byte> numbers, whitecap_precision precision) {
  double largest = 0;
  for (std::size_t i = 0, size = clients::real_bytes(precision); i < numbers.size(); i += size) {
    const double value = load_number(&numbers[i], precision);
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  return largest;
}

double least_normal(whitecap_precision precision) {
  return precision == WHITECAP_F64 ? 0x1p-1022 : precision == WHITECAP_F16 ? 0x1p-14 : 0x1p-126;
}

double epsilon(whitecap_precision precision) {
  if (precision == WHITECAP_F64) return 0x1p-52;
  return precision == WHITECAP_F32 ? 0x1p-23 : precision == WHITECAP_F16 ? 0x1p-10 : 0x1p-7;
}

}  // namespace whitecap::cli
