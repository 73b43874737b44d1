// Hooks, padding, convolutions and fields against their unfused compositions, and what their plans refuse.
//
// FUSION_SEEDS=FIRST..LAST chooses the random trials.
#include "library/compile/compiler.hpp"
#include "library/device/devices.hpp"
#include "library/support/errors.hpp"
#include "tests/fusion/refusal.hpp"
#include "tests/fusion/trials.hpp"

namespace whitecap::fusion {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

using Floats = Buffer<float>;

class RandomTrials : public testing::TestWithParam<const char*> {
 protected:
  static void expect_right(Trial (*draw)(std::uint64_t, std::int64_t), int count) {
    const std::string place = GetParam();
    const bool on_gpu = place == "device" && device().device() != "cpu";
    int first = 0;
    int last = (on_gpu ? count / 2 : count) - 1;
    if (const char* seeds = std::getenv("FUSION_SEEDS")) {
      ASSERT_EQ(std::sscanf(seeds, "%d..%d", &first, &last), 2);
    }
    for (int seed = first; seed <= last; ++seed) {
      // Each place has its own trials. On the tiny targets a few hundred points take several passes.
      const std::int64_t size = place.starts_with("tiny") ? 1500 : seed % 8 == 0 ? 60000 : 3000;
      EXPECT_EQ(fault_of(draw(seed * 16 + place.size(), size), place), "") << "seed " << seed;
    }
  }
};

TEST_P(RandomTrials, HooksPaddingAndSamplesEqualTheirComposition) { expect_right(fused_trial, 40); }
TEST_P(RandomTrials, ConvolutionsEqualDirectSums) { expect_right(convolution_trial, 40); }
TEST_P(RandomTrials, FieldsEqualTheTransformOfTheirModes) { expect_right(field_trial, 12); }

INSTANTIATE_TEST_SUITE_P(On, RandomTrials, testing::Values("device", "sm_90", "gfx942", "tiny", "tiny-cluster"),
                         [](const auto& place) {
                           std::string name = place.param;
                           std::ranges::replace_if(name, ispunct, '_');
                           return name;
                         });

TEST(Controls, ATrialNoticesAScaleThatIsSlightlyWrong) {
  for (const auto draw : {fused_trial, convolution_trial, field_trial}) {
    Trial trial = draw(1, 100);
    trial.job.settings.scale *= 1.05;
    EXPECT_NE(fault_of(trial, "device"), "");
  }
}

const Problem four_points{WHITECAP_R2C, WHITECAP_F32, {{4, 1, 1}}};

TEST(Hooks, ASpectrogramOfSamplesIsOnePass) {
  const Buffer<std::int16_t> samples(device(), {-32768, 0, 6, 0, 8, 0, 0, 2});
  const Floats window(device(), {0x1p-13F, 1, 0.5F, 1});
  const Floats magnitudes(device(), 9);
  const Plan plan = plan_fused(device(), {WHITECAP_R2C, WHITECAP_F32, {{4, 1, 1}}, {{3, 2, 3}}},
                               {.load_hook = "re *= ((const float*)data)[index[0]]; // No newline ends this.",
                                .store_hook = "re = hypot(re, im) * cos(2 * M_PI); if (data) re = (int16_t)0;",
                                .input_type = WHITECAP_SAMPLES_INT16,
                                .real_output = true});
  plan.execute({.input = samples.data(), .output = magnitudes.data(), .load_data = window.data()});
  EXPECT_THAT(magnitudes.download(), Pointwise(FloatNear(1e-3F), {1, 7, 1, 4, 4, 4, 2, 2, 2}));
  EXPECT_THAT(plan.describe(), HasSubstr("1 pass, 0 bytes"));
}

TEST(Hooks, PlansThatDifferOnlyInTheirHooksKeepTheirOwn) {
  const Floats data(device(), 6);
  for (const int factor : {2, 3, 2}) {
    data.upload({1, 1, 1, 1, 9, 9});
    plan_fused(device(), four_points, {.load_hook = "re *= " + std::to_string(factor) + ";"})
        .execute(data.data(), data.data());
    EXPECT_THAT(data.download(), ElementsAre(4 * factor, 0, 0, 0, 0, 0));
  }
}

const Fusion misspelt{.load_hook = "re = 1;", .store_hook = "re = 1;\n\nim = nonsense;"};
const auto names_the_line = AllOf(ContainsRegex("store_hook.3"), HasSubstr("nonsense"));

TEST(Hooks, AMistakeIsReportedAtItsOwnLine) {
  EXPECT_THAT(refusal([] { plan_fused(device(), four_points, misspelt); }, WHITECAP_COMPILE_ERROR), names_the_line);
}

TEST(Hooks, OnlyUsersHooksNeedACompilerOnTheCpu) {
  const Context cpu("cpu");
  setenv("WHITECAP_CXX", "/no such; compiler", 1);
  EXPECT_THAT(refusal([&] { plan_fused(cpu, four_points, {.load_hook = "im = 77;"}); }, WHITECAP_UNAVAILABLE),
              AllOf(HasSubstr("/no such; compiler"), HasSubstr("WHITECAP_CXX")));
  EXPECT_NO_THROW(plan_fused(cpu, four_points, {.input_lengths = {3}}).prepare());
  EXPECT_NO_THROW(plan_field(cpu, {WHITECAP_F32, {8}, {1}, {0, 99}, {1, 1}}).prepare());
  unsetenv("WHITECAP_CXX");
}

class GpuCompiler : public testing::TestWithParam<const char*> {};

TEST_P(GpuCompiler, TakesHooksAndFieldsAndReportsAMistakesLine) {
  const kernels::Target target = library::parse_target(GetParam());
  const auto compile = [&](const Description& description) {
    for (const std::string& text : sources(description, target)) {
      EXPECT_EQ(library::load_compiler(target.dialect).compile(text, target.name).resources.spill_bytes, 0);
    }
  };
  try {
    compile(Fused{four_points, misspelt});
    FAIL() << "the mistake was not noticed";
  } catch (const library::Error& error) {
    if (error.status() == WHITECAP_UNAVAILABLE) GTEST_SKIP() << error.what();
    EXPECT_THAT(error.what(), names_the_line);
  }
  compile(Fused{{WHITECAP_C2C, WHITECAP_F64, {{64, 1, 1}}, {{100, 32, 64}}},
                {.load_hook = "const double* w = data; if (!data) return; re *= w[index[0]] * sin(M_PI * index[1]);",
                 .store_hook = "re = log10(sqrt(re * re + im * im)) + *(const uint8_t*)data;",
                 .input_type = WHITECAP_SAMPLES_INT8,
                 .real_output = true}});
  compile(Field{WHITECAP_F32, {16, 16}, {1, 1}, {0, 99}, {1, 1}});
  compile(Field{WHITECAP_F32, {256, 256, 256}, {1, 1, 1}, {0, 99}, {1, 1}});
}

INSTANTIATE_TEST_SUITE_P(Of, GpuCompiler, testing::Values("sm_90", "gfx90a"),
                         [](const auto& target) { return target.param; });

TEST(Refusals, NameWhatIsWrongWithAFusion) {
  const auto message = [](const Problem& problem, const Fusion& fusion) {
    return refusal([&] { plan_fused(device(), problem, fusion); });
  };
  EXPECT_THAT(message(four_points, {.input_lengths = {5}}), HasSubstr("5"));
  EXPECT_THAT(message(four_points, {.output_lengths = {4}}), HasSubstr("4"));
  EXPECT_THAT(message(four_points, {.input_lengths = {-1}}), HasSubstr("-1"));
  EXPECT_THAT(message(four_points, {.input_lengths = {1, 1}}), HasSubstr("one length for each axis"));
  EXPECT_THAT(message(four_points, {.input_type = static_cast<whitecap_sample_type>(3)}), HasSubstr("sample type 3"));
  Problem seven_axes = four_points;
  seven_axes.batch_axes.assign(6, {1, 0, 0});
  EXPECT_THAT(refusal([&] { plan_fused(device(), seven_axes, {.load_hook = ";"}); }, WHITECAP_LIMIT_EXCEEDED),
              HasSubstr("6"));
}

TEST(Refusals, NameWhatIsWrongWithAConvolution) {
  const auto message = [](whitecap_convolution_mode mode, whitecap_convolution_axis axis, unsigned flags = 0) {
    return refusal([&] { plan_convolution(device(), {.mode = mode, .axes = {axis}, .flags = flags}); });
  };
  EXPECT_THAT(message(WHITECAP_CIRCULAR, {8, 9, 1, 1, 1}), HasSubstr("9"));
  EXPECT_THAT(message(WHITECAP_VALID, {8, 9, 1, 1, 1}), HasSubstr("9"));
  EXPECT_THAT(message(WHITECAP_FULL, {8, 0, 1, 1, 1}), HasSubstr("0"));
  EXPECT_THAT(message(WHITECAP_FULL, {8, 5, 1, 1, 1, 4}), HasSubstr("period"));
  EXPECT_THAT(message(WHITECAP_FULL, {8, 5, 1, 1, 1}, WHITECAP_FILTER_SPECTRUM), HasSubstr("period"));
  EXPECT_THAT(message(WHITECAP_FULL, {8, 5, 1, 1, 0}), HasSubstr("overlap"));
  EXPECT_THAT(message(WHITECAP_FULL, {8, 5, 1, 1, 1}, 8), HasSubstr("flag 8"));
  EXPECT_THAT(message(static_cast<whitecap_convolution_mode>(5), {8, 5, 1, 1, 1}), HasSubstr("mode 5"));
}

TEST(Refusals, AConvolutionsBadPointersLoseNothing) {
  const Plan plan = plan_convolution(device(), {.mode = WHITECAP_FULL, .axes = {{3, 2, 1, 1, 1}}});
  const std::vector<float> before{1, 2, 3, 10, 1, 0, 0, 0, 0};
  const Floats memory(device(), before);
  float* const x = memory.data();
  const auto execute = [&](float* output, const float* filter) {
    plan.execute({.input = x, .output = output, .filter = filter});
  };
  EXPECT_THAT(refusal([&] { execute(x + 5, nullptr); }), HasSubstr("the filter is null"));
  EXPECT_THAT(refusal([&] { execute(x + 4, x + 3); }), HasSubstr("overlaps the filter"));
  EXPECT_THAT(refusal([&] { execute(x, x + 7); }), HasSubstr("out of place"));
  EXPECT_EQ(memory.download(), before);
  execute(x + 5, x + 3);
  EXPECT_THAT(memory.download(), Pointwise(FloatNear(1e-4F), {1, 2, 3, 10, 1, 10, 21, 32, 3}));
}

}  // namespace
}  // namespace whitecap::fusion
