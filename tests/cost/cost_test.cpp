// The cost model counts what a kernel really does, and chooses well among tilings that have been timed.
#include <gtest/gtest.h>

#include <fstream>

#include "kernels/fft/generator.hpp"
#include "kernels/support/numbers.hpp"
#include "plan/cost/demand.hpp"
#include "plan/search/schedule.hpp"
#include "tests/accuracy/case.hpp"
#include "tests/accuracy/checking.hpp"
#include "tests/cost/samples.hpp"

namespace whitecap::cost {
namespace {

const kernels::Target hopper = accuracy::target_named("sm_90");

Problems samples(const std::string& name) {
  std::ifstream table(SAMPLES "/" + name);
  return read_problems(table);
}

/// With this blur the model's choices are all but random, which the tests must notice.
constexpr double blind = 100;

TEST(Weights, ChooseTilingsWithinThreePercentOfTheFastestTimed) {
  for (const auto& [file, weights] : {std::pair{"transforms.tsv", plan::transform_weights},
                                      {"left_out.tsv", plan::transform_weights},
                                      {"pipelines.tsv", plan::pipeline_weights}}) {
    const Problems problems = samples(file);
    ASSERT_GT(problems.size(), 30) << file;
    EXPECT_LT(regret(problems, hopper, weights).pass, 0.03) << file;
    EXPECT_GT(regret(problems, hopper, weights, blind).pass, 0.03) << file;
  }
}

TEST(Weights, ChooseWholePlansWithinFourPercentOnProblemsLeftOutOfTheFit) {
  const Problems problems = samples("left_out.tsv");
  EXPECT_LT(regret(problems, hopper, plan::transform_weights).problem, 0.04);
  EXPECT_GT(regret(problems, hopper, plan::transform_weights, blind).problem, 0.04);
}

/// What the checker counts in the first tile of a pass, on arrays of zeros.
kernels::Profile first_tile(const plan::Problem& problem, const plan::Schedule& schedule, std::size_t wanted) {
  std::vector<std::byte> input(input_span(problem).end);
  std::vector<std::byte> output(output_span(problem).end);
  std::vector<std::byte> workspace(schedule.workspace_bytes);
  kernels::Profile profile;
  plan::launch_all(schedule, {.input = input.data(), .output = output.data(), .workspace = workspace.data()},
                   [&](std::size_t p, std::int64_t, kernels::Arguments& arguments) {
                     if (p != wanted) return;
                     kernels::Pass forwards = schedule.passes[p].pass;
                     forwards.backwards = false;
                     kernels::Kernel kernel = kernels::generate(forwards, hopper);
                     arguments.pointers[kernels::tables_pointer] = kernel.tables.data();
                     kernels::run_checked(kernel.program, arguments, 1,
                                          accuracy::regions_of(arguments, {input, output, workspace, kernel.tables}),
                                          &profile);
                   });
  return profile;
}

class RealPlans : public testing::TestWithParam<const char*> {};

TEST_P(RealPlans, HaveFewBankConflictsAndTheCountsThatTheModelExpects) {
  const plan::Problem problem = accuracy::parse_case(GetParam()).problem;
  const plan::Schedule schedule = plan::make_schedule(problem, hopper, {});
  for (std::size_t p = 0; p < schedule.passes.size(); ++p) {
    const kernels::Pass& pass = schedule.passes[p].pass;
    SCOPED_TRACE(plan::describe(pass));
    const kernels::Profile counted = first_tile(problem, schedule, p);
    const plan::Demand demand = plan::demand_of(pass, hopper.wave);
    const auto a_block = [&](std::int64_t count) { return static_cast<double>(count) / pass.cluster; };
    // The model's bytes are those of the average tile, and the first tile is never ragged.
    double filled = 1;
    for (const auto& [digit, width] : pass.spectators)
      filled *=
          static_cast<double>(pass.sizes[digit]) / static_cast<double>(kernels::round_up(pass.sizes[digit], width));
    EXPECT_LE(a_block(counted.bank_conflicts), 0.2 * a_block(counted.shared_wavefronts));
    EXPECT_NEAR(a_block(counted.real_operations) / demand.arithmetic, 1, 0.15);
    EXPECT_NEAR(a_block(counted.loaded_bytes) / demand.traffic[0].bytes, 1 / filled, 0.01);
    EXPECT_NEAR(a_block(counted.stored_bytes) / demand.traffic[1].bytes, 1 / filled, 0.01);
  }
}

INSTANTIATE_TEST_SUITE_P(OfHopper, RealPlans,
                         testing::Values("c2c f32 axes=64 batch=65536", "c2c f32 axes=1024 batch=4096",
                                         "c2c f64 axes=4096 batch=512", "c2c f32 axes=1000 batch=4000",
                                         "c2c f32 axes=2187 batch=2000", "c2c f32 axes=256,256 batch=64",
                                         "c2c f32 axes=128,128,128 batch=2", "c2c f32 axes=1048576 batch=4",
                                         "r2c f32 axes=4096 batch=2048", "c2r f32 axes=512,512 batch=32",
                                         "r2c f64 axes=360,360 batch=32"));

}  // namespace
}  // namespace whitecap::cost
