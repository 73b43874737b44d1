// The generator's parts on their own. Whole kernels are tested in tests/accuracy.
#include <gtest/gtest.h>

#include <algorithm>
#include <numbers>
#include <numeric>
#include <random>

#include "kernels/checker/checker.hpp"
#include "kernels/fft/butterfly.hpp"
#include "kernels/fft/sequences.hpp"
#include "kernels/ir/memory.hpp"
#include "kernels/support/numbers.hpp"

namespace whitecap::kernels {
namespace {

Exact direct_dft(const std::vector<Exact>& x, int k) {
  Exact sum;
  for (std::size_t j = 0; j < x.size(); ++j) {
    sum += x[j] * std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (j * k % x.size()) / x.size());
  }
  return sum;
}

/// The real operations of a DFT from memory to memory, signs apart.
std::int64_t operations(int length, Input input) {
  Builder builder;
  const Array array(builder, {.pointer = 1}, input == Input::real ? Array::Form::real : Array::Form::pairs);
  const Array results(builder, {.pointer = 3}, Array::Form::pairs);
  Signal x(length);
  for (int j = 0; j < length; ++j) x[j] = array.load(j);
  const Signal y = dft(x, input);
  for (int k = 0; k < (input == Input::real ? length / 2 + 1 : length); ++k) results.store(k, y[k], true);
  Program program;
  builder.finish(program);
  return std::ranges::count_if(program.code, [](const Instruction& i) { return i.op >= Op::sum && i.op <= Op::fma; });
}

TEST(Butterflies, EqualTheDefinitionAtEveryRadixAndSymmetry) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> noise(-1, 1);
  for (int n = 1; n <= 72; ++n) {
    for (const Input input : {Input::general, Input::real, Input::hermitian}) {
      std::vector<Exact> x(n);
      for (Exact& z : x) z = {noise(random), input == Input::real ? 0 : noise(random)};
      for (int j = 0; input == Input::hermitian && 2 * j <= n; ++j) {
        x[(n - j) % n] = j == (n - j) % n ? x[j].real() : std::conj(x[j]);
      }
      Signal constants(n);
      std::ranges::transform(x, constants.begin(), constant);
      const Signal y = dft(constants, input);
      for (int k = 0; k < n; ++k) {
        EXPECT_LT(std::abs(Exact(y[k].re.factor, y[k].im.factor) - direct_dft(x, k)), 1e-16) << n << " " << k;
      }
    }
  }
}

// The counts of FFTW's fused multiply-add codelets.
TEST(Butterflies, TakeAsFewOperationsAsTheBestKnown) {
  for (const auto& [length, count] : {std::pair{3, 12}, {4, 16}, {5, 32}, {7, 60}, {8, 52}, {16, 144}}) {
    EXPECT_LE(operations(length, Input::general), count) << length;
  }
}

TEST(Butterflies, OnRealValuesTakeLessThanHalf) {
  for (const int length : {7, 15, 16, 25, 32, 60, 64}) {
    EXPECT_LT(2 * operations(length, Input::real), operations(length, Input::general)) << length;
  }
}

TEST(Indices, DigitsWhoseStridesChainFuseWithoutADivision) {
  Builder builder;
  const Index thread = Index::given(builder, Op::thread, 254);
  const Index address = thread % 17 + thread / 17 * 17 + 3;
  EXPECT_EQ(builder[address.variable(builder)].op, Op::thread);
  EXPECT_EQ(address.constant(), 3);
}

TEST(Indices, BoundsDecideConditionsWhileGenerating) {
  Builder builder;
  const Index index = Index::given(builder, Op::thread, 31) + 64;
  EXPECT_TRUE((index < 96).always());
  EXPECT_TRUE((index < 64).never());
  EXPECT_NE((index < 95).value(), no_value);
}

TEST(Indices, RandomExpressionsEqualPlainIntegers) {
  constexpr int threads = 100;
  std::mt19937 random(2);
  for (int trial = 0; trial < 500; ++trial) {
    Builder builder;
    const Index thread = Index::given(builder, Op::thread, threads - 1);
    Index index = thread;
    std::vector<std::int64_t> plain(threads);
    std::iota(plain.begin(), plain.end(), 0);
    for (int step = 0; step < 6; ++step) {
      const std::int64_t d = 1 + static_cast<std::int64_t>(random() % 12);
      const auto apply = [&, form = random() % 5](const auto& x, const auto& t, const auto& least) {
        using Number = std::remove_cvref_t<decltype(x)>;
        return std::array<Number, 5>{x * d + t, x / d, x % d + x / d * 20, least(x, t * d), x + d}[form];
      };
      index = apply(index, thread, [](const Index& a, const Index& b) { return minimum(a, b); });
      for (std::int64_t t = 0; t < threads; ++t) {
        plain[t] = apply(plain[t], t, [](std::int64_t a, std::int64_t b) { return std::min(a, b); });
      }
    }
    const std::int64_t limit = plain[random() % threads];
    Array(builder, {.pointer = 3}, Array::Form::real).store(thread * 2, {1, 0}, index < limit);
    Array(builder, {.pointer = 3}, Array::Form::real).store(thread * 2 + 1, {1, 0}, index < limit + 1);
    Program program{.threads = threads};
    builder.finish(program);

    std::array<float, std::size_t{2} * threads> below{};
    Arguments arguments;
    Regions regions;
    arguments.pointers[3] = below.data();
    regions[3] = std::as_bytes(std::span(below));
    run_checked(program, arguments, 1, regions);
    for (std::size_t t = 0; t < threads; ++t) {
      ASSERT_EQ(below[2 * t] == 1, plain[t] < limit) << "trial " << trial;
      ASSERT_EQ(below[2 * t + 1] == 1, plain[t] <= limit) << "trial " << trial;
    }
  }
}

TEST(Roots, HaveTheirSymmetriesExactly) {
  EXPECT_EQ(root_of_unity(1, 4), Exact(0, -1));
  EXPECT_EQ(root_of_unity(1, 3).real(), -0.5L);
  EXPECT_EQ(root_of_unity(1, 8).real(), -root_of_unity(1, 8).imag());
  EXPECT_EQ(root_of_unity(-123, 1000), std::conj(root_of_unity(123, 1000)));
}

TEST(Roots, AgreeWithTheMathLibrarys) {
  constexpr std::int64_t order = 80'021;
  for (std::int64_t k = 1; 8 * k < order; ++k) {
    const long double angle = std::numbers::pi_v<long double> / 4 * (8 * k) / order;
    const Exact root = root_of_unity(k, order);
    ASSERT_LE(std::abs(root.real() / std::cos(angle) - 1), 0x1p-62L) << k;
    ASSERT_LE(std::abs(root.imag() / std::sin(angle) + 1), 0x1p-62L) << k;
  }
}

TEST(Roots, FromTablesAreAsGoodAsComputedOnes) {
  std::mt19937_64 random(3);
  for (const std::int64_t order :
       {std::int64_t{1}, std::int64_t{257}, std::int64_t{1000003}, (std::int64_t{1} << 43) - 5}) {
    const Roots root(order);
    for (int i = 0; i < 1000; ++i) {
      const auto k = static_cast<std::int64_t>(random() % order);
      EXPECT_LT(std::abs(root(k) - root_of_unity(k, order)), 0x1p-61L);
    }
  }
}

// A Gauss sum has the modulus √p, and the first of Rader's is the sum of all roots but 1.
TEST(Sequences, RadersFilterIsMadeOfGaussSums) {
  constexpr std::int64_t p = 65537;
  const auto element = elements_of({Sequence::Kind::rader_spectrum, p, p - 1}, Scalar::f64);
  EXPECT_LT(std::abs(element(0) * (p - 1.0L) + 1.0L), 1e-15);
  for (std::int64_t k = 1; k < p - 1; k += 97) {
    EXPECT_LT(std::abs(std::norm(element(k) * (p - 1.0L)) / p - 1), 0x1p-56L);
  }
}

}  // namespace
}  // namespace whitecap::kernels
