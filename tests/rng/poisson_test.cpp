// Poisson counts: where each ends, and that no shortcut differs from the definition.
#include <cmath>
#include <numeric>

#include "rng/poisson_table.hpp"
#include "tests/rng/support.hpp"

namespace whitecap::rng {
namespace {

constexpr Site anywhere{1, 2, 3, Philox::id};

struct End {
  u32 count;
  long double sum;
};

/// Up to about 300 counts across the law with their distribution function, from the ratios of neighbouring masses.
std::vector<End> ends_of(double lambda) {
  const double width = 10 * std::sqrt(lambda) + 20;
  const auto first = static_cast<u32>(std::max(0.0, lambda - width));
  std::vector<long double> masses{1};
  for (u32 k = first + 1; k < lambda + width; ++k) masses.push_back(masses.back() * lambda / k);
  // Each tail is summed from its own end, so that its smallest masses are not lost.
  std::vector<long double> lower(masses.size());
  std::vector<long double> upper(masses.size());
  std::inclusive_scan(masses.begin(), masses.end(), lower.begin());
  std::exclusive_scan(masses.rbegin(), masses.rend(), upper.rbegin(), 0.0L);
  std::vector<End> ends;
  for (u32 i = 0; i < masses.size(); i += 1 + masses.size() / 300)
    ends.push_back({first + i, lower[i] / (lower[i] + upper[i])});
  return ends;
}

u32 defined(double lambda, u32 word) { return poisson_quantile(lambda, SideDraws(anywhere).extend(word)); }

PoissonEnds tabulated_ends(double lambda) {
  std::vector<double> ratios;
  for (u32 i = 1; i <= PoissonEnds::needed(lambda); ++i) ratios.push_back(lambda / i);
  EXPECT_LE(ratios.size(), PoissonEnds::capacity);
  PoissonEnds ends{};
  ends.find(lambda, ratios.data());
  return ends;
}

TEST(Poisson, EachCountEndsWhereTheDistributionFunctionSays) {
  for (const double lambda : {1e-9, 0.3, 1.0, 9.9, 16.0, 100.5, 255.99, 256.0, 300.7, 2000.0, 1e6 + 0.25, 1e9}) {
    for (const auto& [count, sum] : ends_of(lambda)) {
      const long double tail = std::min(sum, 1 - sum);
      if (tail < 1e-11) continue;
      const long double doubt = lambda < least_series_mean ? 1e-14 : std::min(1e-15L, 1e-6L * tail);
      EXPECT_EQ(poisson_quantile(lambda, static_cast<u64>((sum - doubt) * 0x1p64L)), count) << lambda;
      EXPECT_EQ(poisson_quantile(lambda, static_cast<u64>((sum + doubt) * 0x1p64L)), count + 1) << lambda;
    }
  }
}

TEST(Poisson, TheExtremeBitsGiveSensibleCounts) {
  EXPECT_EQ(poisson_quantile(0, ~u64{0}), 0U);
  EXPECT_EQ(poisson_quantile(1e-300, ~u64{0}), 0U);
  EXPECT_EQ(poisson_quantile(30, 0), 0U);
  for (const double lambda : {30.0, 255.0, 256.0, 1e9}) {
    EXPECT_NEAR((poisson_quantile(lambda, ~u64{0}) - lambda) / std::sqrt(lambda), 10, 1.5) << lambda;
  }
  EXPECT_NEAR((poisson_quantile(1e9, 0) - 1e9) / std::sqrt(1e9), -9.155, 0.01);
}

TEST(Poisson, WordsNearTheEndOfACountGetTheDefinedOne) {
  for (double lambda = 1e9; lambda > 0.01; lambda /= lambda > 1000 ? 3.1 : 1.21) {
    const Poisson<u32> poisson(lambda);
    for (const End& end : ends_of(lambda)) {
      for (i64 distance = 0; distance < (1 << 22) && end.sum > 1e-11 && end.sum < 1 - 1e-11; distance += distance + 1) {
        for (const i64 side : {-1, 1}) {
          const auto word = static_cast<u32>(static_cast<i64>(end.sum * 0x1p32L) + side * distance);
          ASSERT_EQ(poisson(word, anywhere), defined(lambda, word)) << lambda << " " << word;
        }
      }
    }
  }
}

TEST(Poisson, TheEstimateSettlesNearlyEveryCount) {
  for (const double lambda : {64.0, 1000.0, 1e5}) {
    int doubts = 0;
    u32 count = 0;
    for (u32 word = 1 << 15; word < 0xffff0000; word += 42943) {
      doubts += PoissonEstimate(lambda)(tabulated_quantile(word), count) ? 0 : 1;
    }
    EXPECT_LT(doubts, 150) << lambda;
  }
}

TEST(Poisson, TheTableAgreesAtTheEndsOfSegmentsAndOfCounts) {
  for (double lambda = std::nextafter(PoissonTable::most_mean, 0); lambda > 1e-6; lambda *= lambda > 30 ? 0.99 : 0.7) {
    const PoissonEnds ends = tabulated_ends(lambda);
    std::vector<u32> marks;
    for (const End& end : ends_of(lambda)) marks.push_back(static_cast<i64>(end.sum * 0x1p32L));
    for (u32 index = 0; index < PoissonTable::entries / 2; ++index) {
      const auto distance = static_cast<u32>(bits_as<float>((first_segment<float> + index) << PoissonTable::shift));
      marks.insert(marks.end(), {distance, 0 - distance});
    }
    for (const u32 mark : marks) {
      for (const u32 word : {mark - 65, mark - 1, mark, mark + 1, mark + 65}) {
        u32 count = 0;
        ASSERT_TRUE(!ends.count_of(word, count) || count == defined(lambda, word)) << lambda << " " << word;
        if (distance_to_end(word) < tail_distance<float>) continue;
        ASSERT_LT(PoissonTable::index_of(word), PoissonTable::entries);
        if (PoissonTable::count_of(word, PoissonTable::entry(ends, PoissonTable::index_of(word)), count)) {
          ASSERT_EQ(count, defined(lambda, word)) << lambda << " " << word;
        } else {
          ASSERT_NE(poisson_quantile(lambda, joined(0, word)), poisson_quantile(lambda, joined(~0U, word))) << lambda;
        }
      }
    }
  }
}

}  // namespace
}  // namespace whitecap::rng
