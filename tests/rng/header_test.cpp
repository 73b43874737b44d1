// The installed device header on the host: known answers, jumps, accuracy and the ends of each distribution.
#include <Random123/philox.h>
#include <set>

#include <bit>
#include <cfloat>
#include <cmath>
#include <numbers>
#include <random>
#include <set>

#include "tests/rng/support.hpp"
#include "whitecap/device/random.hpp"

namespace whitecap::rng {
namespace {

using testing::ElementsAre;

constexpr Site anywhere{1, 2, 3, Philox::id};
constexpr u32 last_word = ~u32{0};
constexpr u64 last_bits = ~u64{0};

TEST(Philox, GivesThePublishedAnswers) {
  EXPECT_THAT(philox_block(u64{0}, 0, 0).at, ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(philox_block(last_bits, last_bits, last_bits).at,
              ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_THAT(philox_block(RoundKeys::of(0x299f31d0a4093822), 0x85a308d3243f6a88, 0x0370734413198a2e).at,
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
  EXPECT_EQ(Philox(20111115, 0, 9999)(), 1955073260U) << "std::philox4x32's required value";
}

TEST(Philox, FillsMatchRandom123) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    const u64 seed = random();
    const u64 stream = random();
    // The first few cross a carry into the counter's second word.
    const u64 offset = trial < 8 ? (u64{1} << 34) - 1500 - trial : random() >> trial / 2;
    const whitecap::Generator generator(test::device(), {.seed = seed, .stream = stream, .offset = offset});
    std::vector<u32> expected;
    for (u64 word = offset; word < offset + 3001; ++word) {
      const r123::Philox4x32::ctr_type counter{
          {low_word(word / 4), high_word(word / 4), low_word(stream), high_word(stream)}};
      expected.push_back(r123::Philox4x32()(counter, {{low_word(seed), high_word(seed)}})[word % 4]);
    }
    ASSERT_TRUE(test::same(test::draw<u32>(generator, test::words(), 3001), expected)) << offset;
  }
}

auto state_of(const Mrg32k3a& engine) { return bits_as<std::array<u32, 6>>(engine); }

TEST(Mrg32k3a, GivesLEcuyersValuesAndJumps) {
  const auto start = bits_as<Mrg32k3a>(std::array<u32, 6>{12345, 12345, 12345, 12345, 12345, 12345});
  Mrg32k3a engine = start;
  EXPECT_THAT((std::array{engine.raw(), engine.raw(), engine.raw()}), ElementsAre(545508589, 1368065410, 1327943761));
  engine = start;
  move_to(engine, 1, 0);
  EXPECT_THAT(state_of(engine), ElementsAre(870504860, 2641697727, 884013853, 339352413, 2374306706, 3651603887));
  engine = start;
  move_to(engine, u64{1} << (127 - 76), 0);
  EXPECT_THAT(state_of(engine), ElementsAre(3692455944, 1366884236, 2968912127, 335948734, 4161675175, 475798818));
}

TEST(Mrg32k3a, ReducesAsTheRemainderDoesAtTheEdges) {
  const auto check = []<typename Recurrence>(Recurrence) {
    constexpr u64 m = Recurrence::modulus;
    for (const u64 a : {u64{0}, u64{1}, u64{2}, m / 2, m - 2, m - 1}) {
      for (const u64 b : {u64{0}, u64{1}, m / 2 + 1, m - 2, m - 1}) {
        EXPECT_EQ(Recurrence::reduce(a * b + m - 1), (a * b + m - 1) % m);
        EXPECT_EQ((Recurrence{u32(a), u32(a), u32(a)}.dot(b, b, b)), a * b % m * 3 % m);
      }
    }
  };
  check(Mrg32k3a::First{});
  check(Mrg32k3a::Second{});
}

TEST(Mrg32k3a, WordsReachBothEnds) {
  EXPECT_EQ(Mrg32k3a::spread(1), 0U);
  EXPECT_EQ(Mrg32k3a::spread(Mrg32k3a::First::modulus), last_word);
  EXPECT_EQ(Mrg32k3a::spread(Mrg32k3a::First::modulus - 1000000), last_word - 1000000);
}

TEST(Xorwow, GivesMarsagliasValues) {
  auto engine = bits_as<Xorwow>(std::array<u32, 6>{123456789, 362436069, 521288629, 88675123, 5783321, 6615241});
  EXPECT_THAT((std::array{engine(), engine(), engine()}), ElementsAre(246875399, 3690007200, 1264581005));
}

template <typename Engine>
class EachEngine : public testing::Test {};
using Engines = testing::Types<Philox, Xorwow, Mrg32k3a>;
TYPED_TEST_SUITE(EachEngine, Engines, );

TYPED_TEST(EachEngine, JumpsLandWhereStepsDo) {
  TypeParam stepped(7, 3, 0);
  for (u64 offset = 0; offset < 70000; ++offset) {
    const u32 word = stepped();
    if (offset < 9 || offset % 9973 == 0) {
      ASSERT_EQ(TypeParam(7, 3, offset)(), word) << offset;
    }
  }
  TypeParam twice(7, 3, (u64{1} << 63) + 12345);
  twice();
  twice.discard((u64{1} << 62) + 1);
  EXPECT_EQ(twice(), TypeParam(7, 3, (u64{3} << 62) + 12347)());
}

TYPED_TEST(EachEngine, HeaderDrawsWhatTheLibraryFills) {
  constexpr u64 seed = 0xfedcba9876543210;
  constexpr u64 stream = 0x8123456789abcdef;
  constexpr u64 offset = 0x7f00ff0123456789;
  Generator<TypeParam> header(seed, stream, offset);
  const whitecap::Generator library(
      test::device(), {static_cast<whitecap_engine>(TypeParam::id), WHITECAP_ORDERING_NATIVE, seed, stream, offset});
  const auto compare = [&]<typename Ours>(const Ours& ours, const whitecap_distribution& theirs, int count) {
    std::vector<typename Ours::Value> expected(count);
    for (auto& value : expected) value = header(ours);
    EXPECT_TRUE(test::same(test::draw<typename Ours::Value>(library, theirs, count), expected)) << theirs.kind;
  };
  compare(Bits<u16>(), whitecap_bits(WHITECAP_TYPE_U16), 7);
  compare(Normal<float>(1, 2), whitecap_normal(WHITECAP_TYPE_F32, 1, 2), 300001);
  compare(Normal<double>(), whitecap_normal(WHITECAP_TYPE_F64, 0, 1), 9001);
  compare(Uniform<float>(-1, 3), whitecap_uniform(WHITECAP_TYPE_F32, -1, 3, WHITECAP_CLOSED_OPEN), 1001);
  compare(Uniform<float>(0, 1e-36), whitecap_uniform(WHITECAP_TYPE_F32, 0, 1e-36, WHITECAP_CLOSED_OPEN), 1001);
  compare(Integers<short>(-30000, 30000), whitecap_integers(WHITECAP_TYPE_I16, -30000, 30000), 1001);
  compare(Poisson<i64>(40), whitecap_poisson(WHITECAP_TYPE_I64, 40), 1001);
  compare(Gumbel<float>(1, 2), whitecap_gumbel(WHITECAP_TYPE_F32, 1, 2), 100001);
  compare(Beta<double>(0.5, 2), whitecap_beta(WHITECAP_TYPE_F64, 0.5, 2), 1001);
  compare(Beta<float>(3, 0.2), whitecap_beta(WHITECAP_TYPE_F32, 3, 0.2), 100001);
  compare(StudentT<float>(1), whitecap_student_t(WHITECAP_TYPE_F32, 1), 100001);
  compare(FisherF<double>(4, 9), whitecap_fisher_f(WHITECAP_TYPE_F64, 4, 9), 9001);
  compare(Binomial<int>(100, 0.4), whitecap_binomial(WHITECAP_TYPE_I32, 100, 0.4), 1001);
  EXPECT_EQ(library.state().offset, header.offset());
}

struct FourthEngine : Philox {
  using Philox::Philox;
  static constexpr u32 id = 3;
  static constexpr u64 side_key = 0x452821e638d01377;
};

TEST(SideDraws, OfEachEngineAreItsOwnAndNoMainStreams) {
  Philox main(1, 2, 0);
  const u32 low = main();
  const std::set<u64> draws{joined(low, main()), SideDraws(site_at<Philox>(1, 2, 0))(),
                            SideDraws(site_at<Xorwow>(1, 2, 0))(), SideDraws(site_at<Mrg32k3a>(1, 2, 0))(),
                            SideDraws(site_at<FourthEngine>(1, 2, 0))()};
  EXPECT_EQ(draws.size(), 5U);
}

TEST(PhiloxNormal, IsTheValueThatAFillWritesThere) {
  const whitecap::Generator generator(test::device(), 5, WHITECAP_PHILOX, 6);
  const auto singles = test::draw<float>(generator, whitecap_normal(WHITECAP_TYPE_F32, 0, 1), 9);
  const auto doubles = test::draw<double>(generator, whitecap_normal(WHITECAP_TYPE_F64, 0, 1), 9);
  for (int i = 0; i < 9; ++i) {
    EXPECT_EQ(philox_normal<float>(5, 6, i), singles[i]);
    EXPECT_EQ(philox_normal<double>(5, 6, 9 + 2 * i), doubles[i]);
  }
}

TEST(SideDraws, DifferAtEachSiteAndFromTheMainStream) {
  std::set<u64> seen;
  for (u64 site = 0; site < 4 * 4 * 8; ++site) {
    Philox main(site / 32, site / 8 % 4, site % 8);
    const u32 first = main();
    ASSERT_TRUE(seen.insert(joined(first, main())).second);
    for (u32 engine = 0; engine < 3; ++engine) {
      SideDraws side({site / 32, site / 8 % 4, site % 8, engine});
      for (int i = 0; i < 9; ++i) ASSERT_TRUE(seen.insert(side()).second);
    }
  }
}

template <typename Real>
void expect_accurate_functions() {
  const long double eps = std::numeric_limits<Real>::epsilon();
  std::mt19937_64 random(2);
  for (int i = 0; i < 20000; ++i) {
    const Real u = std::uniform_real_distribution<Real>(0, 1)(random);
    const Real x = i % 2 == 0 ? std::ldexp(1 + u, i % 200 - 100) : 1 + (u - Real{0.5}) / (1 + i % 1000);
    const Real y = (u - Real{0.5}) * 170;
    const long double angle = 2 * std::numbers::pi_v<long double> * u;
    ASSERT_LE(std::abs(logarithm(x) - logl(x)), 1.5 * eps * std::abs(logl(x))) << x;
    ASSERT_LE(std::abs(square_root(x) / sqrtl(x) - 1), eps) << x;
    ASSERT_LE(std::abs(exponential(y) / expl(y) - 1), 1.5 * eps) << y;
    ASSERT_LE(std::abs(sine_cosine(u).sine - sinl(angle)), 1.5 * eps) << u;
    ASSERT_LE(std::abs(sine_cosine(u).cosine - cosl(angle)), 1.5 * eps) << u;
  }
  EXPECT_EQ(square_root(Real{0}), 0);
  EXPECT_EQ(exponential(-std::numeric_limits<Real>::infinity()), 0);
  EXPECT_EQ(exponential(Real{1000}), std::numeric_limits<Real>::infinity());
}

TEST(Functions, AreAccurateInF32) { expect_accurate_functions<float>(); }
TEST(Functions, AreAccurateInF64) { expect_accurate_functions<double>(); }

/// How far z is from the quantile of `mass`, to first order.
long double quantile_error(long double z, long double mass) {
  const long double density = expl(-z * z / 2) / sqrtl(2 * std::numbers::pi_v<long double>);
  return std::abs(erfcl(-z / std::numbers::sqrt2_v<long double>) / 2 - mass) / density;
}

TEST(Normal, IsTheQuantileOfItsBitsInEveryOctave) {
  std::mt19937_64 random(3);
  for (int i = 0; i < 100000; ++i) {
    const u64 bits = random() >> (1 + i % 63);
    const double z = normal_quantile(bits);
    ASSERT_LE(quantile_error(z, (bits + 0.5L) * 0x1p-64L), 2.5 * DBL_EPSILON * std::max(1.0, -z)) << bits;
    ASSERT_EQ(normal_quantile(~bits), -z);
    const u32 word = high_word(random()) >> (1 + i % 16);
    if (word < tail_distance<float>) continue;
    const float low = standard_normal(word, anywhere);
    const float high = standard_normal(~word, anywhere);
    ASSERT_LE(quantile_error(low, (word + 0.5L) * 0x1p-32L), 1.5 * FLT_EPSILON * std::max(1.0F, -low)) << word;
    ASSERT_LE(quantile_error(-high, (word + 0.5L) * 0x1p-32L), 1.5 * FLT_EPSILON * std::max(1.0F, high)) << word;
  }
}

TEST(Normal, RisesAcrossTheEndsOfEverySegmentAndOfTheTable) {
  for (u64 start = u64{4} << 50; start <= u64{1} << 63; start += std::bit_floor(start) / 4) {
    const double z = normal_quantile(start);
    EXPECT_NEAR(normal_quantile(start - start / (u64{1} << 53) - 1), z, 2e-15) << start;
    EXPECT_LT(normal_quantile(start - start / (u64{1} << 45)), z) << start;
  }
}

TEST(Normal, IsFiniteAtBothEndsAndReachesPastNineSigma) {
  EXPECT_NEAR(normal_quantile(0), -9.1553, 1e-3);
  EXPECT_NEAR(normal_quantile(last_bits), 9.1553, 1e-3);
  for (const u32 word : {0U, 0x7fffU, 0x8000U, 0x7fffffffU, 0x80000000U, 0xffff7fffU, 0xffff8000U, last_word}) {
    EXPECT_LT(std::abs(Normal<float>()(word, anywhere)), 9.2F);
    EXPECT_LT(std::abs(Format<Half>::widen(Normal<Half>()(word, anywhere))), 9.2F);
    EXPECT_LT(std::abs(Format<BFloat16>::widen(Normal<BFloat16>()(word, anywhere))), 9.2F);
  }
}

TEST(Normal, SideDrawsSpreadTheLastWordOverItsWholeTail) {
  // The last word stands for all values beyond 6.23 sigma. One in 27000 of those is beyond 7.7.
  constexpr int count = 200000;
  double mass = 0;
  float furthest = 0;
  for (u64 offset = 0; offset < count; ++offset) {
    const float z = standard_normal(last_word, Site{0, 0, offset, Philox::id});
    mass += std::erfc(z / std::numbers::sqrt2) * 0x1p31;
    furthest = std::max(furthest, z);
  }
  EXPECT_NEAR(mass / count, 0.5, 4 / std::sqrt(12.0 * count));
  EXPECT_GT(furthest, 7.7F);
}

template <typename T>
class EachFormat : public testing::Test {
 protected:
  static std::array<double, 2> ends(double low, double high, Interval interval) {
    using Input = typename Uniform<T>::Input;
    const Uniform<T> uniform(low, high, interval);
    return {Format<T>::widen(uniform(Input{0}, anywhere)), Format<T>::widen(uniform(~Input{0}, anywhere))};
  }
};
using Formats = testing::Types<Half, BFloat16, float, double>;
TYPED_TEST_SUITE(EachFormat, Formats, );

TYPED_TEST(EachFormat, UnitIntervalsHaveExactlyTheirEnds) {
  const double cell = std::ldexp(1, -Format<TypeParam>::digits);
  EXPECT_THAT(this->ends(0, 1, Interval::closed_open), ElementsAre(0, 1 - cell));
  EXPECT_THAT(this->ends(0, 1, Interval::open_closed), ElementsAre(cell, 1));
  EXPECT_THAT(this->ends(0, 1, Interval::open), ElementsAre(cell, 1 - cell));
}

TYPED_TEST(EachFormat, RoundingNeverLeavesARange) {
  using testing::AllOf, testing::Each, testing::Ge, testing::Gt, testing::Le, testing::Lt;
  for (const auto& [low, high] : {std::pair{1.0, 2.0}, {0.1, 0.7}, {0.7, 0.9}, {-0.7, -0.1}, {100, 103}, {-5, 0}}) {
    EXPECT_THAT(this->ends(low, high, Interval::closed_open),
                Each(AllOf(Ge(low), Lt(high), Lt(rounded_to<TypeParam>(high)))));
    EXPECT_THAT(this->ends(low, high, Interval::open_closed),
                Each(AllOf(Gt(low), Le(high), Gt(rounded_to<TypeParam>(low)))));
    EXPECT_THAT(this->ends(low, high, Interval::open), Each(AllOf(Gt(low), Lt(high))));
  }
}

TYPED_TEST(EachFormat, ExponentialIsFiniteAndNotNegativeAtBothEnds) {
  using Input = typename Exponential<TypeParam>::Input;
  const double largest = Format<TypeParam>::widen(Exponential<TypeParam>()(Input{0}, anywhere));
  EXPECT_THAT(largest, testing::AllOf(testing::Gt(22), testing::Lt(46)));
  EXPECT_FALSE(std::signbit(Format<TypeParam>::widen(Exponential<TypeParam>()(~Input{0}, anywhere))));
}

template <typename T>
void expect_nearest_even(u16 largest) {
  for (u16 bits = 0; bits < largest; ++bits) {
    const float low = Format<T>::widen({bits});
    const float middle = low + (Format<T>::widen({static_cast<u16>(bits + 1)}) - low) / 2;
    ASSERT_EQ(Format<T>::narrow(-low).bits, bits | 0x8000);
    ASSERT_EQ(Format<T>::narrow(std::nextafter(middle, 0.F)).bits, bits);
    ASSERT_EQ(Format<T>::narrow(middle).bits, bits + bits % 2);
    ASSERT_EQ(Format<T>::narrow(std::nextafter(middle, FLT_MAX)).bits, bits + 1);
  }
  EXPECT_EQ(Format<T>::narrow(INFINITY).bits, largest + 1);
}

TEST(Formats, SixteenBitsRoundToNearestEven) {
  EXPECT_EQ(Format<Half>::widen({0x7bff}), 65504);
  EXPECT_EQ(Format<Half>::widen({0x8001}), -0x1p-24F);
  expect_nearest_even<Half>(0x7bff);
  expect_nearest_even<BFloat16>(0x7f7f);
}

TEST(Bernoulli, IsExactAtZeroAndOneAndBelowOneWord) {
  EXPECT_EQ(Bernoulli<u8>(0)(u32{0}, anywhere), 0);
  EXPECT_EQ(Bernoulli<u64>(0)(u64{0}, anywhere), 0U);
  EXPECT_EQ(Bernoulli<u8>(1)(last_word, anywhere), 1);
  EXPECT_EQ(Bernoulli<u64>(1)(last_bits, anywhere), 1U);
  int ones = 0;
  for (u64 offset = 0; offset < 10000; ++offset) ones += Bernoulli<u8>(0x1p-34)(u32{0}, Site{0, 0, offset, 0});
  EXPECT_NEAR(ones, 2500, 200);
}

TEST(Integers, ReachBothEndsOfAnyRange) {
  EXPECT_EQ(Integers<int>(INT32_MIN, INT32_MAX)(0, anywhere), INT32_MIN);
  EXPECT_EQ(Integers<int>(INT32_MIN, INT32_MAX)(last_word, anywhere), INT32_MAX);
  EXPECT_EQ(Integers<i64>(INT64_MIN + 1, INT64_MAX)(last_bits, anywhere), INT64_MAX);
  EXPECT_EQ(Integers<u64>(0, last_bits)(last_bits, anywhere), last_bits);
  EXPECT_EQ(Integers<signed char>(-128, 127)(0, anywhere), -128);
  EXPECT_EQ(Integers<u8>(9, 9)(last_word, anywhere), 9);
}

}  // namespace
}  // namespace whitecap::rng
