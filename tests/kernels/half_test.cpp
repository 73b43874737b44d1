// The 16-bit formats' conversions.
#include "whitecap/device/half.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace whitecap::kernels {
namespace {

/// Checks every finite value against the format's definition, and every rounding boundary between two of them.
void expect_format(float (*widen)(std::uint16_t), std::uint16_t (*narrow)(float), int fraction_bits, int bias) {
  const auto definition = [&](int bits) {
    const int exponent = bits >> fraction_bits;
    const int significand = (bits & ((1 << fraction_bits) - 1)) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(significand, std::max(exponent, 1) - bias - fraction_bits);
  };
  const int infinity = (2 * bias + 1) << fraction_bits;
  for (int bits = 0; bits < infinity; ++bits) {
    ASSERT_EQ(widen(bits), definition(bits));
    ASSERT_EQ(narrow(widen(bits | 0x8000)), bits | 0x8000);
    const auto middle = static_cast<float>((definition(bits) + definition(bits + 1)) / 2);
    ASSERT_EQ(narrow(std::nextafter(middle, 0.0F)), bits);
    ASSERT_EQ(narrow(middle), bits + bits % 2);
    ASSERT_EQ(narrow(std::nextafter(middle, INFINITY)), bits + 1);
  }
  EXPECT_EQ(widen(narrow(-INFINITY)), -INFINITY);
  EXPECT_TRUE(std::isnan(widen(narrow(std::bit_cast<float>(0x7f800001)))));
}

TEST(Half, ConversionsRoundToNearestEven) {
  expect_format(half::from_f16, half::to_f16, 10, 15);
  expect_format(half::from_bf16, half::to_bf16, 7, 127);
}

}  // namespace
}  // namespace whitecap::kernels
