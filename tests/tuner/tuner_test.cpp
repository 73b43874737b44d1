// The tuner's check and verdict, and what plans make of wisdom.
#include "library/tune/tuner.hpp"

#include <numeric>
#include <random>

#include "library/fft/planner.hpp"
#include "tests/library/support.hpp"
#include "tests/tuner/scripted_trial.hpp"

namespace whitecap::test {
namespace {

using kernels::Scalar;
using library::Digest;
using library::Variant;
using plan::Choices;
using plan::Kind;
using testing::HasSubstr;

/// A Job in place, on a target so small that it takes several passes.
class Tuner : public testing::Test {
 protected:
  [[nodiscard]] Choices rival() const { return retiled(entrants.packings.at(0), opened->target()); }

  library::Tuning verdict(const std::function<double()>& factor, bool wrong = false) {
    ScriptedTrial trial(*opened, problem, true);
    trial.favoured = rival();
    trial.factor = factor;
    trial.wrong = wrong;
    return library::measure(*opened, entrants, trial,
                            [&](int /*step*/, int /*steps*/, const std::string& finding) { findings += finding; });
  }

  void teach(const Choices& passes) const {
    library::planner_of(*opened).wisdom().add(wisdom_name(problem), request, {passes});
  }

  [[nodiscard]] std::string described(const Choices& passes) const {
    return plan::describe(plan::recall(entrants.packings, opened->target(), passes).value());
  }

  FreshCache cache;
  const std::filesystem::path path = cache.folder / "new folder" / "wisdom";
  Setting named{"WHITECAP_WISDOM", path};
  const Context context = cramped_context("cpu");
  const std::shared_ptr<library::Context> opened = library::context_of(context.get());
  const plan::Problem problem{.axes = {{Job::length, 1, 1}}, .batch = {{2, Job::length, Job::length}}};
  const plan::Request request{.in_place = true};
  const library::Entrants entrants = library::entrants_of(problem, opened->target(), request);
  const std::string usual = plan::describe(entrants.usual);
  std::string findings;
};

TEST_F(Tuner, CombinesTheFastestTilingOfEachPass) {
  const library::Tuning tuning = verdict([] { return 0.5; });
  EXPECT_GT(tuning.passes.size(), 1U);
  EXPECT_EQ(tuning.passes, rival());
  EXPECT_LT(tuning.seconds, tuning.model_seconds);
}

TEST_F(Tuner, DeclinesANarrowWinAndAnUnsteadyOne) {
  EXPECT_THAT(verdict([] { return 0.98; }).passes, testing::IsEmpty());
  std::mt19937 engine;
  EXPECT_THAT(verdict([&] { return engine() % 3 == 0 ? 3 : 0.5; }).passes, testing::IsEmpty());
}

TEST_F(Tuner, LeavesOutAFastCandidateWithAWrongResult) {
  EXPECT_NE(verdict([] { return 0.5; }, true).passes, rival());
  EXPECT_THAT(findings, HasSubstr("its result differs"));
}

TEST_F(Tuner, TheCheckPassesEveryAlternativeAndFailsAFault) {
  const std::vector<std::pair<plan::Problem, bool>> cases{
      {{Kind::c2c, Scalar::f32, {{360, -2, 3}}, {{2, 720, -1100}}, true, true}, false},
      {{Kind::c2c, Scalar::f64, {{67, 1, 1}}}, true},
      {{Kind::r2c, Scalar::bf16, {{12, 22, 11}, {20, 1, 1}}}, true},
      {{Kind::c2r, Scalar::f16, {{12, 11, 22}, {20, 1, 1}}}, true},
      {{Kind::r2r, Scalar::f32, {{30, 1, 1, plan::Symmetry::dst2}}, {{2, 3'000'000, 3'000'000}}}, false}};
  for (const auto& [varied, in_place] : cases) {
    const plan::Request placed{.in_place = in_place};
    library::Trial trial(*opened, varied, in_place);
    const auto digest = [&](const plan::Schedule& schedule) { return trial.digest(Variant(*opened, schedule, "")); };
    plan::Schedule schedule = plan::make_schedule(varied, opened->target(), placed);
    SCOPED_TRACE(plan::describe(schedule));
    const library::Expectation expected = trial.expect(Variant(*opened, schedule, ""));
    for (const plan::Candidate& packing : plan::alternatives(varied, opened->target(), placed)) {
      const Choices passes = retiled(packing, opened->target());
      EXPECT_TRUE(expected.admits(digest(plan::recall({&packing, 1}, opened->target(), passes).value())));
    }
    EXPECT_FALSE(expected.admits(digest({}))) << "nothing was written";
    for (const double factor : {varied.precision == Scalar::f64   ? 1 + 1e-13
                                : varied.precision == Scalar::f32 ? 1.0001
                                                                  : 1.05,
                                double{NAN}}) {
      Digest scaled = expected.digest;
      for (double& sum : scaled.back()) sum *= factor;
      EXPECT_FALSE(expected.admits(scaled)) << factor;
    }
  }
}

TEST_F(Tuner, WisdomChangesLaterPlansAndNotEarlierOnes) {
  const Plan before = Job::plan(context);
  teach(rival());
  const Plan after = Job::plan(context);
  EXPECT_EQ(before.describe(WHITECAP_IN_PLACE), usual);
  EXPECT_EQ(after.describe(WHITECAP_IN_PLACE), described(rival()));
  EXPECT_NE(after.describe(WHITECAP_IN_PLACE), usual);
  EXPECT_EQ(after.describe(WHITECAP_OUT_OF_PLACE), before.describe(WHITECAP_OUT_OF_PLACE));
  const Job job(context, 1);
  ASSERT_EQ(job.run(after), WHITECAP_SUCCESS);
  EXPECT_TRUE(job.is_right());
}

TEST_F(Tuner, WisdomReachesOtherContextsOfTheSameDeviceOnly) {
  teach(rival());
  std::string text = export_wisdom(context);
  const auto imported = [&] {
    const Context other = cramped_context("cpu");
    import_wisdom(other, text);
    return Job::plan(other).describe(WHITECAP_IN_PLACE);
  };
  EXPECT_EQ(imported(), described(rival()));
  text.insert(text.find("\ntarget"), " Pro");
  EXPECT_EQ(imported(), usual);
  save_wisdom(context);
  EXPECT_EQ(Job::plan(cramped_context("cpu")).describe(WHITECAP_IN_PLACE), described(rival()));
}

TEST_F(Tuner, PassesThatThePlannerDoesNotKnowAreSkippedAndKept) {
  teach({plan::parse_choice("stages=512 widths=1 cluster=1 threads=1 resident=99")});
  EXPECT_EQ(Job::plan(context).describe(WHITECAP_IN_PLACE), usual);
  save_wisdom(context);
  EXPECT_THAT(export_wisdom(Context("cpu")), HasSubstr("resident=99"));
}

TEST_F(Tuner, TheFlagTunesEachPossiblePlacementOnce) {
  const Problem strided{.kind = WHITECAP_R2C, .axes = {{12, 2, 1}}, .flags = WHITECAP_TUNE};  // Not in place.
  const Problem dense{.axes = {{4, 1, 1}}, .flags = WHITECAP_TUNE};
  const Context device = cramped_context();
  const Plan ignored(device, strided);
  const Plan tuned(device, dense);
  const Buffer<std::complex<float>> data(device, Values{0, 1, 0, 0});
  tuned.execute(data.data(), data.data());
  EXPECT_EQ(data.download(), (Values{1, {0, -1}, -1, {0, 1}}));
  EXPECT_EQ(plan::parse_wisdom(export_wisdom(cramped_context())).entries.size(), 3U);

  const auto long_ago = std::filesystem::last_write_time(path) - std::chrono::hours(1);
  std::filesystem::last_write_time(path, long_ago);
  const Plan again(cramped_context(), dense);
  EXPECT_EQ(std::filesystem::last_write_time(path), long_ago);
}

TEST_F(Tuner, AFileThatCannotKeepTheResultFailsTheCallButNotTheFlag) {
  std::filesystem::create_directories(path);
  const Problem small{.axes = {{4, 1, 1}}, .flags = WHITECAP_TUNE};
  const whitecap_problem view = small.view();
  EXPECT_REFUSED(whitecap_tune(context.get(), &view, WHITECAP_IN_PLACE, nullptr, nullptr, nullptr),
                 WHITECAP_UNAVAILABLE, "Is a directory");
  const Plan tuned(context, small);
  EXPECT_EQ(plan::parse_wisdom(export_wisdom(context)).entries.size(), 2U);
}

TEST_F(Tuner, ReportsEveryStepInOrder) {
  std::vector<int> left;
  const whitecap_tuning result =
      tune(cramped_context(), {.axes = {{60, 1, 1}}}, WHITECAP_OUT_OF_PLACE,
           [&](int step, int steps, const std::string& /*finding*/) { left.insert(left.begin(), steps - step); });
  std::vector<int> expected(std::max<std::size_t>(left.size(), 3));
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(left, expected);
  EXPECT_GT(result.seconds, 0);
  EXPECT_EQ(result.improved != 0, result.seconds < result.default_seconds);
}

}  // namespace
}  // namespace whitecap::test
