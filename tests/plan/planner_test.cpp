// What the planner promises about passes, workspace and limits. Its plans' results are tested in tests/accuracy.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "kernels/fft/generator.hpp"
#include "kernels/fft/layout.hpp"
#include "kernels/support/numbers.hpp"
#include "plan/algorithms/rader.hpp"
#include "plan/algorithms/recipe.hpp"
#include "plan/cost/demand.hpp"
#include "plan/search/schedule.hpp"
#include "plan/search/search.hpp"
#include "plan/search/tiling.hpp"

namespace whitecap::plan {
namespace {

using kernels::Scalar;
using testing::HasSubstr;
using testing::ThrowsMessage;
using Shape = std::vector<std::int64_t>;

/// Row-major, with real rows padded so that it also runs in place.
Problem dense(Kind kind, const Shape& shape, std::int64_t batch = 1, Scalar precision = Scalar::f32) {
  Problem problem{.kind = kind, .precision = precision};
  Axis next{batch, 1, 1};
  for (auto n = shape.rbegin(); n != shape.rend(); ++n) {
    problem.axes.insert(problem.axes.begin(), {*n, next.input_stride, next.output_stride});
    const bool halved = is_halved(kind) && n == shape.rbegin();
    next.input_stride *= halved ? (*n / 2 + 1) * (kind == Kind::r2c ? 2 : 1) : *n;
    next.output_stride *= halved ? (*n / 2 + 1) * (kind == Kind::c2r ? 2 : 1) : *n;
  }
  problem.batch = {next};
  return problem;
}

Schedule schedule(const Problem& problem, const char* target = "sm_90", const Request& request = {}) {
  validate(problem);
  return make_schedule(problem, kernels::find_target(target).value_or(kernels::Target{}), request);
}

TEST(Passes, HoldSeveralAxesAndSplitOthers) {
  for (const char* target : {"sm_90", "sm_80", "gfx90a"}) {
    EXPECT_EQ(schedule(dense(Kind::c2c, {64, 64}, 4096), target).passes.size(), 1) << target;
    EXPECT_EQ(schedule(dense(Kind::c2c, {16, 16, 16}, 4096), target).passes.size(), 1) << target;
    EXPECT_THAT(describe(schedule(dense(Kind::c2c, {128, 128, 128}, 32), target)),
                testing::EndsWith("2 passes, 0 bytes of workspace\n"));
  }
}

TEST(Passes, AreNotAddedForRealDataOrPrimes) {
  for (const Kind kind : {Kind::r2c, Kind::c2r, Kind::r2r})
    EXPECT_EQ(schedule(dense(kind, {4096}, 4096)).passes.size(), 1);
  for (const int prime : {127, 509, 1009, 4099})
    EXPECT_EQ(schedule(dense(Kind::c2c, {prime}, 8192)).passes.size(), 1) << prime;
  EXPECT_EQ(schedule(dense(Kind::c2c, {1000003}, 8)).passes.size(), 3);
}

TEST(Passes, PrefetchOnlyWhatTheCacheCannotHold) {
  for (const Scalar precision : {Scalar::f32, Scalar::bf16}) {
    EXPECT_GT(schedule(dense(Kind::c2c, {512}, 1 << 17, precision)).passes.at(0).pass.lookahead, 0);
    EXPECT_EQ(schedule(dense(Kind::c2c, {512}, 1 << 10, precision)).passes.at(0).pass.lookahead, 0);
  }
}

TEST(Passes, OfSixteenBitDataTakeNoTinyTiles) {
  const kernels::Pass pass = schedule(dense(Kind::c2c, {512}, 1 << 17, Scalar::bf16)).passes.at(0).pass;
  EXPECT_GE(pass.spectators.at(0).width, 4);  // Half that width takes half as long again.
}

TEST(Passes, OverHalfASpectrumHaveTilesThatStartOnSectors) {
  const kernels::Pass pass = schedule(dense(Kind::r2c, {1024, 1024}, 128)).passes.at(1).pass;
  ASSERT_EQ(pass.merged.size(), 1);
  EXPECT_EQ(pass.merged[0].weight, 513);
  for (const Traffic& side : demand_of(pass, 32).traffic) EXPECT_GE(side.alignment, 32);
}

TEST(Exchanges, SendOtherBlocksWholeRuns) {
  const Problem problem = normalised(dense(Kind::c2c, {256, 128}, 2048));
  const kernels::Target target = *kernels::find_target("sm_90");
  const std::vector<Candidate> candidates = search(problem, target, {});
  int seen = 0;
  for_each_tiling(candidates[0].untiled_passes.at(0), target, [&](const kernels::Pass& pass, const Demand&) {
    if (!describe(pass).starts_with("stages 32 || 32 | 4 8, 1 wide, clusters of 8")) return;
    const std::vector<Digit>& lanes = pass.stages[0].lanes;
    const Sum address = kernels::exchange_layout(pass, pass.stages[0], pass.stages[1], 8, 1 << 20).address;
    EXPECT_EQ(std::ranges::find(address, lanes[0], &kernels::Term::digit)->weight, 1);
    EXPECT_EQ(std::ranges::find(address, lanes[1], &kernels::Term::digit)->weight, pass.sizes[lanes[0]]);
    ++seen;
  });
  EXPECT_GT(seen, 0);
}

TEST(Rader, HasTwiddlesOnlyBetweenRadicesWithACommonFactor) {
  const auto twiddles = [](const std::vector<std::int64_t>& radices) {
    Sizes sizes{1009, 1009};
    std::int64_t count = 0;
    for (const kernels::Stage& stage : rader_stages(sizes, {0, 1}, radices))
      count +=
          std::ranges::count_if(stage.steps, [](const Step& s) { return std::holds_alternative<kernels::Twiddle>(s); });
    return count;
  };
  EXPECT_EQ(twiddles({16, 9, 7}), 0);
  EXPECT_EQ(twiddles({12, 7, 12}), 2);
  EXPECT_EQ(twiddles({4, 9, 28}), 2);
  EXPECT_EQ(twiddles({8, 21, 6}), 4);
}

TEST(Bluestein, NeedsAShorterPeriodForRealValues) {
  EXPECT_EQ(std::ranges::min(chirp_periods(683, true)), 1024);
  EXPECT_GT(std::ranges::min(chirp_periods(684, true)), 1024);
  EXPECT_EQ(std::ranges::min(chirp_periods(513)), 1024);
  EXPECT_GT(std::ranges::min(chirp_periods(514)), 1024);
}

TEST(Passes, UseClustersOnlyWhereTheTargetHasThem) {
  const Problem problem = dense(Kind::c2c, {32768}, 2048);
  EXPECT_GT(schedule(problem).passes.at(0).pass.cluster, 1);
  for (const ScheduledPass& scheduled : schedule(problem, "sm_80").passes) EXPECT_EQ(scheduled.pass.cluster, 1);
}

TEST(Passes, KeepWithinEveryTargetsLimits) {
  for (const std::string& name : kernels::target_names()) {
    const kernels::Target target = kernels::find_target(name).value_or(kernels::Target{});
    for (const Problem& problem : {dense(Kind::c2c, {8192}, 999, Scalar::f64), dense(Kind::r2c, {224, 224}, 999),
                                   dense(Kind::c2c, {8191}, 999)}) {
      for (const ScheduledPass& scheduled : schedule(problem, name.c_str()).passes) {
        const kernels::Program program = kernels::generate(scheduled.pass, target).program;
        EXPECT_LE(program.threads, target.max_threads) << name;
        EXPECT_LE(program.shared_bytes, target.shared_bytes_for(program.resident)) << name;
      }
    }
  }
}

TEST(Search, PassesOverNoTilingThatIsCheaperThanItsChoice) {
  for (const char* name : {"sm_90", "gfx90a"}) {
    const kernels::Target target = kernels::find_target(name).value_or(kernels::Target{});
    for (const Problem& problem : {dense(Kind::c2c, {1000}, 999), dense(Kind::r2c, {360, 512}, 9),
                                   dense(Kind::c2c, {1009}, 999, Scalar::f64), dense(Kind::c2c, {1 << 20}, 2)}) {
      const Candidate best = search(normalised(problem), target, {}).at(0);
      for (const UntiledPass& untiled : best.untiled_passes) {
        double least = Tiling().cycles;
        for_each_tiling(untiled, target, [&](const kernels::Pass&, const Demand& demand) {
          least = std::min(least, cycles(demand, target));
        });
        EXPECT_EQ(cheapest_tilings({&untiled}, target).at(0).cycles, least) << name;
      }
    }
  }
}

TEST(Workspace, IsAtMostOneCopyForSmoothLengths) {
  for (const Kind kind : {Kind::c2c, Kind::r2c, Kind::c2r}) {
    for (const Shape& shape : {Shape{1 << 22}, {1000, 3000}, {360, 360, 360}, {2000000, 6}, {30, 40, 50, 60}}) {
      for (const bool in_place : {false, true}) {
        const Problem problem = dense(kind, shape);
        const std::int64_t copy = std::max(input_span(problem).end, output_span(problem).end);
        // A real axis that is cut carries both of its self-mirrored columns in full.
        const std::int64_t surplus = kind != Kind::c2c && shape.size() == 1 ? copy / 256 : 0;
        EXPECT_LE(schedule(problem, "sm_90", {.in_place = in_place}).workspace_bytes, copy + surplus);
      }
    }
  }
}

TEST(Workspace, StaysUnder256MiBUnlessOneTransformNeedsMore) {
  EXPECT_LE(schedule(dense(Kind::c2c, {1000003}, 500)).workspace_bytes, 256 << 20);
  const Schedule large = schedule(dense(Kind::c2c, {1 << 26}, 4), "sm_90", {.in_place = true});
  EXPECT_EQ(large.workspace_bytes, 512 << 20);
  EXPECT_EQ(large.loop.entries_at_once, 1);
}

TEST(Workspace, ALimitMakesThePlannerKeepAxesWhole) {
  const Request none{.in_place = true, .workspace_limit = 0};
  EXPECT_EQ(schedule(dense(Kind::c2c, {512, 512, 512}), "sm_80", none).passes.size(), 3);
  EXPECT_THAT([&] { schedule(dense(Kind::c2c, {1 << 22}), "sm_80", none); },
              ThrowsMessage<std::length_error>(HasSubstr("needs 33554432 bytes of workspace, and the limit is 0")));
}

TEST(Limits, ProblemsRightAtThemArePlanned) {
  EXPECT_FALSE(schedule(dense(Kind::c2c, {max_elements})).passes.empty());
  EXPECT_FALSE(schedule(dense(Kind::c2c, {963761198400})).passes.empty());   // It has 6720 divisors.
  EXPECT_FALSE(schedule(dense(Kind::r2c, {1099511627689})).passes.empty());  // The last prime.
  EXPECT_FALSE(schedule(dense(Kind::c2c, Shape(40, 2))).passes.empty());
  EXPECT_FALSE(schedule(dense(Kind::r2r, Shape(25, 3))).passes.empty());
}

TEST(Limits, ProblemsPastThemAreRefusedByName) {
  EXPECT_THAT(
      [] {
        validate(dense(Kind::c2c, {1 << 20, 1 << 20}, 2));
      },
      ThrowsMessage<std::length_error>(HasSubstr("batch axis 0: length 2 takes the problem past")));
  EXPECT_THAT([] { validate(dense(Kind::c2c, Shape(max_axes, 1))); },
              ThrowsMessage<std::length_error>(HasSubstr("65 axes")));
}

TEST(Overlap, IsFoundExactlyInInterleavedLayouts) {
  std::mt19937 random(1);
  int interleaved = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::vector<Extent> axes(1 + random() % 4);
    std::vector<std::int64_t> places{0};
    for (Extent& axis : axes) {
      axis = {1 + static_cast<std::int64_t>(random() % 4), static_cast<std::int64_t>(random() % 41) - 20};
      const std::size_t count = places.size();
      for (std::size_t i = 0; i < count * (axis.length - 1); ++i) places.push_back(places[i] + axis.stride);
    }
    const bool distinct = std::set(places.begin(), places.end()).size() == places.size();
    ASSERT_EQ(!find_overlap(axes), distinct) << "trial " << trial;
    interleaved += distinct && axes.size() == 4 ? 1 : 0;
  }
  EXPECT_GT(interleaved, 100);
}

TEST(FastLengths, AreTheNextWithNoFactorAbove7) {
  std::int64_t next = 5040;
  for (std::int64_t n = next; n > 1; --n) {
    if (kernels::prime_factors(n).back() <= 7) next = n;
    ASSERT_EQ(next_fast_length(n), next);
  }
}

}  // namespace
}  // namespace whitecap::plan
