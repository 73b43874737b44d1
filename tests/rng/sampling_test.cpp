// Permutations, choices and vectors against plain serial versions of their definitions.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "tests/rng/support.hpp"

namespace whitecap::test {
namespace {

using Indices = std::vector<std::int64_t>;
using Reals = std::vector<double>;

/// Fisher and Yates's shuffle, with the library's integers as its targets.
Indices shuffled(const Generator& generator, std::int64_t size, std::int64_t count) {
  std::map<std::int64_t, std::int64_t> moved;
  const auto at = [&](std::int64_t i) -> std::int64_t& { return moved.try_emplace(i, i).first->second; };
  Indices result;
  for (std::int64_t j = 0; j < count; ++j) {
    std::swap(at(j), at(generator.value<std::int64_t>(whitecap_integers(WHITECAP_TYPE_I64, j, size - 1))));
    result.push_back(at(j));
  }
  return result;
}

Indices chosen(const Generator& generator, std::int64_t size, const Reals& weights, unsigned flags,
               std::int64_t count) {
  const Buffer<double> on_device(device(), weights);
  const Buffer<std::int64_t> output(device(), count);
  generator.choice({size, weights.empty() ? nullptr : on_device.data(), WHITECAP_TYPE_F64}, flags, output.data(),
                   count);
  return output.download();
}

Reals uneven_weights(std::int64_t size) {
  Reals weights(size);
  for (std::int64_t i = 0; i < size; ++i) weights[i] = static_cast<double>(i % 7 == 1 ? 0 : 1 + i * i % 11);
  return weights;
}

TEST(Permutations, AreFisherAndYatesShuffles) {
  for (const auto& [length, rows] : {std::pair(1, 3), {2, 50}, {7, 300}, {20011, 1}}) {
    const Generator serial(cpu(), 3, WHITECAP_XORWOW);
    Indices expected;
    for (int row = 0; row < rows; ++row)
      std::ranges::copy(shuffled(serial, length, length), std::back_inserter(expected));
    const Generator generator(device(), 3, WHITECAP_XORWOW);
    const Buffer<std::int64_t> output(device(), expected.size());
    generator.permutations(length, output.data(), rows);
    EXPECT_TRUE(same(output.download(), expected)) << length;
    EXPECT_EQ(generator.state().offset, serial.state().offset);
  }
}

TEST(Choices, WithoutReplacementAreTheStartOfAShuffleOfAnyPopulation) {
  // The largest makes a quarter of the targets take side draws.
  for (const std::int64_t size : {5001LL, 7000LL, 1LL << 40, 3LL << 61}) {
    for (const unsigned flags : {0U, unsigned{WHITECAP_STATE_ON_DEVICE}}) {
      const whitecap_generator_state state{.seed = 4, .stream = 5, .offset = 7};
      EXPECT_TRUE(same(chosen(Generator(device(), state, flags), size, {}, WHITECAP_WITHOUT_REPLACEMENT, 5000),
                       shuffled(Generator(cpu(), state), size, 5000)));
    }
  }
}

TEST(Choices, WithWeightsInvertTheirRunningSum) {
  for (const std::int64_t size : {1, 2, 32, 33, 1025, 40000}) {
    Reals sums = uneven_weights(size);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    Indices expected;
    for (const double u : draw<double>(Generator(cpu(), 6), unit(WHITECAP_TYPE_F64), 3000, cpu())) {
      expected.push_back(std::ranges::upper_bound(sums, u * sums.back()) - sums.begin());
    }
    EXPECT_TRUE(same(chosen(Generator(device(), 6), size, uneven_weights(size), 0, 3000), expected)) << size;
  }
}

TEST(Choices, WithWeightsAndNoReplacementAreARaceOfClocks) {
  for (const auto& [size, count] : {std::pair(1, 1), {9, 7}, {1000, 3}, {3001, 2000}}) {
    const Reals weights = uneven_weights(size);
    Reals times = draw<double>(Generator(cpu(), 7), unit(WHITECAP_TYPE_F64), size, cpu());
    for (int i = 0; i < size; ++i) times[i] = -std::log1p(-times[i]) / weights[i];
    Indices expected(size);
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::sort(expected, {}, [&](std::int64_t i) { return times[i]; });
    expected.resize(count);
    EXPECT_TRUE(same(chosen(Generator(device(), 7), size, weights, WHITECAP_WITHOUT_REPLACEMENT, count), expected));
  }
  EXPECT_EQ(chosen(Generator(device(), 7), 4, {1e-320, 0, 1e300, 1}, WHITECAP_WITHOUT_REPLACEMENT, 3),
            (Indices{2, 3, 0}));
}

template <typename Item>
void expect_shuffled() {
  std::vector<Item> items(201);
  for (std::size_t i = 0; i < items.size(); ++i) items[i].fill(i);
  const Buffer<Item> on_device(device(), items);
  Generator(device(), 8).shuffle(on_device.data(), std::ssize(items));
  const Indices order = shuffled(Generator(cpu(), 8), 201, 201);
  for (std::size_t i = 0; i < items.size(); ++i) items[i].fill(order[i]);
  EXPECT_EQ(on_device.download(), items);
}

TEST(Shuffles, MoveItemsOfAnySizeAsThePermutationSays) {
  expect_shuffled<std::array<std::uint8_t, 3>>();
  expect_shuffled<std::array<std::uint32_t, 1>>();
  expect_shuffled<std::array<std::uint64_t, 2>>();
}

TEST(Vectors, DirichletOnesAreGammaValuesOverTheirSum) {
  const Reals alpha{0.3, 0, 5};
  const Buffer<double> on_device(device(), alpha);
  const Buffer<double> output(device(), 300);
  Generator(device(), 9).dirichlet(3, {on_device.data(), WHITECAP_TYPE_F64, 0}, WHITECAP_TYPE_F64, output.data(), 100);
  const Reals found = output.download();
  const Generator serial(cpu(), 9);
  for (int row = 0; row < 100; ++row) {
    Reals gammas;
    for (const double shape : alpha)
      gammas.push_back(serial.value<double>(whitecap_gamma(WHITECAP_TYPE_F64, shape, 1)));
    for (int j = 0; j < 3; ++j) {
      EXPECT_NEAR(found[3 * row + j], gammas[j] / (gammas[0] + gammas[2]), 1e-13 * found[3 * row + j]);
    }
  }
}

TEST(Vectors, MultinomialOnesAreBinomialCountsOfWhatIsLeft) {
  const Buffer<int> trials(device(), std::vector{0, 9, 100000});
  const Buffer<double> probabilities(device(), Reals{0.5, 0, 0.125, 0});
  const Buffer<std::int64_t> output(device(), 12);
  Generator(device(), 10)
      .multinomial(4, {trials.data(), WHITECAP_TYPE_I32, 1}, {probabilities.data(), WHITECAP_TYPE_F64, 0},
                   output.data(), 3);
  const Generator serial(cpu(), 10);
  Indices expected;
  for (double left : {0, 9, 100000}) {
    for (const double p : {0.5, 0.0, 0.25, 1.0}) {
      left -= static_cast<double>(
          expected.emplace_back(serial.value<std::int64_t>(whitecap_binomial(WHITECAP_TYPE_I64, left, p))));
    }
  }
  EXPECT_EQ(output.download(), expected);
}

TEST(Vectors, LongDirichletOnesAreTheSameWhereMostValuesUnderflow) {
  constexpr int length = 601;
  Reals alpha(length, 1e-4);
  for (int j = 70; j < length; j += 7) alpha[j] = j % 3;
  const Buffer<double> on_device(device(), alpha);
  const Buffer<double> output(device(), 3 * length);
  Generator(device(), 9)
      .dirichlet(length, {on_device.data(), WHITECAP_TYPE_F64, 0}, WHITECAP_TYPE_F64, output.data(), 3);
  const Reals found = output.download();
  const Generator serial(cpu(), 9);
  for (int row = 0; row < 3; ++row) {
    Reals gammas;
    for (const double shape : alpha)
      gammas.push_back(serial.value<double>(whitecap_gamma(WHITECAP_TYPE_F64, shape, 1)));
    const double sum = std::reduce(gammas.begin(), gammas.end());
    for (int j = 0; j < length; ++j)
      EXPECT_NEAR(found[length * row + j], gammas[j] / sum, 1e-12 * gammas[j] / sum + 1e-300);
  }
}

TEST(Vectors, LongMultinomialOnesGiveNothingToAnOutcomeOfProbability0) {
  constexpr int length = 601;
  Reals probabilities(length);
  for (int j = 0; j < length; ++j) probabilities[j] = j % 8 < 5 && j / 64 != 2 ? (1 + j % 7) / 3000.0 : 0;
  const Buffer<std::int64_t> trials(device(), Indices{1LL << 53});
  const Buffer<double> on_device(device(), probabilities);
  const Buffer<std::int64_t> output(device(), 2 * length);
  Generator(device(), 10)
      .multinomial(length, {trials.data(), WHITECAP_TYPE_I64, 0}, {on_device.data(), WHITECAP_TYPE_F64, 0},
                   output.data(), 2);
  const Indices found = output.download();
  probabilities.back() = 1 - std::reduce(probabilities.begin(), probabilities.end() - 1);
  for (int i = 0; i < 2 * length; ++i) {
    const double mean = 0x1p53 * probabilities[i % length];
    EXPECT_NEAR(static_cast<double>(found[i]), mean, 5 * std::sqrt(mean)) << i;
  }
  EXPECT_EQ(std::reduce(found.begin(), found.begin() + length), 1LL << 53);
}

template <typename T>
std::vector<T> correlated(const Generator& generator, const Reals& mean, const Reals& covariance, std::int64_t rows) {
  const Buffer<double> centre(device(), mean);
  const Buffer<double> spread(device(), covariance);
  const Buffer<T> output(device(), rows * mean.size());
  generator.multivariate_normal(
      {std::ssize(mean), centre.data(), WHITECAP_TYPE_F64, spread.data(), WHITECAP_TYPE_F64, 1e-8},
      sizeof(T) == 4 ? WHITECAP_TYPE_F32 : WHITECAP_TYPE_F64, output.data(), rows);
  return output.download();
}

TEST(Vectors, LongNormalOnesUseCholeskysFactor) {
  constexpr int rows = 67;
  for (const int length : {31, 32, 165}) {
    // Small whole numbers, and powers of two on the diagonal, make every step of the factoring exact.
    const auto factor = [](int k, int j) { return k > j ? 0 : k == j ? 8 << j % 2 : (k * k + 3 * j) % 3 - 1; };
    Reals mean(length);
    std::iota(mean.begin(), mean.end(), 0);
    Reals covariance(length * length);
    for (int i = 0; i < length * length; ++i) {
      for (int k = 0; k < length; ++k) covariance[i] += factor(k, i / length) * factor(k, i % length);
    }
    const auto z = draw<double>(Generator(cpu(), 11), whitecap_normal(WHITECAP_TYPE_F64, 0, 1), rows * length, cpu());
    const Reals found = correlated<double>(Generator(device(), 11), mean, covariance, rows);
    for (int i = 0; i < rows * length; ++i) {
      double expected = mean[i % length];
      for (int k = 0; k < length; ++k) expected += z[i / length * length + k] * factor(k, i % length);
      ASSERT_NEAR(found[i], expected, 1e-10) << "element " << i << " with length " << length;
    }
  }
}

TEST(Draws, TakeTheirWorkspaceFromTheGeneratorsAllocator) {
  struct Lender {
    Generator generator{device(), 3};
    Buffer<char> memory{device(), 40000};
    int loans = 0;
    int held = 0;
  } lender;
  const auto lend = [](void* user, std::size_t bytes, whitecap_stream) -> void* {
    auto& self = *static_cast<Lender*>(user);
    if (bytes > self.memory.size()) return nullptr;
    self.loans += self.generator.state().offset == 0 ? 1 : 0;  // So the generator is not locked.
    ++self.held;
    return self.memory.data();
  };
  const auto take_back = [](void* user, void*, std::size_t, whitecap_stream) { --static_cast<Lender*>(user)->held; };
  lender.generator.set_allocator({lend, take_back, &lender, 0});
  const Buffer<std::int64_t> output(device(), 5000);
  EXPECT_THAT([&] { lender.generator.permutations(1 << 20, output.data()); },
              refused("no 8388608 bytes", WHITECAP_OUT_OF_MEMORY));
  lender.generator.permutations(5000, output.data());
  EXPECT_TRUE(same(output.download(), shuffled(Generator(cpu(), 3), 5000, 5000)));
  EXPECT_EQ(lender.loans, 1);
  EXPECT_EQ(lender.held, 0);
}

TEST(Vectors, NormalOnesMayHaveASingularCovariance) {
  const auto found = correlated<float>(Generator(device(), 11), {1, -2, 7}, {4, -6, 0, -6, 9, 0, 0, 0, 0}, 10);
  const auto z = draw<float>(Generator(cpu(), 11), whitecap_normal(WHITECAP_TYPE_F32, 0, 1), 30, cpu());
  std::vector<float> expected;
  for (int i = 0; i < 30; i += 3)
    expected.insert(expected.end(), {std::fma(z[i], 2.F, 1.F), std::fma(z[i], -3.F, -2.F), 7});
  EXPECT_EQ(found, expected);
}

TEST(BadSampling, IsNamedAndConsumesNothing) {
  const Generator generator(device(), 1);
  const auto choose = [&](std::int64_t size, const Reals& weights, unsigned flags, std::int64_t count) {
    return [=] { chosen(generator, size, weights, flags, count); };
  };
  EXPECT_THAT(choose(3, {1, -2, NAN}, 0, 1), refused("weight 1 is -2"));
  EXPECT_THAT(choose(2, {1, NAN}, 0, 1), refused("weight 1 is nan"));
  EXPECT_THAT(choose(2, {0, 0}, 0, 1), refused("0 of the weights are positive"));
  EXPECT_THAT(choose(2, {1e308, 1e308}, 0, 1), refused("sum to inf"));
  EXPECT_THAT(choose(2, {0.5, 0.4}, WHITECAP_PROBABILITIES, 1), refused("sum to 0.9"));
  EXPECT_THAT(choose(3, {1, 0, 1}, WHITECAP_WITHOUT_REPLACEMENT, 3), refused("at least 3"));
  EXPECT_THAT(choose(3, {}, WHITECAP_WITHOUT_REPLACEMENT, 4), refused("too small"));
  EXPECT_THAT(choose(0, {}, 0, 1), refused("too small"));
  EXPECT_THAT(choose(3, {}, 4, 1), refused("flags 4"));
  const Buffer<std::int64_t> output(device(), 3);
  EXPECT_THAT([&] { generator.permutations(1LL << 32, output.data()); }, refused("2^32 - 1", WHITECAP_LIMIT_EXCEEDED));
  EXPECT_THAT([&] { generator.permutations(-1, output.data()); }, refused("-1 is negative"));

  const Buffer<double> numbers(device(), Reals{0.75, 0.5, -1, 4});
  const auto rows = [&](int first) { return whitecap_parameter_rows{numbers.data() + first, WHITECAP_TYPE_F64, 0}; };
  EXPECT_THAT([&] { generator.dirichlet(3, rows(0), WHITECAP_TYPE_F64, output.data(), 1); }, refused("alpha 2 is -1"));
  EXPECT_THAT([&] { generator.multinomial(2, rows(0), rows(0), output.data(), 1); }, refused("n is 0.75"));
  EXPECT_THAT([&] { generator.multinomial(2, rows(3), rows(1), output.data(), 1); }, refused("probability 1 is -1"));
  const auto correlate = [&](const Reals& covariance) {
    return [&, covariance] { correlated<float>(generator, Reals(3), covariance, 1); };
  };
  EXPECT_THAT(correlate({1, -0.9, -0.9, -0.9, 1, -0.9, -0.9, -0.9, 1}), refused("not positive semidefinite"));
  EXPECT_THAT(correlate({1, 0, 0, 0, -1e-30, 0, 0, 0, 1}), refused("not positive semidefinite"));
  EXPECT_THAT(correlate({1, 0.5, 0, 0, 1, 0, 0, 0, 1}), refused("not symmetric"));
  EXPECT_THAT(correlate({1, 0, 0, NAN, 1, 0, 0, 0, 1}), refused("not finite"));
  EXPECT_THAT(correlate({1, 0, INFINITY, 0, 1, 0, INFINITY, 0, 1}), refused("not finite"));
  EXPECT_THAT(correlate({1, 0, 0, 0, 1e76, 0, 0, 0, 1}), refused("component 1"));
  EXPECT_EQ(generator.state().offset, 0U);
}

}  // namespace
}  // namespace whitecap::test
