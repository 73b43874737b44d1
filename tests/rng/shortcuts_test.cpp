// Quicker ways to the same values, at the inputs where they are nearest to being wrong.
#include <cfenv>
#include <cmath>

#include "rng/f64_engines.hpp"
#include "tests/rng/support.hpp"
#include "whitecap/device/counts.hpp"
#include "whitecap/device/rejection.hpp"

namespace whitecap::rng {
namespace {

class EnginesInF64 : public testing::Test {
  void SetUp() override { ASSERT_EQ(std::fesetround(FE_DOWNWARD), 0); }
  void TearDown() override { std::fesetround(FE_TONEAREST); }
};

TEST_F(EnginesInF64, GivePhiloxsBlocks) {
  Philox source(1, 0, 0);
  for (u32 i = 0; i < 2000; ++i) {
    const auto number = [&](u32 bit) { return i < 8 ? u64{0} - (i >> bit & 1) : joined(source(), source()); };
    const u64 key = number(0);
    const u64 low = number(1);
    const u64 high = number(2);
    EXPECT_THAT(PhiloxInF64(RoundKeys::of(key), high_word(low), high)(low_word(low)).at,
                testing::ElementsAreArray(philox_block(key, low, high).at));
  }
}

/// Its next term is `wanted`, from the given newer terms: the oldest is solved for by Fermat's little theorem.
template <typename Terms>
Terms leading_to(u32 wanted, u32 newer) {
  constexpr u64 m = Terms::modulus;
  u64 factor = Terms{1, 0, 0}.stepped().s2;
  u64 oldest = (wanted + m - Terms{0, newer, newer}.stepped().s2) % m;
  for (u64 power = m - 2; power != 0; power /= 2, factor = factor * factor % m) {
    if (power % 2 == 1) oldest = oldest * factor % m;
  }
  return {static_cast<u32>(oldest), newer, newer};
}

TEST_F(EnginesInF64, GiveMrg32k3asWordsWhereAQuotientIsNearlyWhole) {
  using First = Mrg32k3a::First;
  using Second = Mrg32k3a::Second;
  for (u32 i = 0; i < 3600; ++i) {
    const auto near_end = [](u32 which, u32 modulus) { return which % 3 == 2 ? modulus - 1 : which % 3; };
    // The smallest and the largest newer terms give the sums that are furthest from 0.
    const u32 newer = i / 9 % 2 == 0 ? i / 18 : Second::modulus - 1 - i / 18;
    Mrg32k3a engine{};
    engine.x = leading_to<First>(near_end(i, First::modulus), newer);
    engine.y = leading_to<Second>(near_end(i / 3, Second::modulus), newer);
    ASSERT_EQ(engine.x.stepped().s2, near_end(i, First::modulus));
    Mrg32k3aInF64 other(engine);
    for (int step = 0; step < 5; ++step) ASSERT_EQ(other(), engine()) << i;
  }
}

TEST(Gamma, AcceptsJustWhatTheTestInLongDoubleDoes) {
  for (const double shape : {1.0, 1.7, 8.0, 300.0, 1e5}) {
    const long double d = shape - 1.0L / 3;
    for (double z = -9; z < 9; z += 0.0137) {
      const long double v = std::pow(1 + z / (3 * std::sqrt(d)), 3);
      const long double limit = v > 0 ? std::exp(z * z / 2 + d * (1 - v + std::log(v))) : 0;
      for (double apart = 1e-9; apart < 1 && limit > 1e-15; apart *= 3) {
        const auto below = static_cast<double>(limit * (1 - apart));
        const auto above = static_cast<double>(limit * (1 + apart));
        ASSERT_TRUE(Gamma<double>(shape).accepts(z, below)) << shape << " " << z << " " << apart;
        ASSERT_FALSE(above < 1 && Gamma<double>(shape).accepts(z, above)) << shape << " " << z << " " << apart;
      }
    }
  }
}

TEST(Geometric, TheEstimateIsRightBesideTheEndOfEveryCount) {
  int settled = 0;
  for (double p = 1; p > 1e-7; p *= 0.993) {
    const long double step = std::log1p(-static_cast<long double>(p));
    for (long double end = 1; end * step > -8; end = std::ceil(1.07L * end)) {
      const auto edge = static_cast<i64>(-std::expm1(end * step) * 0x1p32L);
      for (i64 apart = 1; apart < 1 << 17; apart += apart / 2 + 1) {
        for (const i64 word : {edge - apart, edge + apart}) {
          u32 count = 0;
          if (word != static_cast<u32>(word) || !GeometricLaw::estimate(p, static_cast<u32>(word), count)) continue;
          ++settled;
          for (const i64 side : {word, word + 1})
            ASSERT_EQ(count, std::floor(std::log1p(side * -0x1p-32L) / step) + 1) << p << " " << word;
        }
      }
    }
  }
  EXPECT_GT(settled, 500'000);
}

TEST(Geometric, TheEstimateSettlesNearlyEveryCount) {
  for (const double p : {1.0, 0.9, 0.3, 0.01}) {
    int doubts = 0;
    u32 count = 0;
    for (u32 word = 1 << 15; word < 0xffff0000; word += 42943) doubts += GeometricLaw::estimate(p, word, count) ? 0 : 1;
    EXPECT_LT(doubts, 200) << p;
  }
}

}  // namespace
}  // namespace whitecap::rng
