// Both 16-bit formats are IEEE 754 layouts that differ only in where the exponent ends, so one routine serves both.
#include "clients/cli/storage.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "clients/common/transform.hpp"

namespace whitecap::cli {
namespace {

constexpr int sign_bit = 0x8000;

struct Format {
  int fraction_bits;

  int least_exponent() const { return 2 - (1 << (14 - fraction_bits)); }
  int infinity() const { return sign_bit - (1 << fraction_bits); }
};

Format format_of(whitecap_precision precision) { return {precision == WHITECAP_F16 ? 10 : 7}; }

double decode(int bits, Format format) {
  const int magnitude = bits & ~sign_bit;
  const int binade = std::max(0, (magnitude >> format.fraction_bits) - 1);
  const int significand = magnitude - (binade << format.fraction_bits);
  double value = std::ldexp(significand, format.least_exponent() + binade - format.fraction_bits);
  if (magnitude >= format.infinity()) value = magnitude == format.infinity() ? INFINITY : NAN;
  return bits == magnitude ? value : -value;
}

std::uint16_t encode(double value, Format format) {
  int magnitude = std::isnan(value) ? sign_bit - 1 : format.infinity();
  if (std::isfinite(value)) {
    // A significand that rounds up to the next binade carries into the exponent by itself.
    const int exponent = std::max(std::ilogb(value), format.least_exponent());
    const auto significand = static_cast<int>(std::rint(std::ldexp(std::abs(value), format.fraction_bits - exponent)));
    magnitude = std::min(((exponent - format.least_exponent()) << format.fraction_bits) + significand, magnitude);
  }
  return static_cast<std::uint16_t>(std::signbit(value) ? magnitude | sign_bit : magnitude);
}

template <class Stored>
void store(Stored value, std::byte* bytes) {
  std::memcpy(bytes, &value, sizeof value);
}

}  // namespace

double load_number(const std::byte* bytes, whitecap_precision precision) {
  if (precision == WHITECAP_F64) return load<double>(bytes);
  if (precision == WHITECAP_F32) return load<float>(bytes);
  return decode(load<std::uint16_t>(bytes), format_of(precision));
}

void store_number(double value, std::byte* bytes, whitecap_precision precision) {
  if (precision == WHITECAP_F64) return store(value, bytes);
  if (precision == WHITECAP_F32) return store(static_cast<float>(value), bytes);
  store(encode(value, format_of(precision)), bytes);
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
  return precision == WHITECAP_F32 ? 0x1p-23 : std::ldexp(1, -format_of(precision).fraction_bits);
}

}  // namespace whitecap::cli
