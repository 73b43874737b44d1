// Sobol fills against the device header, which sums each point's direction numbers anew. Python's tests have SciPy's
// points, the net property and the rates of convergence.
#include <random>

#include "tests/rng/support.hpp"
#include "whitecap/device/random.hpp"

namespace whitecap::test {
namespace {

using rng::u32;
using rng::u64;

template <typename Word, typename AnyDistribution>
void expect_headers_values(const AnyDistribution& ours, const whitecap_distribution& theirs) {
  using Value = typename AnyDistribution::Value;
  constexpr u64 last = Word{0} - 1;
  for (const int scrambled : {0, 1}) {
    for (const whitecap_sobol_block& block : {whitecap_sobol_block{0, 9001, 0, 1, 1, 0},
                                              {5, 300, 70, 37, 37, 1},
                                              {last / 2 - 1000, 9000, 21199, 2, 1, 9003},
                                              {last - 99, 100, 3, 5, -7, 1},
                                              {0, 1301, 2, 7, 1, 1301},
                                              {last - 2998, 2999, 0, 3, 3, 1},
                                              {u64{1} << (4 * sizeof(Word)), 1, 0, 1500, 0, 1}}) {
      const std::int64_t span = (block.points - 1) * block.point_stride;
      const std::int64_t origin = std::max<std::int64_t>(-span, 0) + block.first_point % 7;
      std::vector<Value> expected(std::abs(span) + (block.dimensions - 1) * block.dimension_stride + 16, 77);
      const Buffer<Value> output(device(), expected);
      for (int j = 0; j < block.dimensions; ++j) {
        const std::vector<std::uint64_t> directions = Sobol::directions(block.first_dimension + j);
        using Header = rng::Sobol<Word, std::uint64_t>;
        const Header sobol =
            scrambled != 0 ? Header(directions.data(), 42, block.first_dimension + j) : Header(directions.data());
        for (std::int64_t i = 0; i < block.points; ++i) {
          expected[origin + i * block.point_stride + j * block.dimension_stride] = sobol(block.first_point + i, ours);
        }
      }
      Sobol(device(), {8 * sizeof(Word), scrambled, 42}).fill_block(theirs, output.data() + origin, block);
      ASSERT_TRUE(same(output.download(), expected)) << "from point " << block.first_point;
    }
  }
}

TEST(SobolFills, OfAnyBlockInAnyOrderHaveTheHeadersValues) {
  expect_headers_values<u32>(rng::Normal<float>(1, 2), whitecap_normal(WHITECAP_TYPE_F32, 1, 2));
  expect_headers_values<u64>(rng::Bits<u64>(), whitecap_bits(WHITECAP_TYPE_U64));
}

TEST(SobolValues, OfEveryOtherDistributionAreTheHeaders) {
  expect_headers_values<u32>(rng::Uniform<double>(), unit(WHITECAP_TYPE_F64));
  expect_headers_values<u64>(rng::Uniform<float>(100, 103),
                             whitecap_uniform(WHITECAP_TYPE_F32, 100, 103, WHITECAP_CLOSED_OPEN));
  expect_headers_values<u64>(rng::LogNormal<double>(), whitecap_log_normal(WHITECAP_TYPE_F64, 0, 1));
}

TEST(SobolValues, Of64BitsBeginWithThoseOf32) {
  const Buffer<u32> narrow(device(), 3000);
  const Buffer<u32> wide(device(), 3000);
  Sobol(device(), 1, 32).fill(words(), narrow.data(), 1000, 3, 1 << 30);
  Sobol(device(), 1, 64).fill(words(), wide.data(), 1000, 3, 1 << 30);
  EXPECT_TRUE(same(narrow.download(), wide.download()));
}

TEST(SobolValues, InAVendorsOrderingExcludeZero) {
  const auto first = [](whitecap_ordering ordering, int bits) {
    const Buffer<double> output(device(), 2);
    Sobol(device(), {bits, 0, 0, ordering}).fill(unit(WHITECAP_TYPE_F64), output.data(), 2, 1);
    return output.download();
  };
  EXPECT_THAT(first(WHITECAP_ORDERING_CURAND, 32), testing::ElementsAre(0x1p-32, 0.5 + 0x1p-32));
  EXPECT_THAT(first(WHITECAP_ORDERING_CURAND, 64), testing::ElementsAre(0x1p-54, 0.5));
  EXPECT_THAT(first(WHITECAP_ORDERING_ROCRAND, 64), testing::ElementsAre(0x1p-53, 0.5 + 0x1p-53));
}

TEST(SobolValues, FollowTheCallersTable) {
  constexpr int dimensions = 33;
  std::vector<std::uint64_t> directions(64 * dimensions);
  std::vector<std::uint64_t> shifts(dimensions);
  std::ranges::generate(directions, std::mt19937_64(1));
  std::ranges::generate(shifts, std::mt19937_64(2));
  std::vector<std::byte> bytes(whitecap_sobol_table_bytes(dimensions));
  check(whitecap_sobol_make_table(dimensions, directions.data(), shifts.data(), bytes.data()));
  const Buffer<std::byte> table(device(), bytes);
  const Buffer<u64> output(device(), 100 * dimensions);
  Sobol(device(), {.bits = 64, .table = table.data()})
      .fill(whitecap_bits(WHITECAP_TYPE_U64), output.data(), 100, dimensions, 5);
  std::vector<u64> expected;
  for (u64 point = 5; point < 105; ++point) {
    for (int j = 0; j < dimensions; ++j)
      expected.push_back(shifts[j] ^ rng::Sobol<u64, std::uint64_t>(&directions[64 * j]).coordinate(point));
  }
  EXPECT_TRUE(same(output.download(), expected));
}

TEST(SobolRefusals, AreNamed) {
  const Buffer<u32> output(device(), 8);
  const auto fill = [&](int bits, const whitecap_distribution& distribution, const whitecap_sobol_block& block) {
    return [=, &output] { Sobol(device(), 1, bits).fill_block(distribution, output.data(), block); };
  };
  EXPECT_THAT(fill(30, words(), {0, 1, 0, 1}), refused("bits is 30"));
  EXPECT_THAT(fill(32, words(), {0, 1, 21200, 2}), refused("not 21202", WHITECAP_LIMIT_EXCEEDED));
  EXPECT_THAT(fill(32, words(), {0, 1, -1, 2}), refused("-1, is negative"));
  EXPECT_THAT(fill(32, words(), {0xffffffff, 2, 0, 1}), refused("use 64 bits", WHITECAP_LIMIT_EXCEEDED));
  EXPECT_THAT(fill(64, words(), {~0ULL, 2, 0, 1}), refused("2^64", WHITECAP_LIMIT_EXCEEDED));
  EXPECT_THAT(fill(32, words(), {0, 2, 0, 2, 1, 1}), refused("overlap"));
  EXPECT_THAT(fill(32, whitecap_gamma(WHITECAP_TYPE_F32, 1, 1), {0, 1, 0, 1}), refused("not gamma"));
  EXPECT_THAT(fill(32, unit(WHITECAP_TYPE_F16), {0, 1, 0, 1}), refused("not f16"));
}

}  // namespace
}  // namespace whitecap::test
