// The integers that round a field's table, against the x87 arithmetic that they stand for.
#include <gtest/gtest.h>

#include <numbers>
#include <random>

#include "rng/field_extended.hpp"

namespace whitecap::rng {
namespace {

TEST(Field, ItsTableIsRoundedAsByX87OnEveryProcessor) {
  std::mt19937_64 engine(1);
  const auto draw = [&] {
    const int bits = 1 + static_cast<int>(engine() % 53);  // Short significands give ties.
    const auto significand = static_cast<double>(engine() >> (64 - bits) | 1);
    return std::ldexp(significand, static_cast<int>(engine() % 1000) - 550);
  };
  std::uint64_t hash = 0;
  for (int trial = 0; trial < 100000; ++trial) {
    const double a = draw();
    const double b = draw();
    const double c = draw();
    const Extended result = Extended(a) * b / (Extended::two_pi() / c);
    hash = hash * 1000003 + std::bit_cast<std::uint64_t>(result.to<double>());
    if constexpr (std::numeric_limits<long double>::digits == 64) {
      const long double expected = static_cast<long double>(a) * b / (2 * std::numbers::pi_v<long double> / c);
      ASSERT_EQ(result.to<double>(), static_cast<double>(expected)) << trial;
      ASSERT_EQ(result.to<float>(), static_cast<float>(expected)) << trial;
      ASSERT_EQ(result.binary_logarithm(), std::ilogb(expected)) << trial;
    }
  }
  EXPECT_EQ(hash, 10689864764744322237U);
}

}  // namespace
}  // namespace whitecap::rng
