// Random sources in pipelines give a fill's values, and take no pass.
#include <gmock/gmock.h>

#include "whitecap/whitecap.hpp"

namespace whitecap {
namespace {

using testing::HasSubstr;

const Context& device() {
  static const Context context;
  return context;
}

template <class Real>
void expect_a_fills_values(whitecap_distribution_kind kind, whitecap_dtype dtype, whitecap_type type) {
  constexpr std::int64_t n = 40000;  // Enough for some normal values from the tails.
  const std::vector<std::int64_t> seeds{-1, (std::int64_t{1} << 62) + 1};
  constexpr std::uint64_t stream = (std::uint64_t{1} << 40) + 1;
  for (const std::int64_t offset : {0, 3}) {
    const Pipeline pipeline;
    const Value seed = pipeline.input(WHITECAP_INT64, {2, 1});
    pipeline.output(pipeline.random(kind, dtype, {n}, seed, pipeline.scalar(WHITECAP_INT64), offset));
    const Buffer<std::int64_t> keys(device(), seeds);
    const Buffer<Real> drawn(device(), 2 * n);
    PipelinePlan(device(), pipeline).execute({keys.data()}, {drawn.data()}, {static_cast<double>(stream)});

    const Buffer<Real> filled(device(), 2 * n);
    for (std::int64_t row = 0; row < 2; ++row) {
      const Generator generator(
          device(), {WHITECAP_PHILOX, WHITECAP_ORDERING_NATIVE, static_cast<std::uint64_t>(seeds[row]), stream,
                     static_cast<std::uint64_t>(offset)});
      generator.fill({.kind = kind, .type = type, .b = 1}, filled.data() + row * n, n);
    }
    EXPECT_TRUE(drawn.download() == filled.download()) << "kind " << kind << ", type " << type << ", offset " << offset;
  }
}

TEST(RandomSource, GivesAFillsValuesForSeedsOf64Bits) {
  for (const whitecap_distribution_kind kind : {WHITECAP_UNIFORM, WHITECAP_NORMAL}) {
    expect_a_fills_values<float>(kind, WHITECAP_FLOAT32, WHITECAP_TYPE_F32);
    expect_a_fills_values<double>(kind, WHITECAP_FLOAT64, WHITECAP_TYPE_F64);
  }
}

TEST(RandomSource, IsDrawnInsideATransformsPass) {
  const Pipeline pipeline;
  const Value step = pipeline.scalar(WHITECAP_INT64);
  const Value noise =
      pipeline.random(WHITECAP_NORMAL, WHITECAP_FLOAT32, {4096, 1024}, pipeline.constant(WHITECAP_INT64, 7), step);
  pipeline.output(irfft(rfft(noise) * pipeline.input(WHITECAP_FLOAT32, {513})));
  EXPECT_THAT(Pipeline::load(pipeline.save()).explain("sm_90"), testing::EndsWith("1 pass, 0 bytes of workspace\n"));
}

TEST(RandomSource, RefusesWhatItCannotReadExactly) {
  const Pipeline pipeline;
  const Value step = pipeline.scalar(WHITECAP_INT64);
  const auto refusal = [&](const Value& seed, whitecap_dtype dtype = WHITECAP_FLOAT32,
                           std::int64_t offset = 0) -> std::string {
    try {
      (void)pipeline.random(WHITECAP_NORMAL, dtype, {8}, seed, step, offset);
    } catch (const Error& error) {
      return error.what();
    }
    return "accepted";
  };
  for (const Value& seed :
       {step + step, pipeline.scalar(), pipeline.input(WHITECAP_INT16, {}), pipeline.constant(WHITECAP_INT64, 1e17)})
    EXPECT_THAT(refusal(seed), HasSubstr("the seed must be"));
  EXPECT_THAT(refusal(step, WHITECAP_FLOAT16), HasSubstr("float16"));
  EXPECT_THAT(refusal(step, WHITECAP_FLOAT32, -1), HasSubstr("-1"));
  EXPECT_THAT(refusal(step, WHITECAP_FLOAT32, INT64_MAX), HasSubstr("2^40"));
}

}  // namespace
}  // namespace whitecap
