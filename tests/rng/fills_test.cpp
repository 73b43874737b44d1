// Fills through the public API: pinned values, cuts, alignment, views, blocks and sizes past 32 bits.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <thread>

#include "tests/rng/support.hpp"

namespace whitecap::test {
namespace {

using Shape = std::vector<std::int64_t>;

constexpr unsigned char poison = 0xa5;

class Fills : public testing::TestWithParam<whitecap_engine> {
 protected:
  static Generator generator(std::uint64_t offset = 0, const Context& context = device()) {
    return {context, {GetParam(), WHITECAP_ORDERING_NATIVE, 0x0123456789abcdef, 77, offset}};
  }

  /// With parameters for which a GPU's shortcut leaves from a few values in doubt to more than a block can put off.
  static void expect_values_in_doubt(std::int64_t count) {
    for (const auto& distribution :
         {whitecap_gamma(WHITECAP_TYPE_F32, 1, 2), whitecap_gamma(WHITECAP_TYPE_F32, 0.3, 1),
          whitecap_gamma(WHITECAP_TYPE_F64, 40, 1), whitecap_poisson(WHITECAP_TYPE_U32, 0),
          whitecap_poisson(WHITECAP_TYPE_U32, 3.5), whitecap_poisson(WHITECAP_TYPE_U32, 255.9),
          whitecap_poisson(WHITECAP_TYPE_U32, 256), whitecap_poisson(WHITECAP_TYPE_U32, 1e9),
          whitecap_poisson(WHITECAP_TYPE_I64, 1e7)}) {
      for (const std::uint64_t offset : {0, 3}) {
        ASSERT_TRUE(same(draw(generator(offset), distribution, count),
                         draw(generator(offset, cpu()), distribution, count, cpu())))
            << distribution.kind << " " << distribution.a << " from " << offset;
      }
    }
  }
};
INSTANTIATE_TEST_SUITE_P(, Fills, testing::ValuesIn(engines), engine_name);

TEST_P(Fills, AnyCutsAtAnyAlignmentGiveTheSameValuesAndWriteNothingElse) {
  for (const auto& distribution : {whitecap_normal(WHITECAP_TYPE_F32, 0, 1), whitecap_normal(WHITECAP_TYPE_F64, 0, 1),
                                   whitecap_bits(WHITECAP_TYPE_U8)}) {
    const std::size_t size = whitecap_element_bytes(&distribution);
    const Generator whole = generator(0, cpu());
    const Generator cut = generator();
    int misalignment = 0;
    for (const std::int64_t count : {1, 55, 2, 3, 4, 5, 1024, 8191, 7, 70001}) {
      const std::size_t before = (4 + misalignment++ % 4) * size;
      Bytes expected(before, poison);
      const Bytes values = draw(whole, distribution, count, cpu());
      expected.insert(expected.end(), values.begin(), values.end());
      expected.resize(expected.size() + 64, poison);
      const Buffer<unsigned char> buffer(device(), Bytes(expected.size(), poison));
      cut.fill(distribution, buffer.data() + before, count);
      ASSERT_TRUE(same(buffer.download(), expected)) << count << " values of " << size << " bytes";
    }
    const Generator at_once = generator();
    draw(at_once, distribution, 79293);
    EXPECT_EQ(draw(at_once, distribution, 9), draw(cut, distribution, 9));
  }
}

TEST_P(Fills, ValuesInDoubtAreTheCpus) { expect_values_in_doubt(500'003); }

TEST_P(Fills, ValuesInDoubtAreTheCpusWhenALargeGpuIsFull) {
  if (device().device() == "cpu") GTEST_SKIP() << "only a GPU puts values off";
  expect_values_in_doubt(20'000'003);
}

TEST_P(Fills, AnOffsetContinuesTheStreamFromThatWord) {
  for (const std::uint64_t base : {0ULL, (1ULL << 32) - 100, (1ULL << 34) - 100, ~0ULL - 300}) {
    const auto stream = draw<std::uint32_t>(generator(base), words(), 300);
    for (const int skipped : {1, 2, 3, 4, 101, 257}) {
      EXPECT_EQ(draw<std::uint32_t>(generator(base + skipped), words(), 300 - skipped),
                std::vector(stream.begin() + skipped, stream.end()));
    }
  }
}

TEST_P(Fills, AChangeOfTypeUsesNoWordTwiceAndSkipsNone) {
  const auto stream = draw<std::uint32_t>(generator(), words(), 16);
  const Generator mixed = generator();
  EXPECT_EQ(draw(mixed, whitecap_bits(WHITECAP_TYPE_U8), 1)[0], stream[0] >> 24);
  EXPECT_EQ(draw<double>(mixed, unit(WHITECAP_TYPE_F64), 2)[1], (stream[4] * 0x1p21 + (stream[3] >> 11)) * 0x1p-53);
  EXPECT_EQ(draw<std::uint32_t>(mixed, words(), 1)[0], stream[5]);
  draw(mixed, whitecap_complex_normal(WHITECAP_TYPE_F64, 1), 1);
  EXPECT_EQ(draw<float>(mixed, unit(WHITECAP_TYPE_F32), 1)[0], (stream[10] >> 8) * 0x1p-24F);
  EXPECT_EQ(mixed.state().offset, 11U);
}

TEST_P(Fills, ComplexNormalsAreConsecutiveRealOnesAtHalfTheVariance) {
  EXPECT_EQ(draw(generator(), whitecap_complex_normal(WHITECAP_TYPE_F32, 2), 51),
            draw(generator(), whitecap_normal(WHITECAP_TYPE_F32, 0, std::sqrt(2.0)), 102));
}

/// A random block of a random array, in a view with gaps, reversed axes and any order of strides.
struct RandomBlock {
  explicit RandomBlock(std::mt19937& random) {
    const auto below = [&](std::int64_t n) { return static_cast<std::int64_t>(random() % n); };
    const auto rank = static_cast<int>(below(5));
    for (int axis = 0; axis < rank; ++axis) {
      whole.push_back(1 + below(rank == 1 ? 9000 : rank == 2 ? 90 : 9));
      shape.push_back(below(2) == 0 ? whole.back() : 1 + below(whole.back()));
      start.push_back(below(whole.back() - shape.back() + 1));
    }
    std::vector<int> order(rank);
    std::iota(order.rbegin(), order.rend(), 0);
    if (below(2) == 0) std::ranges::shuffle(order, random);
    strides.resize(rank);
    for (const int axis : order) {
      span += below(3) == 0 ? 1 : 0;
      strides[axis] = below(4) == 0 ? -span : span;
      if (strides[axis] < 0) origin += (shape[axis] - 1) * span;
      span *= shape[axis];
    }
  }

  static std::int64_t size(const Shape& lengths) {
    return std::accumulate(lengths.begin(), lengths.end(), std::int64_t{1}, std::multiplies{});
  }

  /// The view's memory, given the whole array's.
  [[nodiscard]] Bytes taken_from(const Bytes& array, std::size_t bytes) const {
    Bytes memory(span * bytes, poison);
    for (std::int64_t element = 0; element < size(shape); ++element) {
      std::int64_t place = 0;
      std::int64_t address = origin;
      std::int64_t inner = size(shape);
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        inner /= shape[axis];
        place = place * whole[axis] + start[axis] + element / inner % shape[axis];
        address += element / inner % shape[axis] * strides[axis];
      }
      std::memcpy(&memory[address * bytes], &array[place * bytes], bytes);
    }
    return memory;
  }

  Shape whole, shape, start, strides;
  std::int64_t span = 1;
  std::int64_t origin = 0;
};

TEST_P(Fills, ABlockInAnyViewGetsTheWholeArraysValues) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 150; ++trial) {
    const auto distribution =
        trial % 2 == 0 ? whitecap_normal(WHITECAP_TYPE_F32, 0, 1) : whitecap_complex_normal(WHITECAP_TYPE_F64, 1);
    const std::size_t bytes = whitecap_element_bytes(&distribution);
    const RandomBlock block(random);
    const Generator whole = generator(trial, cpu());
    const Bytes array = draw(whole, distribution, RandomBlock::size(block.whole), cpu());
    const Buffer<unsigned char> buffer(device(), Bytes(block.span * bytes, poison));
    const Generator part = generator(trial);
    part.fill_block(distribution, buffer.data() + block.origin * bytes,
                    {static_cast<int>(block.shape.size()), block.shape.data(), block.strides.data(), block.whole.data(),
                     block.start.data()});
    ASSERT_TRUE(same(buffer.download(), block.taken_from(array, bytes))) << "trial " << trial;
    ASSERT_EQ(part.state().offset, whole.state().offset);
  }
}

TEST_P(Fills, ABlockOfAHugeArrayIsReachedByJumps) {
  const Shape whole{1 << 20, 1 << 20, 1 << 10};
  const Shape shape{2, 1, 5};
  const Shape start{1000000, 7, 3};
  const Buffer<float> buffer(device(), 10);
  const auto normal = whitecap_normal(WHITECAP_TYPE_F32, 0, 1);
  generator().fill_block(normal, buffer.data(), {3, shape.data(), nullptr, whole.data(), start.data()});
  const auto values = buffer.download();
  EXPECT_EQ(std::vector(values.begin() + 5, values.end()),
            draw<float>(generator((1000001ULL << 30) + (7 << 10) + 3), normal, 5));
}

TEST_P(Fills, AnEmptyBlockStillPassesTheWholeArray) {
  const Shape whole{5, 7};
  const Shape shape{0, 7};
  const Shape start{5, 0};
  const Generator part = generator();
  part.fill_block(unit(WHITECAP_TYPE_F64), nullptr, {2, shape.data(), nullptr, whole.data(), start.data()});
  part.fill(words(), nullptr, 0);
  EXPECT_EQ(part.state().offset, 70U);
}

TEST_P(Fills, EachElementFollowsItsOwnLambda) {
  const std::vector<double> choices{0, 0.5, 9.75, 10, 2000, 1e9};
  constexpr std::int64_t count = 3000;
  std::vector<double> lambdas;
  std::vector<std::int64_t> expected(count);
  for (std::size_t i = 0; i < count; ++i) lambdas.push_back(choices[i % choices.size()]);
  for (std::size_t first = 0; first < choices.size(); ++first) {
    const auto all =
        draw<std::int64_t>(generator(0, cpu()), whitecap_poisson(WHITECAP_TYPE_I64, choices[first]), count, cpu());
    for (std::size_t i = first; i < count; i += choices.size()) expected[i] = all[i];
  }
  const Buffer<double> wide(device(), lambdas);
  const Buffer<float> narrow(device(), std::vector<float>(lambdas.begin(), lambdas.end()));
  for (const auto& each : {whitecap_poisson_each(WHITECAP_TYPE_I64, wide.data(), WHITECAP_TYPE_F64),
                           whitecap_poisson_each(WHITECAP_TYPE_I64, narrow.data(), WHITECAP_TYPE_F32)}) {
    EXPECT_TRUE(same(draw<std::int64_t>(generator(), each, count), expected));
  }

  const Shape shape{60, 50};
  const Shape transposed{1, 60};
  const Buffer<std::int64_t> buffer(device(), count);
  generator().fill_block(whitecap_poisson_each(WHITECAP_TYPE_I64, wide.data(), WHITECAP_TYPE_F64), buffer.data(),
                         {2, shape.data(), transposed.data()});
  const auto values = buffer.download();
  for (std::size_t i = 0; i < count; ++i) ASSERT_EQ(values[i / 50 + i % 50 * 60], expected[i]);
}

TEST_P(Fills, ThreadsThatShareAGeneratorEachGetTheirOwnWords) {
  const Generator shared = generator();
  std::vector<std::vector<std::uint64_t>> parts(8);
  {
    std::vector<std::jthread> threads;
    for (auto& part : parts) {
      threads.emplace_back([&] { part = draw<std::uint64_t>(shared, words(), 1002); });
    }
  }
  std::vector<std::vector<std::uint64_t>> expected(8);
  const Generator alone = generator();
  for (auto& part : expected) part = draw<std::uint64_t>(alone, words(), 1002);
  EXPECT_TRUE(std::ranges::is_permutation(parts, expected));
}

// An f64 beta value's kernel takes padding before its law, which a copy of the law alone would miss.
TEST(Laws, ReachAKernelWithTheirParameters) {
  for (const auto& distribution :
       {whitecap_beta(WHITECAP_TYPE_F64, 2, 3), whitecap_negative_binomial(WHITECAP_TYPE_I32, 5, 0.3)}) {
    EXPECT_TRUE(
        same(draw(Generator(device(), 1), distribution, 1001), draw(Generator(cpu(), 1), distribution, 1001, cpu())));
  }
}

/// Poisons stretches of a large array, fills it, and compares them with fills that start there.
void expect_all_written(whitecap_engine engine, const whitecap_distribution& distribution, std::int64_t count) {
  const auto bytes = static_cast<std::int64_t>(whitecap_element_bytes(&distribution));
  constexpr std::int64_t stretch = 5000;
  std::optional<Buffer<unsigned char>> buffer;
  try {
    buffer.emplace(device(), count * bytes);
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  Shape starts{count - stretch};
  for (std::int64_t start = 0; start < count - stretch; start += (1 << 27) - (start == 0 ? stretch / 2 : 0)) {
    starts.push_back(start);
  }
  Bytes seen(stretch * bytes, poison);
  for (const std::int64_t start : starts) device().copy(buffer->data() + start * bytes, seen.data(), seen.size());
  Generator(device(), 9, engine).fill(distribution, buffer->data(), count);
  for (const std::int64_t start : starts) {
    device().copy(seen.data(), buffer->data() + start * bytes, seen.size());
    const Generator there(cpu(), {.engine = engine, .seed = 9, .offset = static_cast<std::uint64_t>(start)});
    ASSERT_TRUE(same(seen, draw(there, distribution, stretch, cpu()))) << "from " << start;
  }
}

TEST(LargeFills, TwoGibibytesLessTwoAreAllWritten) {
  expect_all_written(WHITECAP_XORWOW, whitecap_bits(WHITECAP_TYPE_U8), (1LL << 31) - 2);
}

TEST(LargeFills, MoreThanTwoToThe32ValuesAreAllWrittenOnAGpu) {
  if (device().device() == "cpu") GTEST_SKIP() << "10 GB is too much to ask of a CPU test";
  expect_all_written(WHITECAP_PHILOX, unit(WHITECAP_TYPE_F32), 50000LL * 50000);
  for (const whitecap_engine engine : engines)
    expect_all_written(engine, whitecap_bits(WHITECAP_TYPE_U8), (1LL << 32) + 12345);
}

}  // namespace
}  // namespace whitecap::test
