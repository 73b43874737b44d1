// Version 1 of the stream format, as hashes. Every device must give these, now and in every later release.
#include "tests/rng/examples.hpp"

namespace whitecap::test {
namespace {

constexpr std::array reals{WHITECAP_TYPE_F16, WHITECAP_TYPE_BF16, WHITECAP_TYPE_F32, WHITECAP_TYPE_F64};
constexpr std::array integers{WHITECAP_TYPE_I8, WHITECAP_TYPE_U16, WHITECAP_TYPE_I32, WHITECAP_TYPE_U64};

/// One kind of distribution in each type that has code of its own, with parameters that take each of its branches.
std::vector<whitecap_distribution> variants(whitecap_distribution_kind kind) {
  std::vector<whitecap_distribution> list;
  for (std::size_t i = 0; i < 4; ++i) {
    const whitecap_type real = reals.at(i);
    const whitecap_type integer = integers.at(i);
    const std::vector<whitecap_distribution> all{
        whitecap_bits(integer),
        whitecap_integers(integer, i % 2 == 0 ? -100 : 5, std::array{99LL, 60000LL, 1LL << 30, -(1LL << 62)}.at(i)),
        unit(real),
        whitecap_uniform(real, -0.3, 700, WHITECAP_OPEN_CLOSED),
        whitecap_uniform(real, 100, 103, WHITECAP_OPEN),
        whitecap_normal(real, 0.1, 3),
        whitecap_complex_normal(real, 1),
        whitecap_log_normal(real, -1, 30),
        whitecap_exponential(real, 0.3),
        whitecap_bernoulli(integer, 0.3),
        whitecap_bernoulli(real, 0.9),
        whitecap_gamma(real, 0.01, 3),
        whitecap_gamma(real, 2.5, 1),
        whitecap_gamma(real, 1e7, 1e-5),
        whitecap_poisson(integers.at(2 + i % 2), i < 2 ? 3.5 : 40.25),
        whitecap_poisson(integers.at(2 + i % 2), i < 2 ? 0 : 100.5),
        whitecap_poisson(integers.at(2 + i % 2), i < 2 ? 2000 : 1e9)};
    std::ranges::copy_if(all, std::back_inserter(list), [&](const auto& each) { return each.kind == kind; });
  }
  return list;
}

/// Each step is a bijection of the hash, so a change in any one value changes the result.
class Hash {
 public:
  void add(const std::vector<std::uint64_t>& values) {
    for (const std::uint64_t bits : values) hash_ = (hash_ ^ hash_ >> 32 ^ bits) * 0x100000001b3;
  }

  [[nodiscard]] std::uint64_t value() const { return hash_; }

 private:
  std::uint64_t hash_ = 0xcbf29ce484222325;
};

std::uint64_t hash_of(const Generator& generator, const std::vector<whitecap_distribution>& distributions,
                      std::int64_t count) {
  Hash hash;
  for (const whitecap_distribution& distribution : distributions)
    hash.add(draw<std::uint64_t>(generator, distribution, count));
  return hash.value();
}

// Rows are whitecap_distribution_kind's and columns engines.
constexpr std::uint64_t native_hashes[10][3] = {
    {0xaedad53a765d16cf, 0xa14d6073fcf9c98, 0x1f3da0f4aedb2171},
    {0xf6c6591ec025ff93, 0x1dfa5af7ba38dc56, 0x97026619f9a7ef7d},
    {0x255d1bf26878aa63, 0xc92496c276867ab8, 0x335df4fcb8f30869},
    {0x185172f4bd932868, 0x408c5c2889effdb, 0x142926f0b004f828},
    {0x94b5d20fa8c17d50, 0x7e3ebe447527681b, 0xd0638cd34001971a},
    {0xa7c92e5ef2af3f36, 0x8b0cf4acc632c519, 0x602d2cdee76356f0},
    {0x36a2896688daefa3, 0x7f18534fc513a59b, 0xea4ec96d14ec1cbd},
    {0xca9a26172c8ef558, 0xf74021896bc3a4bb, 0x6bb23e001c6373c8},
    {0x53c19e41cb0ab57c, 0xfa30018e92e55de6, 0x2c0bfeb774771427},
    {0x9763e48093561c1f, 0x90dcfc261758130f, 0xac7242927048dae},
};

// Rows are the vendors' orderings.
constexpr std::uint64_t vendor_hashes[3][3] = {
    {0x414d3d5a4e2a085, 0xe2c547f0ef579f4b, 0x8b2b9edcbce2d18d},
    {0x414d3d5a4e2a085, 0xe2c547f0ef579f4b, 0x95c2fb2a90a300b8},
    {0x1dbf254e4a749748, 0x60468a2cce5d9162, 0x7b5fcf6cd6da8988},
};

class NativeFormat : public testing::TestWithParam<std::tuple<int, whitecap_engine>> {};
INSTANTIATE_TEST_SUITE_P(, NativeFormat, testing::Combine(testing::Range(0, 10), testing::ValuesIn(engines)));

TEST_P(NativeFormat, NeverChanges) {
  const auto [kind, engine] = GetParam();
  const Generator generator(device(),
                            {engine, WHITECAP_ORDERING_NATIVE, 0x243f6a8885a308d3, 1ULL << 40, (1ULL << 50) + 1});
  // Enough values for each f32 tail to be met several times.
  const std::uint64_t hash = hash_of(generator, variants(static_cast<whitecap_distribution_kind>(kind)), 1 << 18);
  EXPECT_EQ(hash, native_hashes[kind][engine]) << "0x" << std::hex << hash;
}

// The kinds from WHITECAP_INTEGERS_BELOW on. They take the engines in turn.
constexpr std::array<std::uint64_t, kinds - WHITECAP_INTEGERS_BELOW> later_hashes{
    0xafa32469cd1da887, 0x7666cf570b822718, 0xa4088d571d48a46d, 0x7be692503c5c5b4c, 0xf34cf2e854d6e91b,
    0xc038f5f9a4efce10, 0x546d17a6c6695fde, 0xb06feb924b70b1aa, 0xdf5c62d5af0a8f26, 0x8013db8470e4936b,
    0x37fb0fca70df0714, 0x9cfd6f152079f5c4, 0xc87e116251eef2ea, 0x281374717ddd5fe6, 0xc177e8f28bcdfc2d,
    0xd21a0544d0826562, 0x5808221c560eb6d7};

class LaterFormat : public EachKind {};
INSTANTIATE_TEST_SUITE_P(, LaterFormat, testing::Range<int>(WHITECAP_INTEGERS_BELOW, kinds), EachKind::name);

TEST_P(LaterFormat, NeverChanges) {
  std::vector<whitecap_distribution> list;
  for (const whitecap_type type : types_for(kind())) {
    for (const Example& example : examples(kind())) list.push_back(with(kind(), type, example));
  }
  const std::uint64_t hash =
      hash_of(Generator(device(), 0x243f6a8885a308d3, engines.at(GetParam() % 3), 1), list, 1 << 15);
  EXPECT_EQ(hash, later_hashes.at(GetParam() - WHITECAP_INTEGERS_BELOW)) << "0x" << std::hex << hash;
}

class DrawsFormat : public testing::Test {
 protected:
  static constexpr std::int64_t count = 60000;

  void add() { hash_.add(output_.download()); }
  void expect(std::uint64_t expected) const { EXPECT_EQ(hash_.value(), expected) << "0x" << std::hex << hash_.value(); }
  [[nodiscard]] std::int64_t* indices() const { return reinterpret_cast<std::int64_t*>(output_.data()); }

  Generator generator_{device(), 0x243f6a8885a308d3};
  Buffer<std::uint64_t> output_{device(), count};
  Hash hash_;
};

TEST_F(DrawsFormat, OfIndicesNeverChanges) {
  const Buffer<float> weights(device(), draw<float>(generator_, whitecap_exponential(WHITECAP_TYPE_F32, 1), 70001));
  for (const unsigned flags : {0U, unsigned{WHITECAP_WITHOUT_REPLACEMENT}}) {
    for (const float* given : std::array<const float*, 2>{nullptr, weights.data()}) {
      generator_.choice({70001, given, WHITECAP_TYPE_F32}, flags, indices(), count);
      add();
    }
  }
  generator_.permutations(count / 3, indices(), 3);
  add();
  expect(0xf1f2ec0abba046af);
}

TEST_F(DrawsFormat, OfVectorsNeverChanges) {
  const std::vector<double> numbers{0.001, 0.3, 0.6, 500};
  const Buffer<double> covariance(device(), std::vector<double>{2, 1.2, -0.1, 1.2, 1, 0, -0.1, 0, 5});
  const Buffer<double> on_device(device(), numbers);
  const whitecap_parameter_rows rows{on_device.data(), WHITECAP_TYPE_F64, 0};
  for (const auto& [type, elements] : {std::pair(WHITECAP_TYPE_F32, 2 * count), {WHITECAP_TYPE_F64, count}}) {
    generator_.dirichlet(4, rows, type, output_.data(), elements / 4);
    add();
    generator_.multivariate_normal({3, on_device.data(), WHITECAP_TYPE_F64, covariance.data(), WHITECAP_TYPE_F64, 1e-8},
                                   type, output_.data(), elements / 3);
    add();
  }
  generator_.multinomial(3, {on_device.data() + 3, WHITECAP_TYPE_F64, 0}, rows, indices(), count / 3);
  add();
  expect(0x3ba7f59f8de83113);
}

TEST_F(DrawsFormat, OfLongVectorsNeverChanges) {
  constexpr std::int64_t length = 600;
  const auto small = whitecap_uniform(WHITECAP_TYPE_F32, 0, 0.003, WHITECAP_CLOSED_OPEN);
  const Buffer<float> numbers(device(), draw<float>(generator_, small, count));
  const Buffer<int> trials(device(), std::vector{20000});
  const whitecap_parameter_rows rows{numbers.data(), WHITECAP_TYPE_F32, length};
  generator_.dirichlet(length, rows, WHITECAP_TYPE_F64, output_.data(), count / length);
  add();
  generator_.multinomial(length, {trials.data(), WHITECAP_TYPE_I32, 0}, rows, indices() + count / 2,
                         count / 2 / length);
  add();
  expect(0xc6fe6b8ddbafe777);
}

TEST_F(DrawsFormat, OfSobolsPointsNeverChanges) {
  for (const int bits : {32, 64}) {
    for (const auto& distribution :
         {whitecap_bits(WHITECAP_TYPE_U64), unit(WHITECAP_TYPE_F32), whitecap_normal(WHITECAP_TYPE_F32, 0, 1),
          whitecap_normal(WHITECAP_TYPE_F64, 0, 1)}) {
      const auto points = static_cast<std::int64_t>(output_.bytes() / whitecap_element_bytes(&distribution) / 20000);
      Sobol(device(), 0x243f6a8885a308d3, bits)
          .fill(distribution, output_.data(), points, 20000, 0xabcdef0123456789 >> (64 - bits));
      add();
    }
  }
  expect(0x775adedd3a36744d);
}

class VendorFormat : public testing::TestWithParam<std::tuple<int, whitecap_engine>> {};
INSTANTIATE_TEST_SUITE_P(, VendorFormat, testing::Combine(testing::Range(1, 4), testing::ValuesIn(engines)));

TEST_P(VendorFormat, NeverChanges) {
  const auto [ordering, engine] = GetParam();
  const Generator generator(device(), {engine, static_cast<whitecap_ordering>(ordering), 0x243f6a8885a308d3, 0, 12345});
  const std::uint64_t hash =
      hash_of(generator,
              {words(), unit(WHITECAP_TYPE_F32), whitecap_uniform(WHITECAP_TYPE_F64, -1, 3, WHITECAP_OPEN_CLOSED),
               whitecap_normal(WHITECAP_TYPE_F32, 0.1, 3), whitecap_poisson(WHITECAP_TYPE_U32, 30),
               whitecap_log_normal(WHITECAP_TYPE_F64, 0, 1)},
              100002);
  EXPECT_EQ(hash, vendor_hashes[ordering - 1][engine]) << "0x" << std::hex << hash;
}

}  // namespace
}  // namespace whitecap::test
