// Seeded statistical tests of each distribution and of neighbouring seeds and streams, each with a control.
#include <algorithm>
#include <cmath>

#include "tests/rng/biased_engine.hpp"
#include "tests/rng/laws.hpp"
#include "tests/rng/support.hpp"

namespace whitecap::test {
namespace {

using Sample = std::vector<double>;
using Words = std::vector<std::uint32_t>;

/// In standard errors. About 1500 statistics are held to it, so a sound generator fails once in 1000 seedings.
constexpr double limit = 5;
constexpr int sample_size = 1 << 19;

template <typename T>
Sample sample_of(const Generator& generator, const whitecap_distribution& distribution, int count = sample_size) {
  const std::vector<T> values = draw<T>(generator, distribution, count);
  return {values.begin(), values.end()};
}

struct Subject {
  std::string name;
  std::function<Law()> law;
  std::function<Sample(const Generator&)> sample;
  std::function<Sample()> biased_sample;
};

template <typename Header>
Subject subject(const std::string& name, const whitecap_distribution& distribution, const Header& header,
                const std::function<Law()>& law) {
  return {name, law,
          [=](const Generator& generator) { return sample_of<typename Header::Value>(generator, distribution); },
          [=] {
            rng::Generator<BiasedEngine> biased(1);
            Sample sample(1 << 16);
            for (double& value : sample) value = static_cast<double>(biased(header));
            return sample;
          }};
}

template <typename T>
void add_real_subjects(std::vector<Subject>& list, const std::string& suffix, whitecap_type type) {
  list.push_back(subject("Uniform" + suffix, whitecap_uniform(type, -2, 5, WHITECAP_CLOSED_OPEN),
                         rng::Uniform<T>(-2, 5), [] { return uniform_law(-2, 5); }));
  list.push_back(
      subject("Normal" + suffix, whitecap_normal(type, 1, 3), rng::Normal<T>(1, 3), [] { return normal_law(1, 3); }));
  list.push_back(subject("ComplexNormal" + suffix, whitecap_complex_normal(type, std::sqrt(2.0)), rng::Normal<T>(),
                         [] { return normal_law(0, 1); }));
  list.push_back(subject("LogNormal" + suffix, whitecap_log_normal(type, 1, 0.3), rng::LogNormal<T>(1, 0.3),
                         [] { return log_normal_law(1, 0.3); }));
  list.push_back(subject("Exponential" + suffix, whitecap_exponential(type, 2), rng::Exponential<T>(2),
                         [] { return gamma_law(1, 2); }));
  list.push_back(subject("Bernoulli" + suffix, whitecap_bernoulli(type, 0.2), rng::Bernoulli<T>(0.2),
                         [] { return bernoulli_law(0.2); }));
  // At a shape of 1e8, the spacing of f32 itself would show in the cells.
  for (const double shape : {0.3, 1.0, 4.5, sizeof(T) == 4 ? 1e5 : 1e8}) {
    list.push_back(subject("Gamma" + std::to_string(std::lround(shape * 10)) + "Tenths" + suffix,
                           whitecap_gamma(type, shape, 2), rng::Gamma<T>(shape, 2),
                           [=] { return gamma_law(shape, 2); }));
  }
}

template <typename T>
Subject integers_subject(const std::string& name, whitecap_type type, T low, T high) {
  return subject(name, whitecap_integers(type, low, high), rng::Integers<T>(low, high),
                 [=] { return integers_law(low, high); });
}

std::vector<Subject> subjects() {
  std::vector<Subject> list{
      subject("Bits8", whitecap_bits(WHITECAP_TYPE_U8), rng::Bits<rng::u8>(), [] { return integers_law(0, 255); }),
      subject("Bits64", whitecap_bits(WHITECAP_TYPE_U64), rng::Bits<rng::u64>(), [] { return uniform_law(0, 0x1p64); }),
      integers_subject<std::int8_t>("Die", WHITECAP_TYPE_I8, -2, 3),
      integers_subject<std::int32_t>("WholeInt32", WHITECAP_TYPE_I32, INT32_MIN, INT32_MAX),
      integers_subject<std::uint32_t>("ThreeQuarters32", WHITECAP_TYPE_U32, 0, (3U << 30) - 1),
      integers_subject<std::int64_t>("ThreeQuarters64", WHITECAP_TYPE_I64, INT64_MIN, (1LL << 62) - 1),
      subject("PoissonWide", whitecap_poisson(WHITECAP_TYPE_I64, 25), rng::Poisson<rng::i64>(25),
              [] { return poisson_law(25); })};
  add_real_subjects<float>(list, "F32", WHITECAP_TYPE_F32);
  add_real_subjects<double>(list, "F64", WHITECAP_TYPE_F64);
  for (const double lambda : {0.3, 9.9, 10.0, 150.5, 1999.0, 2000.0, 1e9}) {
    list.push_back(subject("Poisson" + std::to_string(std::llround(lambda * 10)) + "Tenths",
                           whitecap_poisson(WHITECAP_TYPE_U32, lambda), rng::Poisson<rng::u32>(lambda),
                           [=] { return poisson_law(lambda); }));
  }
  return list;
}

void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.name; }

auto all_three(const testing::Matcher<double>& matcher) { return testing::FieldsAre(matcher, matcher, matcher); }

auto as_tuple(const Deviations& found) { return std::tuple(found.chi_squared, found.moments, found.tails); }

class Statistics : public testing::TestWithParam<Subject> {};
INSTANTIATE_TEST_SUITE_P(, Statistics, testing::ValuesIn(subjects()), testing::PrintToStringParamName());

TEST_P(Statistics, EveryEngineFollowsTheLawAndTheBiasedOneFailsEachTest) {
  const Law law = GetParam().law();
  for (const whitecap_engine engine : engines) {
    const Sample sample = GetParam().sample(Generator(device(), 2024, engine));
    EXPECT_THAT(as_tuple(deviations(sample, law)), all_three(testing::Lt(limit))) << "engine " << engine;
  }
  EXPECT_THAT(as_tuple(deviations(GetParam().biased_sample(), law)), all_three(testing::Gt(limit)));
}

TEST(Poisson, KeepsTheSkewThatARoundedNormalLacks) {
  const Generator generator(device(), 1);
  const Law law = poisson_law(2000);
  const Sample exact = sample_of<std::uint32_t>(generator, whitecap_poisson(WHITECAP_TYPE_U32, 2000), 1 << 22);
  EXPECT_THAT(as_tuple(deviations(exact, law)), all_three(testing::Lt(limit)));
  Sample rounded = sample_of<float>(generator, whitecap_normal(WHITECAP_TYPE_F32, 2000, std::sqrt(2000)), 1 << 22);
  for (double& value : rounded) value = std::round(value);
  EXPECT_THAT(as_tuple(deviations(rounded, law)), all_three(testing::Gt(limit)));
}

TEST(DegenerateLaws, GiveTheirOneValue) {
  const Generator generator(device(), 1);
  EXPECT_THAT(draw<int>(generator, whitecap_poisson(WHITECAP_TYPE_I32, 0), 999), testing::Each(0));
  EXPECT_THAT(draw<float>(generator, whitecap_gamma(WHITECAP_TYPE_F32, 0, 1), 999), testing::Each(0));
  EXPECT_THAT(draw<float>(generator, whitecap_normal(WHITECAP_TYPE_F32, 3, 0), 999), testing::Each(3));
}

TEST(Integers, HaveNoBiasAmongResidues) {
  // Without rejection, a word times 3/4 would give multiples of 3 twice as often as the rest.
  Sample residues =
      sample_of<std::uint32_t>(Generator(device(), 1), whitecap_integers(WHITECAP_TYPE_U32, 0, (3U << 30) - 1));
  for (double& value : residues) value = std::fmod(value, 3);
  EXPECT_THAT(as_tuple(deviations(residues, integers_law(0, 2))), all_three(testing::Lt(limit)));
}

template <typename Narrow>
void expect_rounded_singles(whitecap_type type) {
  for (whitecap_distribution single :
       {whitecap_normal(WHITECAP_TYPE_F32, 0, 1), whitecap_log_normal(WHITECAP_TYPE_F32, 0, 2),
        whitecap_exponential(WHITECAP_TYPE_F32, 1), whitecap_gamma(WHITECAP_TYPE_F32, 0.5, 1)}) {
    std::vector<std::uint16_t> expected;
    for (const float value : draw<float>(Generator(device(), 1), single, 20000)) {
      expected.push_back(rng::Format<Narrow>::narrow(value).bits);
    }
    single.type = type;
    EXPECT_TRUE(same(draw<std::uint16_t>(Generator(device(), 1), single, 20000), expected));
  }
  const double cells = 1 << rng::Format<Narrow>::digits;
  Sample grid;
  for (const Narrow value : draw<Narrow>(Generator(device(), 1), unit(type), sample_size)) {
    grid.push_back(rng::Format<Narrow>::widen(value) * cells);
  }
  EXPECT_THAT(as_tuple(deviations(grid, integers_law(0, cells - 1))), all_three(testing::Lt(limit)));
}

TEST(SixteenBits, AreTheF32ValuesRoundedOnceOrAUniformGrid) {
  expect_rounded_singles<rng::Half>(WHITECAP_TYPE_F16);
  expect_rounded_singles<rng::BFloat16>(WHITECAP_TYPE_BF16);
}

TEST(Normal, TailsHaveTheirMassOnBothSidesOfTheTablesEnd) {
  const Generator generator(device(), 3);
  std::vector<float> far;
  constexpr int rounds = 16;
  for (int round = 0; round < rounds; ++round) {
    const auto values = draw<float>(generator, whitecap_normal(WHITECAP_TYPE_F32, 0, 1), 1 << 22);
    for (const float *value = values.data(), *end = value + values.size(); value != end; ++value) {
      if (*value > 4 || *value < -4) far.push_back(*value);
    }
  }
  for (const double z : {-4.8, -4.4, -4.0, 4.0, 4.4, 4.8}) {
    const double expected = rounds * 0x1p22 * std::erfc(std::abs(z) / std::sqrt(2)) / 2;
    EXPECT_NEAR(std::ranges::count_if(far, [&](float value) { return value / z > 1; }), expected,
                limit * std::sqrt(expected))
        << z;
  }
}

/// Gives the first words of (seed, stream).
using Source = std::function<Words(std::uint64_t, std::uint64_t, int)>;

/// Each test's deviation among neighbouring seeds, or streams.
std::vector<double> neighbour_deviations(const Source& source, bool streams) {
  const auto neighbour = [&](std::uint64_t index, int count) {
    return streams ? source(0, index, count) : source(index, 0, count);
  };
  constexpr int length = 1 << 16;
  const std::array four{neighbour(4, length), neighbour(5, length), neighbour(6, length), neighbour(7, length)};
  Words combined;
  for (int i = 0; i < length; ++i) combined.push_back(four[0][i] - four[1][i] - four[2][i] + four[3][i]);
  std::vector<double> found{dependence(four[0], four[1]), dependence(combined, four[0]),
                            dependence(four[0], neighbour(4 + (1ULL << 32), length))};

  // The same word of 4000 neighbours in a row: its top bits, then its bottom bits.
  std::array<Words, 4> columns;
  for (int index = 0; index < 4000; ++index) {
    const Words first = neighbour(index, 2);
    for (int i = 0; i < 4; ++i) columns.at(i).push_back(first[i % 2] << (i / 2 * 28));
  }
  for (const Words& column : columns) {
    found.push_back(dependence({column.begin(), column.end() - 1}, {column.begin() + 1, column.end()}));
  }
  return found;
}

class Neighbours : public testing::TestWithParam<whitecap_engine> {
 protected:
  static Words source(std::uint64_t seed, std::uint64_t stream, int count) {
    return draw<std::uint32_t>(Generator(cpu(), seed, GetParam(), stream), words(), count, cpu());
  }
};
INSTANTIATE_TEST_SUITE_P(, Neighbours, testing::ValuesIn(engines), engine_name);

TEST_P(Neighbours, SeedsAndStreamsAreUnrelated) {
  for (const bool streams : {false, true}) {
    EXPECT_THAT(neighbour_deviations(source, streams), testing::Each(testing::Lt(limit))) << streams;
  }
}

TEST_P(Neighbours, TheSecondWordIsOddForHalfOfTheFirstThousandSeeds) {
  int odd = 0;
  for (int seed = 0; seed < 1000; ++seed) odd += static_cast<int>(source(seed, 0, 2)[1] % 2);
  EXPECT_NEAR(odd, 500, limit * std::sqrt(250));
}

TEST_P(Neighbours, NoSeedIsDegenerate) {
  for (const std::uint64_t seed : {0ULL, ~0ULL, 0xaaaaaaaa55555555ULL, 4294967087ULL, 0x61c8864680b583ebULL}) {
    const Words stream = source(seed, 0, 1 << 17);
    EXPECT_THAT(as_tuple(deviations({stream.begin(), stream.end()}, uniform_law(0, 0x1p32))),
                all_three(testing::Lt(limit)));
  }
}

TEST(NeighbourTests, AllCatchTheBiasedEngine) {
  const Source biased = [](std::uint64_t seed, std::uint64_t stream, int count) {
    Words result(count);
    std::ranges::generate(result, BiasedEngine(seed, stream, 0));
    return result;
  };
  for (const bool streams : {false, true}) {
    EXPECT_THAT(neighbour_deviations(biased, streams), testing::Each(testing::Gt(limit)));
  }
}

}  // namespace
}  // namespace whitecap::test
