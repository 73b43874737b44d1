// A program written against hiprand.h gets rocRAND's values, as rocRAND's device headers make them.
#define __HIP_PLATFORM_AMD__
#include <gmock/gmock.h>
#include <hiprand/hiprand.h>

#include <cmath>
#include <numeric>

#include "tests/rng/rocrand_lanes.hpp"

namespace whitecap::test {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

template <typename T, typename Generate, typename... Parameters>
std::vector<double> draw(Generate generate, hiprandGenerator_t generator, std::size_t count, Parameters... parameters) {
  std::vector<T> values(count);
  EXPECT_EQ(generate(generator, values.data(), count, parameters...), HIPRAND_STATUS_SUCCESS);
  return {values.begin(), values.end()};
}

TEST(Hiprand, EveryEngineGivesRocrandsStream) {
  for (const auto& [type, engine] : {std::pair{HIPRAND_RNG_PSEUDO_DEFAULT, WHITECAP_XORWOW},
                                     {HIPRAND_RNG_PSEUDO_XORWOW, WHITECAP_XORWOW},
                                     {HIPRAND_RNG_PSEUDO_MRG32K3A, WHITECAP_MRG32K3A},
                                     {HIPRAND_RNG_PSEUDO_PHILOX4_32_10, WHITECAP_PHILOX}}) {
    SCOPED_TRACE(type);
    hiprandGenerator_t generator = nullptr;
    ASSERT_EQ(hiprandCreateGenerator(&generator, type), HIPRAND_STATUS_SUCCESS);
    hiprandSetGeneratorOffset(generator, 5);
    hiprandSetPseudoRandomGeneratorSeed(generator, 1234);
    const auto rocrand = RocrandLanes::make(engine, 1234, 5);

    const std::vector<double> words = rocrand->draw(whitecap_bits(WHITECAP_TYPE_U32), 9);
    EXPECT_EQ(draw<unsigned>(hiprandGenerate, generator, 9), words);
    EXPECT_EQ(draw<double>(hiprandGenerateUniformDouble, generator, 6),
              rocrand->draw(whitecap_uniform(WHITECAP_TYPE_F64, 0, 1, WHITECAP_OPEN_CLOSED), 6));
    EXPECT_THAT(draw<float>(hiprandGenerateNormal, generator, 7, 0.0F, 1.0F),
                Pointwise(DoubleNear(1e-5), rocrand->draw(whitecap_normal(WHITECAP_TYPE_F32, 0, 1), 7)));

    hiprandSetPseudoRandomGeneratorSeed(generator, 1234);
    EXPECT_EQ(draw<unsigned>(hiprandGenerate, generator, 9), words) << "unlike cuRAND, hipRAND rewinds";
    EXPECT_EQ(hiprandDestroyGenerator(generator), HIPRAND_STATUS_SUCCESS);
    EXPECT_EQ(hiprandGenerateSeeds(generator), HIPRAND_STATUS_NOT_INITIALIZED);
  }
}

TEST(Hiprand, SobolPointsGoOneDimensionAfterAnotherAndASettingRewindsThem) {
  hiprandGenerator_t generator = nullptr;
  ASSERT_EQ(hiprandCreateGenerator(&generator, HIPRAND_RNG_QUASI_SOBOL32), HIPRAND_STATUS_SUCCESS);
  hiprandSetGeneratorOffset(generator, 1);
  hiprandSetQuasiRandomGeneratorDimensions(generator, 2);
  EXPECT_THAT(draw<unsigned>(hiprandGenerate, generator, 4), testing::ElementsAre(0x1p31, 0x3p30, 0x1p31, 0x1p30));
  EXPECT_THAT(draw<double>(hiprandGenerateUniformDouble, generator, 2),
              testing::ElementsAre(0.25 + 0x1p-32, 0.75 + 0x1p-32));
  hiprandSetQuasiRandomGeneratorDimensions(generator, 1);
  EXPECT_THAT(draw<float>(hiprandGenerateUniform, generator, 2), testing::ElementsAre(0.5, 0.75));
  float normal = 0;
  EXPECT_EQ(hiprandGenerateNormal(generator, &normal, 1, 0, 1), HIPRAND_STATUS_NOT_IMPLEMENTED);
  hiprandDestroyGenerator(generator);
}

TEST(Hiprand, NarrowValuesFollowTheirDistributions) {
  hiprandGenerator_t generator = nullptr;
  ASSERT_EQ(hiprandCreateGeneratorHost(&generator, HIPRAND_RNG_PSEUDO_PHILOX4_32_10), HIPRAND_STATUS_SUCCESS);
  constexpr std::size_t count = 10000;
  const auto mean = [](const std::vector<double>& x) { return std::accumulate(x.begin(), x.end(), 0.0) / count; };
  // Each tolerance is five standard errors.
  EXPECT_NEAR(mean(draw<unsigned char>(hiprandGenerateChar, generator, count)), 127.5, 3.7);
  EXPECT_NEAR(mean(draw<unsigned short>(hiprandGenerateShort, generator, count)), 32767.5, 946);
  EXPECT_NEAR(mean(draw<half>(hiprandGenerateUniformHalf, generator, count)), 0.5, 0.015);
  EXPECT_NEAR(mean(draw<half>(hiprandGenerateNormalHalf, generator, count, half(-3.5F), half(0.25F))), -3.5, 0.0125);
  EXPECT_NEAR(mean(draw<half>(hiprandGenerateLogNormalHalf, generator, count, half(1.0F), half(0.5F))), std::exp(1.125),
              0.083);
  hiprandDestroyGenerator(generator);
}

}  // namespace
}  // namespace whitecap::test
