// Reading, setting, saving and restoring a state, and the requests that must be refused without changing it.
#include <cmath>
#include <fstream>

#include "tests/rng/support.hpp"

namespace whitecap::test {
namespace {

using Shape = std::vector<std::int64_t>;

class State : public testing::TestWithParam<whitecap_engine> {};
INSTANTIATE_TEST_SUITE_P(, State, testing::ValuesIn(engines), engine_name);

TEST_P(State, ReseedingRewindsWhereverTheStateLives) {
  const whitecap_generator_state start{GetParam(), WHITECAP_ORDERING_NATIVE, 11, 12, 13};
  const Bytes first = draw(Generator(cpu(), start), words(), 1001, cpu());
  for (const unsigned flags : {0U, unsigned{WHITECAP_STATE_ON_DEVICE}}) {
    const Generator generator(device(), {GetParam()}, flags);
    EXPECT_NE(draw(generator, words(), 1001), first);
    for (int repeat = 0; repeat < 2; ++repeat) {
      generator.set_state(start);
      EXPECT_EQ(draw(generator, words(), 1001), first);
      EXPECT_THAT(generator.state(), testing::FieldsAre(GetParam(), WHITECAP_ORDERING_NATIVE, 11, 12, 1014));
    }
    const Generator follower(cpu(), generator.state());
    EXPECT_EQ(draw(generator, words(), 5), draw(follower, words(), 5, cpu()));
  }
}

TEST_P(State, ASavedStateContinuesOnAnotherDeviceInEveryOrdering) {
  for (int ordering = 0; ordering < 4; ++ordering) {
    const Generator original(device(), {GetParam(), static_cast<whitecap_ordering>(ordering), ~0ULL, 0, 3});
    draw(original, whitecap_normal(WHITECAP_TYPE_F64, 0, 1), 1001);
    draw(original, words(), 5);
    const Generator restored(cpu(), 0);
    restored.restore(original.save());
    EXPECT_EQ(restored.save(), original.save());
    EXPECT_TRUE(same(draw(restored, words(), 300000, cpu()), draw(original, words(), 300000)));
  }
}

constexpr const char* saved = "whitecap-random version 1 engine xorwow ordering native seed 1 stream 2 offset 345 end";

TEST(SavedState, ThoseOfVersion1StillContinue) {
  std::ifstream sample(WHITECAP_FORMATS "/generator-states-1.txt");
  for (const whitecap_engine engine : {WHITECAP_PHILOX, WHITECAP_XORWOW, WHITECAP_MRG32K3A}) {
    for (int ordering = 0; ordering < 4; ++ordering) {
      const Generator original(cpu(), {engine, static_cast<whitecap_ordering>(ordering), ~0ULL, 0, 3});
      draw(original, whitecap_normal(WHITECAP_TYPE_F64, 0, 1), 1001, cpu());
      draw(original, words(), 5, cpu());
      std::string line;
      std::getline(sample, line);
      const Generator restored(device(), 0);
      restored.restore(line);
      EXPECT_TRUE(same(draw(restored, words(), 1000), draw(original, words(), 1000, cpu()))) << line;
    }
  }
}

TEST(SavedState, IsTheDocumentedLineHoweverAnEditorStoresIt) {
  EXPECT_EQ(Generator(device(), {WHITECAP_XORWOW, WHITECAP_ORDERING_NATIVE, 1, 2, 345}).save(), saved);
  const Generator generator(device(), 0);
  generator.restore("\xef\xbb\xbf  " + std::string(saved).replace(15, 1, "\r\n\t") + "\r\n");
  EXPECT_EQ(generator.save(), saved);
}

TEST(SavedState, ADamagedOneIsRefusedAndChangesNothing) {
  const Generator generator(device(), 5);
  const std::string before = generator.save();
  const std::string text = saved;
  for (std::size_t length = 0; length < text.size(); ++length) {
    EXPECT_THAT([&] { generator.restore(text.substr(0, length)); }, refused("the saved state"));
  }
  const auto with = [&](const std::string& old, const std::string& replacement) {
    return [&generator, edited = std::string(text).replace(text.find(old), old.size(), replacement)] {
      generator.restore(edited);
    };
  };
  EXPECT_THAT(with("version 1", "version 2"), refused("version 2"));
  EXPECT_THAT(with("xorwow", "mt19937"), refused("mt19937"));
  EXPECT_THAT(with("345", "-1"), refused("\"-1\""));
  EXPECT_THAT(with("345", "18446744073709551616"), refused("offset"));
  EXPECT_THAT(with(" end", " end more"), refused("nothing more"));
  const std::string tail = "native seed 1 stream 2 offset 345";
  const std::string vendors = "curand seed 1 stream 0 offset 0 ";
  EXPECT_THAT(with(tail, vendors + "lane 4096 skipped 0 runs 1 0 0"), refused("lane"));
  EXPECT_THAT(with(tail, vendors + "lane 0 skipped 1 runs 1 0 0"), refused("skipped"));
  EXPECT_THAT(with(tail, vendors + "lane 0 skipped 0 runs 2 0 0 0 1"), refused("first lane"));
  EXPECT_EQ(generator.save(), before);
}

class Refusals : public testing::Test {
 protected:
  void TearDown() override {
    EXPECT_EQ(generator_.state().offset, 0U);
    EXPECT_EQ(buffer_.download(), std::vector<double>(64, 7));
  }

  auto fill(const whitecap_distribution& distribution, std::int64_t count = 8) {
    return [=, this] { generator_.fill(distribution, buffer_.data(), count); };
  }

  auto fill_block(const Shape& shape, const Shape& strides, const Shape& whole = {}, const Shape& start = {}) {
    return [=, this] {
      generator_.fill_block(words(), buffer_.data(),
                            {static_cast<int>(shape.size()), shape.data(), strides.data(), whole.data(), start.data()});
    };
  }

  Generator generator_{device(), 1};
  Buffer<double> buffer_{device(), std::vector<double>(64, 7)};
};

TEST_F(Refusals, BadParametersAreNamed) {
  constexpr auto f32 = WHITECAP_TYPE_F32;
  constexpr auto u32 = WHITECAP_TYPE_U32;
  const std::vector<std::pair<whitecap_distribution, std::string>> cases{
      {whitecap_normal(f32, NAN, 1), "the mean is nan"},
      {whitecap_normal(f32, 0, -1), "sigma is -1"},
      {whitecap_normal(f32, 0, INFINITY), "sigma is inf"},
      {whitecap_normal(f32, 1e39, 1), "finite in f32"},
      {whitecap_normal(WHITECAP_TYPE_F16, 0, 1e4), "can overflow f16"},
      {whitecap_normal(u32, 0, 1), "floating-point type, not u32"},
      {whitecap_complex_normal(f32, -2), "sigma is -2"},
      {whitecap_log_normal(f32, 0, NAN), "sigma is nan"},
      {whitecap_exponential(f32, -1), "the scale is -1"},
      {whitecap_gamma(f32, -1, 1), "the shape is -1"},
      {whitecap_gamma(f32, 1, NAN), "the scale is nan"},
      {whitecap_bernoulli(u32, 1.5), "the probability is 1.5"},
      {whitecap_bernoulli(u32, NAN), "the probability is nan"},
      {whitecap_poisson(u32, -1), "lambda is -1"},
      {whitecap_poisson(u32, 1.1e9), "from 0 to 1e9"},
      {whitecap_poisson(WHITECAP_TYPE_U8, 1), "not u8"},
      {whitecap_poisson_each(u32, nullptr, f32), "the array for lambda is null"},
      {whitecap_with_array(whitecap_poisson(u32, 1), 1, nullptr, f32, nullptr), "poisson has no parameter 1"},
      {whitecap_with_array(whitecap_poisson(u32, 1), 3, nullptr, f32, nullptr), "not 0, 1 or 2"},
      {whitecap_chi_squared(f32, 0), "df is 0"},
      {whitecap_triangular(f32, 0, 3, 2), "the mode is 3, but must be from 0 to 2"},
      {whitecap_binomial(u32, 2.5, 0.5), "n is 2.5"},
      {whitecap_binomial(u32, 5e9, 0.5), "range of u32"},
      {whitecap_geometric(u32, 1e-9), "can overflow u32"},
      {whitecap_negative_binomial(u32, 1e9, 0.25), "can pass 1e9"},
      {whitecap_poisson_each(u32, buffer_.data() + 1, f32), "overlaps the output"},
      {whitecap_uniform(f32, 1, 1, WHITECAP_OPEN), "is empty"},
      {whitecap_uniform(f32, 2, 1, WHITECAP_OPEN), "is empty"},
      {whitecap_uniform(WHITECAP_TYPE_BF16, 1000.5, 1001, WHITECAP_OPEN), "is empty in bf16"},
      {whitecap_uniform(f32, -3e38, 3e38, WHITECAP_OPEN), "too wide"},
      {whitecap_uniform(f32, 0, NAN, WHITECAP_OPEN), "the upper bound is nan"},
      {whitecap_uniform(f32, 0, 1, static_cast<whitecap_interval>(3)), "the interval is 3"},
      {whitecap_integers(u32, 5, 4), "from 5 to 4 is empty"},
      {whitecap_integers(WHITECAP_TYPE_U64, -1, 4), "from 18446744073709551615 to 4"},
      {whitecap_integers(u32, -1, 4), "-1 does not fit in u32"},
      {whitecap_integers(WHITECAP_TYPE_I8, 0, 128), "128 does not fit in i8"},
      {whitecap_bits(f32), "integer type, not f32"},
      {whitecap_bits(static_cast<whitecap_type>(12)), "the type is 12"},
      {{static_cast<whitecap_distribution_kind>(99), u32}, "kind is 99"}};
  for (const auto& [distribution, cause] : cases) EXPECT_THAT(fill(distribution), refused(cause));
}

TEST_F(Refusals, ABadLambdaInAnArrayIsFound) {
  for (const float bad : {NAN, -1.F, 2e9F}) {
    std::vector<float> values(64, 3);
    values[41] = bad;
    const Buffer<float> lambdas(device(), values);
    EXPECT_THAT(fill(whitecap_poisson_each(WHITECAP_TYPE_U64, lambdas.data(), WHITECAP_TYPE_F32), 64),
                refused("element 41: lambda is"));
  }
}

TEST_F(Refusals, BadOutputsAreNamed) {
  EXPECT_THAT(fill(words(), -1), refused("negative"));
  EXPECT_THAT(fill(words(), INT64_MAX), refused("2^48", WHITECAP_LIMIT_EXCEEDED));
  EXPECT_THAT([&] { generator_.fill(words(), nullptr, 1); }, refused("output is null"));
  EXPECT_THAT([&] { generator_.fill(words(), reinterpret_cast<char*>(buffer_.data()) + 1, 1); }, refused("aligned"));
  EXPECT_THAT([&] { generator_.fill(words(), buffer_); }, refused("4 bytes"));
  EXPECT_THAT(fill_block({2, 3}, {0, 1}), refused("axis 0: stride 0"));
  EXPECT_THAT(fill_block({2, 3}, {2, -1}), refused("axis 0: stride 2"));
  EXPECT_THAT(fill_block({2, -3}, {}), refused("axis 1: length -3"));
  EXPECT_THAT(fill_block({2, 3}, {}, {4, 4}, {0, 2}), refused("axis 1: a block of length 3 at 2"));
  EXPECT_THAT(fill_block({2}, {}, {4}, {-1}), refused("not inside"));
  EXPECT_THAT(fill_block({2}, {INT64_MIN}), refused("2^56", WHITECAP_LIMIT_EXCEEDED));
  EXPECT_THAT(fill_block({1, 1}, {}, {1LL << 40, 1LL << 40}), refused("2^60", WHITECAP_LIMIT_EXCEEDED));
  EXPECT_THAT(fill_block(Shape(65, 1), {}), refused("rank 65"));
}

TEST_F(Refusals, BadHandlesAndStatesAreNamed) {
  const whitecap_distribution bits = words();
  EXPECT_EQ(whitecap_random_fill(nullptr, &bits, buffer_.data(), 1, nullptr), WHITECAP_INVALID_ARGUMENT);
  EXPECT_EQ(whitecap_random_fill(generator_.get(), nullptr, buffer_.data(), 1, nullptr), WHITECAP_INVALID_ARGUMENT);
  EXPECT_EQ(whitecap_generator_restore(generator_.get(), nullptr, nullptr), WHITECAP_INVALID_ARGUMENT);
  EXPECT_THAT([&] { generator_.set_state({static_cast<whitecap_engine>(3)}); }, refused("the engine is 3"));
  EXPECT_THAT(([&] { generator_.set_state({{}, WHITECAP_ORDERING_CURAND, 0, 1}); }), refused("only stream 0"));
  EXPECT_THAT(([] { Generator(device(), whitecap_generator_state{}, 2); }), refused("flags 2"));
  EXPECT_THAT(([] {
                Generator(device(), {{}, WHITECAP_ORDERING_CURAND}, WHITECAP_STATE_ON_DEVICE);
              }),
              refused("native ordering"));
  const Generator on_device(device(), whitecap_generator_state{}, WHITECAP_STATE_ON_DEVICE);
  EXPECT_THAT([&] { on_device.set_state({WHITECAP_XORWOW}); }, refused("engine"));
  const Generator vendors(device(), {{}, WHITECAP_ORDERING_CURAND});
  const std::int64_t two = 2;
  EXPECT_THAT(([&] { vendors.fill_block(bits, buffer_.data(), {1, &two, &two}); }), refused("dense"));
}

TEST_F(Refusals, AStreamNeverWrapsToItsStart) {
  const Generator last(device(), {.offset = ~0ULL - 7});
  EXPECT_THAT(([&] { last.fill(words(), buffer_.data(), 8); }), refused("end of the stream", WHITECAP_LIMIT_EXCEEDED));
  EXPECT_EQ(last.state().offset, ~0ULL - 7);
}

TEST(Seeds, ThoseThatKillAVendorsMrg32k3aAreRefusedInItsOrdering) {
  const auto make = [](whitecap_ordering ordering, std::uint64_t seed) {
    return [=] { Generator(device(), {WHITECAP_MRG32K3A, ordering, seed}); };
  };
  EXPECT_THAT(make(WHITECAP_ORDERING_CURAND, 0xaaaaaaaa55555555), refused("zeros"));
  for (const std::uint64_t seed : {0xaaaaaaaa55555555ULL, 4294967087ULL, 4294944443ULL}) {
    EXPECT_THAT(make(WHITECAP_ORDERING_ROCRAND, seed), refused("zeros"));
  }
}

}  // namespace
}  // namespace whitecap::test
