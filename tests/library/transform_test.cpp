// Plans of SciPy's transforms, their adjoints and their facts; problems from shapes; and the names of kinds.
#include <cmath>
#include <numeric>
#include <random>

#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Pointwise;
using Numbers = std::vector<double>;
constexpr whitecap_status invalid = WHITECAP_INVALID_ARGUMENT;

class Transforms : public testing::Test {
 protected:
  Context context;

  [[nodiscard]] Numbers run(const Plan& plan, Numbers input, std::size_t outputs, bool in_place = false) const {
    input.resize(std::max(input.size(), outputs));
    const Buffer<double> from(context, input);
    const Buffer<double> to = in_place ? from : Buffer<double>(context, Numbers(outputs, NAN));
    plan.execute({.input = from.data(), .output = to.data()});
    Numbers result = to.download();
    result.resize(outputs);
    return result;
  }

  static ArrayProblem doubles(ArrayProblem problem, bool complex = false) {
    problem.precision = WHITECAP_F64;
    problem.dtype = complex ? WHITECAP_COMPLEX128 : WHITECAP_FLOAT64;
    return problem;
  }

  static std::size_t numbers_in(const std::vector<std::int64_t>& shape, whitecap_dtype dtype) {
    return std::reduce(shape.begin(), shape.end(), dtype == WHITECAP_COMPLEX128 ? 2 : 1, std::multiplies{});
  }
};

TEST_F(Transforms, HaveScipysValues) {
  const auto expect = [&](const ArrayProblem& problem, const Numbers& input, const Numbers& expected) {
    for (const bool in_place : {false, true})
      EXPECT_THAT(run(plan_transform(context, problem), input, expected.size(), in_place),
                  Pointwise(DoubleNear(1e-8), expected));
  };
  const Numbers ramp{1, 2, 3, 4};
  const Numbers spectrum{10, 0, -2, 2, -2, 0};
  expect(doubles({.norm = WHITECAP_NORM_ORTHO, .axes = {0}, .shape = {4}}), ramp, {5, 0, -1, 1, -1, 0, -1, -1});
  expect(doubles({.kind = WHITECAP_R2C, .axes = {-1}, .lengths = {4}, .shape = {2}}), ramp, {3, 0, 1, -2, -1, 0});
  expect(doubles({.kind = WHITECAP_C2R, .direction = WHITECAP_INVERSE, .axes = {0}, .shape = {3}}, true), spectrum,
         ramp);
  expect(doubles({.kind = WHITECAP_C2R, .axes = {0}, .shape = {3}}, true), spectrum, {4, 16, 12, 8});
  expect(doubles({.kind = WHITECAP_R2R,
                  .norm = WHITECAP_NORM_ORTHO,
                  .axes = {0},
                  .r2r_kinds = {WHITECAP_DCT2},
                  .orthogonalize = true,
                  .shape = {4}}),
         ramp, {5, -2.230442497, 0, -0.158512668});
}

TEST_F(Transforms, AdjointsPassTheDotTest) {
  std::mt19937 engine(1);
  const auto noise = [&](std::size_t count) {
    Numbers values(count);
    for (double& value : values) value = std::normal_distribution()(engine);
    return values;
  };
  const auto dot = [](const Numbers& a, const Numbers& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const std::vector<std::int64_t> shape{5, 3, 4};
  for (const ArrayProblem& problem :
       {doubles({.direction = WHITECAP_INVERSE, .axes = {0, 2}, .shape = shape, .input_strides = {1, 5, 15}}, true),
        doubles({.axes = {2, 1}, .lengths = {6, 2}, .shape = shape}, true),
        doubles({.kind = WHITECAP_R2C, .norm = WHITECAP_NORM_ORTHO, .axes = {0, 2}, .shape = shape}),
        doubles({.kind = WHITECAP_C2R, .axes = {1}, .lengths = {5}, .shape = shape}, true),
        doubles({.kind = WHITECAP_R2R, .axes = {0, 1}, .r2r_kinds = {WHITECAP_DCT1, WHITECAP_DST2}, .shape = shape})}) {
    whitecap_array output{};
    const Plan plan = plan_transform(context, problem, &output);
    const Numbers x = noise(numbers_in(shape, problem.dtype));
    const Numbers y = noise(numbers_in({output.shape, output.shape + output.rank}, output.dtype));
    const Numbers image = run(plan, x, y.size());
    EXPECT_NEAR(dot(y, image), dot(run(adjoint(plan), y, x.size()), x), 1e-10) << problem.kind;
    EXPECT_EQ(run(adjoint(adjoint(plan)), x, y.size()), image);
  }
}

TEST_F(Transforms, FactsAreThoseOfTheDescription) {
  const Plan plan = plan_transform(context, {.direction = WHITECAP_INVERSE, .axes = {0, 1}, .shape = {1024, 4096}});
  const whitecap_facts facts = plan.facts(WHITECAP_IN_PLACE);
  EXPECT_EQ(facts.scale, 0x1p-22);
  EXPECT_THAT(plan.describe(WHITECAP_IN_PLACE),
              testing::EndsWith("\n" + std::to_string(facts.passes) + " passes, " +
                                std::to_string(facts.workspace_bytes) + " bytes of workspace\n"));
}

TEST_F(Transforms, KeepToTheWorkspaceLimitThatTheyWereMadeUnder) {
  const ArrayProblem converting = doubles({.axes = {1}, .shape = {8, 1 << 18}});
  const Plan unlimited = plan_transform(context, converting);
  const std::size_t whole = plan_transform(context, converting).workspace(WHITECAP_IN_PLACE);
  constexpr std::size_t copy = sizeof(double) * 8 << 18;
  ASSERT_GE(whole, copy);

  context.set_workspace_limit(copy - 1);
  EXPECT_EQ(unlimited.workspace(WHITECAP_IN_PLACE), whole);
  const Plan limited = plan_transform(context, converting);
  context.set_workspace_limit(SIZE_MAX);
  std::size_t bytes = 0;
  EXPECT_REFUSED(whitecap_plan_workspace(limited.get(), WHITECAP_IN_PLACE, &bytes), WHITECAP_LIMIT_EXCEEDED,
                 "a copy of its input");
}

TEST_F(Transforms, RefusalsNameTheCause) {
  const auto expect = [&](const ArrayProblem& problem, const char* cause) {
    const whitecap_array_problem view = problem.view();
    whitecap_plan* plan = nullptr;
    EXPECT_NE(whitecap_plan_transform(context.get(), &view, nullptr, &plan), WHITECAP_SUCCESS);
    EXPECT_THAT(whitecap_last_error(), testing::HasSubstr(cause));
  };
  expect({.axes = {0, -2}, .shape = {4, 4}}, "axis 0 is repeated");
  expect({.kind = WHITECAP_R2C, .axes = {0}, .shape = {4}}, "must be real");
  expect({.kind = WHITECAP_R2R, .axes = {0}, .shape = {4}}, "r2r_kinds is null");
  expect({.axes = {0}, .lengths = {INT64_MAX}, .shape = {4}}, "2^40");
  expect({.axes = {0}, .shape = {4, 4}, .output_strides = {2, 1}}, "output stride 2 makes elements overlap");
  expect({.axes = {0}, .dtype = WHITECAP_COMPLEX128, .shape = {4}}, "would round an input of complex128");
  expect({.axes = {0}, .shape = {4}, .flags = WHITECAP_TUNE}, "flag 8");

  const Job job(context, 1);
  const Plan forward = plan_transform(context, {.axes = {0}, .shape = {Job::length}});
  EXPECT_REFUSED(whitecap_execute(forward.get(), job.data(), job.data(), WHITECAP_INVERSE, nullptr), invalid,
                 "made for the forward direction");
  EXPECT_TRUE(job.is_untouched());
  whitecap_plan* none = nullptr;
  EXPECT_REFUSED(whitecap_plan_adjoint(Job::plan(context).get(), &none), invalid, "whitecap_plan_transform");
  const Plan samples = plan_transform(context, {.axes = {0}, .dtype = WHITECAP_INT16, .shape = {4}});
  EXPECT_REFUSED(whitecap_plan_adjoint(samples.get(), &none), invalid, "int16 has no adjoint");
}

TEST_F(Transforms, OfManyShortAxesHaveAPlan) {
  std::vector<int> axes(21);
  std::iota(axes.begin(), axes.end(), 0);
  Problem problem{.kind = WHITECAP_R2R, .r2r_kinds = std::vector(axes.size(), WHITECAP_DCT4)};
  problem.set_shape(std::vector<std::int64_t>(axes.size(), 2), axes);
  EXPECT_GT(Plan(context, problem).facts().passes, 0);
  EXPECT_THAT(explain(problem.view(), "sm_90"), testing::HasSubstr("bytes of workspace"));
}

TEST(Problems, TakeTheirAxesFromAShape) {
  Problem problem{WHITECAP_R2C};
  problem.set_shape({2, 6, 5}, {-1, 1});
  EXPECT_THAT(problem.axes, ElementsAre(FieldsAre(5, 1, 1), FieldsAre(6, 5, 5)));
  EXPECT_THAT(problem.batch_axes, ElementsAre(FieldsAre(2, 30, 20)));
  problem.set_shape({2, 6}, {1}, {}, {-4, 1}, WHITECAP_IN_PLACE);
  EXPECT_THAT(problem.batch_axes, ElementsAre(FieldsAre(2, 8, -4)));
  EXPECT_THROW(problem.set_shape({2, 6}, {2}), Error);
  EXPECT_THROW(problem.set_shape({2, 6}, {1, -1}), Error);
}

TEST(Names, EndWithNull) {
  EXPECT_STREQ(whitecap_kind_name(WHITECAP_R2R), "r2r");
  EXPECT_STREQ(whitecap_r2r_kind_name(WHITECAP_DST1), "dst1");
  EXPECT_STREQ(whitecap_precision_name(WHITECAP_BF16), "bf16");
  EXPECT_EQ(whitecap_kind_name(static_cast<whitecap_kind>(4)), nullptr);
  EXPECT_EQ(whitecap_r2r_kind_name(static_cast<whitecap_r2r_kind>(-1)), nullptr);
}

}  // namespace
}  // namespace whitecap::test
