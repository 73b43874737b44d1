// Version 1 of the stream format, as hashes. Every device must give these, now and in every later release.
#include "tests/rng/support.hpp"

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
std::uint64_t hash_of(const Generator& generator, const std::vector<whitecap_distribution>& distributions,
                      std::int64_t count) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const whitecap_distribution& distribution : distributions) {
    for (const std::uint64_t bits : draw<std::uint64_t>(generator, distribution, count)) {
      hash = (hash ^ hash >> 32 ^ bits) * 0x100000001b3;
    }
  }
  return hash;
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
