// Random fields: their definition, their statistics, and what a seed promises.
#include <numbers>

#include "tests/fusion/refusal.hpp"
#include "tests/fusion/trials.hpp"

namespace whitecap::fusion {
namespace {

using kernels::Scalar;
using testing::HasSubstr;

constexpr double turn = 2 * std::numbers::pi;

Strided modes_of(const Field& field, std::uint64_t seed, const Shape& first, const Shape& lengths) {
  Job job{.output = Strided(lengths, static_cast<Scalar>(field.precision), true), .settings = {.seed = seed}};
  Modes modes{field, first};
  for (std::size_t a = 0; a < lengths.size(); ++a) modes.block.push_back({lengths[a], 0, job.output.strides[a]});
  job.description = modes;
  run(job, "device");
  return job.output;
}

/// c(k), by the reference's transform of the field's values.
Signal measured_modes(const Field& field, std::uint64_t seed) {
  Job job{.description = field,
          .output = Strided(field.shape, static_cast<Scalar>(field.precision), false),
          .settings = {.scale = 1 / static_cast<double>(reference::product(field.shape)), .seed = seed}};
  run(job, "device");
  return reference::r2c(job.output.read(), field.shape);
}

void expect_as_defined(Field field, std::uint64_t seed, const Shape& first, const Shape& lengths) {
  for (const whitecap_precision precision : {WHITECAP_F32, WHITECAP_F64}) {
    field.precision = precision;
    const Signal expected = defined_modes(field, seed, first, lengths);
    const reference::Error error = reference::compare(modes_of(field, seed, first, lengths).read(), expected);
    EXPECT_LT(error.largest(), 16 * reference::epsilon(static_cast<Scalar>(precision))) << lengths.back();
  }
}

Field sloping(const Shape& shape, const std::vector<double>& box) {
  return {WHITECAP_F32, shape, box, {0.5, 7, 8.5, 30, 1e12}, {9, 2, 3, 1, 0.5}};
}

TEST(Field, ModesFollowTheirDefinition) {
  expect_as_defined(sloping({8, 6, 10}, {1, 2.5, 3}), 0xfedcba9876543210, {0, 0, 0}, {8, 6, 6});
  expect_as_defined(sloping({7, 9, 5}, {40, 30, 20}), 1, {2, 3, 0}, {5, 4, 3});
  expect_as_defined(sloping({12, 2}, {1, 1}), 2, {0, 0}, {12, 2});
  expect_as_defined(sloping({INT32_MAX}, {5}), 3, {(1 << 30) - 100}, {100});
  expect_as_defined(sloping({INT32_MAX, 1}, {5, 5}), 3, {INT32_MAX - 100, 0}, {100, 1});
}

TEST(Field, TheLargestAndSmallestDrawsFollowTheDefinition) {
  const Field white{WHITECAP_F32, {1 << 19}, {1}, {0, 1e9}, {1, 1}};
  const Signal modes = modes_of(white, 4, {1}, {(1 << 18) - 1}).read();
  const auto [least, most] =
      std::ranges::minmax_element(modes, {}, [](const reference::Complex& z) { return std::norm(z); });
  EXPECT_LT(std::norm(*least), 1e-4);
  EXPECT_GT(std::norm(*most), 10);
  for (const auto extreme : {least, most}) expect_as_defined(white, 4, {extreme - modes.begin() + 1}, {1});
}

TEST(Field, BothPrecisionsGiveTheSameField) {
  Field field = sloping({32, 32, 32}, {1, 1, 1});
  const Signal single = modes_of(field, 8, {0, 0, 0}, {32, 32, 17}).read();
  field.precision = WHITECAP_F64;
  EXPECT_LT(reference::compare(single, modes_of(field, 8, {0, 0, 0}, {32, 32, 17}).read()).relative(),
            3 * reference::epsilon(Scalar::f32));
}

TEST(Field, UnitsOfAnySizeAndTablesOfAnyDensityWork) {
  expect_as_defined({WHITECAP_F32, {6, 6, 6}, {3e24, 3e24, 1e24}, {0, 1e-22}, {1e20, 2e20}}, 5, {0, 0, 0}, {6, 6, 4});
  expect_as_defined({WHITECAP_F32, {8}, {turn}, {0, 0.5, 9, 99}, {1e200, 1, 2, 1e200}}, 5, {0}, {5});
  Field crowded{WHITECAP_F32, {64}, {turn}, {0}, {1}};
  for (int row = 0; row < 5000; ++row) crowded.wavenumbers.push_back(3 + (row - 2500) * 1e-9);
  crowded.wavenumbers.push_back(1e300);
  crowded.power.resize(crowded.wavenumbers.size(), 2);
  expect_as_defined(crowded, 6, {0}, {33});
  Field uneven{WHITECAP_F32, {1 << 14}, {turn}, {0}, {1}};
  for (int row = 0; row < 40; ++row) {
    uneven.wavenumbers.push_back(4000.5 + row);
    uneven.power.push_back(1 + row % 3 * 1e-3);
  }
  expect_as_defined(uneven, 6, {3990}, {60});
}

TEST(Field, ModesOnTheTablesEndsAreInsideIt) {
  for (const double box : {0.1, 0.7, 3.3, 1000.0}) {
    for (const whitecap_precision precision : {WHITECAP_F32, WHITECAP_F64}) {
      const Signal modes =
          modes_of({precision, {32}, {box}, {3 * turn / box, 7 * turn / box}, {1, 2}}, 0, {0}, {17}).read();
      for (int m = 0; m < 17; ++m) EXPECT_EQ(std::abs(modes[m]) > 0, m >= 3 && m <= 7) << box << " " << m;
    }
  }
}

TEST(Field, TheMeasuredSpectrumIsTheOneAskedForOnEveryPlane) {
  const Field field{WHITECAP_F32, {6, 8, 4}, {3, 2, 1.5}, {0, 20}, {21, 1}};
  const Shape halved{6, 8, 3};
  constexpr int seeds = 1000;
  std::vector<double> power(reference::product(halved));
  for (int seed = 0; seed < seeds; ++seed) {
    const Signal modes = measured_modes(field, seed);
    for (std::size_t i = 0; i < power.size(); ++i) power[i] += 9 * static_cast<double>(std::norm(modes[i])) / seeds;
  }
  EXPECT_LT(power[0], 1e-10);
  std::array<double, 3> plane_means{};
  for (Shape index(3); advance(index, halved);) {
    double k = 0;
    bool real = true;
    for (int a = 0; a < 3; ++a) {
      k = std::hypot(k, turn * static_cast<double>(std::min(index[a], field.shape[a] - index[a])) / field.box[a]);
      real = real && 2 * index[a] % field.shape[a] == 0;
    }
    const double ratio = power[flat(index, halved)] / (21 - k);
    EXPECT_NEAR(ratio, 1, 4.5 * std::sqrt((real ? 2.0 : 1.0) / seeds)) << testing::PrintToString(index);
    plane_means[index[2]] += (ratio - 1) / 48;
  }
  for (const double mean : plane_means) EXPECT_NEAR(mean, 0, 4 / std::sqrt(24.0 * seeds));
}

TEST(Field, ModesDrawnInPairsAreThoseDrawnAlone) {
  for (const Field& field : {sloping({64, 64, 64}, {1, 2, 3}), sloping({256, 1026}, {9, 1})}) {
    // The second of a pair has the constant 1 for its last index.
    ASSERT_THAT(sources(field, *kernels::find_target("sm_90"))[0],
                testing::ContainsRegex("= call<field_mode>[^;]*, 1\\);"));
    for (const char* place : {"sm_90", "device"}) EXPECT_EQ(fault_of(trial_of(field, 9), place), "") << place;
  }
}

TEST(Field, TwoResolutionsShareEveryModeBelowTheCoarserNyquist) {
  const Field coarse = sloping({64, 64, 64}, {9, 9, 9});
  const Field fine = sloping({128, 128, 128}, {9, 9, 9});
  const Signal few = measured_modes(coarse, 7);
  const Signal many = measured_modes(fine, 7);
  reference::Error error;
  for (Shape index(3); advance(index, {64, 64, 32});) {
    if (index[0] == 32 || index[1] == 32) continue;
    const Shape same{index[0] + index[0] / 32 * 64, index[1] + index[1] / 32 * 64, index[2]};
    error.add(few[flat(index, {64, 64, 33})], many[flat(same, {128, 128, 65})]);
  }
  EXPECT_LT(error.relative(), 2 * reference::bound(plan::Kind::c2r, Scalar::f32, fine.shape));
  EXPECT_EQ(modes_of(coarse, 7, {33, 0, 0}, {31, 32, 32}).bytes, modes_of(fine, 7, {97, 0, 0}, {31, 32, 32}).bytes);
}

TEST(Field, ModesAreAFormatWithTheSameBitsOnEveryDevice) {
  const auto hash = [](whitecap_precision precision) {
    Field field = sloping({48, 50, 64}, {7, 9, 11});
    field.precision = precision;
    std::uint64_t fnv = 0xcbf29ce484222325;
    // Adding 0 gives a zero one sign.
    for (const reference::Complex& mode : modes_of(field, 2026, {0, 0, 0}, {48, 50, 33}).read()) {
      for (const long double part : {mode.real(), mode.imag()}) {
        fnv = (std::rotl(fnv, 32) ^ std::bit_cast<std::uint64_t>(static_cast<double>(part) + 0.0)) * 0x100000001b3;
      }
    }
    return fnv;
  };
  EXPECT_EQ(hash(WHITECAP_F32), 10288673739491720784U);
  EXPECT_EQ(hash(WHITECAP_F64), 14228563830517875467U);
}

TEST(Field, ALargeOneTakesAboutOneCopyOfWorkspace) {
  setenv("WHITECAP_TARGET", "sm_90", 1);
  const Context hopper("cpu");
  unsetenv("WHITECAP_TARGET");
  for (const std::int64_t n : {500, 512, 1024}) {
    const Plan plan = plan_field(hopper, {WHITECAP_F32, {n, n, n}, {1, 1, 1}, {0, 99}, {1, 1}});
    EXPECT_LE(plan.workspace(), 1.1 * sizeof(float) * std::pow(n, 3)) << n;
  }
}

TEST(Field, RefusalsNameTheCause) {
  const auto message = [](const Field& field, whitecap_status status = WHITECAP_INVALID_ARGUMENT) {
    return refusal([&] { plan_field(device(), field); }, status);
  };
  EXPECT_THAT(message(sloping({}, {})), HasSubstr("rank is 0"));
  EXPECT_THAT(message(sloping({2, 2, 2, 2}, {1, 1, 1, 1})), HasSubstr("rank is 4"));
  EXPECT_THAT(message(sloping({4, 0}, {1, 1})), HasSubstr("axis 1: length 0"));
  EXPECT_THAT(message(sloping({4, 4}, {1, NAN})), HasSubstr("box[1] is nan"));
  EXPECT_THAT(message(sloping({4, 4}, {1})), HasSubstr("for each axis"));
  EXPECT_THAT(message(sloping({4, 4}, {1, 1e-10}), WHITECAP_LIMIT_EXCEEDED), HasSubstr("longest side"));
  EXPECT_THAT(message(sloping({INT64_C(1) << 31}, {1}), WHITECAP_LIMIT_EXCEEDED), HasSubstr("2^31"));
  EXPECT_THAT(message({WHITECAP_F32, {4}, {1}, {1}, {1}}), HasSubstr("at least 2 rows"));
  EXPECT_THAT(message({WHITECAP_F32, {4}, {1}, {1, 2}, {1, -0.5}}), HasSubstr("power[1] is -0.5"));
  EXPECT_THAT(message({WHITECAP_F32, {4}, {1}, {2, 2}, {1, 1}}), HasSubstr("must ascend"));
  EXPECT_THAT(message({WHITECAP_F32, {4}, {1}, {1, 99}, {1, 1e100}}), HasSubstr("range of the precision"));
  EXPECT_THAT(refusal([] {
                modes_of(sloping({8, 8}, {1, 1}), 0, {0, 3}, {8, 3});
              }),
              HasSubstr("axis 1: 3 modes from 3"));
  EXPECT_THAT(refusal([] { plan_field(device(), sloping({8}, {1})).execute(nullptr, nullptr); }),
              HasSubstr("output is null"));
}

}  // namespace
}  // namespace whitecap::fusion
