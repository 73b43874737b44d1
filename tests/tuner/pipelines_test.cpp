// Tuning pipelines and convolutions: the check of a candidate's values, and what later plans recall.
#include "library/api/pipelines.hpp"
#include "library/api/fused_problems.hpp"
#include "library/fft/planner.hpp"
#include "library/pipeline/pipeline_plan.hpp"
#include "tests/library/support.hpp"
#include "tests/tuner/scripted_trial.hpp"

namespace whitecap::test {
namespace {

using library::Variant;
using testing::HasSubstr;
using Program = std::function<std::vector<Value>(const Value& x, const Pipeline& pipeline)>;

constexpr std::int64_t rows = 6;
constexpr std::int64_t columns = 40;

Pipeline pipeline_of(const Program& program, whitecap_dtype dtype = WHITECAP_FLOAT32) {
  const Pipeline pipeline;
  for (const Value& y : program(pipeline.input(dtype, {rows, columns}), pipeline)) pipeline.output(y);
  return pipeline;
}

/// Two ways round to x² + x, so that several arrays share tiles.
Pipeline polynomial() {
  return pipeline_of([](const Value& x, const Pipeline&) {
    const Value spectrum = rfft(x, {0, 1});
    return std::vector{irfft(spectrum * 0.5, {0, 1}) * irfft(spectrum * 2.0, {0, 1}) + x};
  });
}

/// Other packings share some of the favoured passes, and must not win with them.
class OneWinner : public ScriptedTrial {
 public:
  using ScriptedTrial::ScriptedTrial;

  double seconds(const Variant& variant, int repeats) override {
    return plan::choices_of(variant.schedule()) == favoured ? 1e-6 : ScriptedTrial::seconds(variant, repeats);
  }
};

class PipelineTuner : public testing::Test {
 protected:
  /// A pipeline on dense arrays, as the tuner takes it.
  struct Subject {
    explicit Subject(const Pipeline& pipeline) : graph(*library::graph_of(pipeline.get())) {}

    plan::pipeline::Graph graph;
    std::vector<plan::pipeline::Shape> strides = library::strides_of(graph, nullptr);
    library::PipelineProblem problem{graph, strides};
  };

  /// Makes wisdom of the last packing that the tuner would time, with other tilings. Returns its description.
  std::string teach(const Pipeline& pipeline) {
    const Subject subject(pipeline);
    const std::vector<plan::Candidate> all = subject.problem.alternatives(target);
    const plan::Choices passes = retiled(all.back(), target);
    library::planner_of(*opened).wisdom().add(subject.problem.name(), {},
                                              {.passes = passes, .packing = all.size() - 1});
    return plan::describe(plan::recall({&all.back(), 1}, target, passes).value());
  }

  FreshCache cache;
  Setting named{"WHITECAP_WISDOM", cache.folder / "wisdom"};
  const Context context = cramped_context("cpu");
  const std::shared_ptr<library::Context> opened = library::context_of(context.get());
  const kernels::Target& target = opened->target();
};

TEST_F(PipelineTuner, FindsAnotherPackingUnlessItsResultIsWrong) {
  const Subject subject(polynomial());
  const library::Entrants entrants = entrants_of(subject.problem, target);
  const plan::Choices favoured = retiled(entrants.packings.at(1), target);
  for (const bool wrong : {false, true}) {
    OneWinner trial(*opened, subject.graph, subject.strides);
    trial.favoured = favoured;
    trial.factor = [] { return 0.5; };
    trial.wrong = wrong;
    const library::Tuning tuning = measure(*opened, entrants, trial, {});
    EXPECT_EQ(tuning.passes == favoured && tuning.packing == 1, !wrong);
  }
}

TEST_F(PipelineTuner, TheCheckPassesEveryAlternativeOfAnyProgramAndFailsAFault) {
  const auto round_trip = [](const Value& x) { return irfft(rfft(x, {0, 1}), {0, 1}); };
  const std::vector<std::tuple<std::string, whitecap_dtype, Program>> cases{
      {"only rounding is left", WHITECAP_FLOAT32, [&](auto& x, auto&) { return std::vector{round_trip(x) - x}; }},
      {"negative inputs give NaN", WHITECAP_FLOAT64,
       [](auto& x, auto&) {
         return std::vector{rfft(sqrt(x), {0, 1})};
       }},
      {"any inputs give some NaN", WHITECAP_FLOAT32, [](auto& x, auto&) { return std::vector{sqrt(real(rfft(x)))}; }},
      {"small divisors", WHITECAP_COMPLEX64, [](auto& x, auto&) { return std::vector{ifft(1.0 / real(fft(x)))}; }},
      {"truth values", WHITECAP_INT16, [](auto& x, auto&) { return std::vector{abs(rfft(x)) > 300.0}; }},
      {"16 bits", WHITECAP_BFLOAT16,
       [&](auto& x, auto&) { return std::vector{round_trip(x).cast(WHITECAP_BFLOAT16)}; }},
      {"outputs of unlike sizes, a scalar and an idle input", WHITECAP_FLOAT32, [](auto& x, const Pipeline& pipeline) {
         std::ignore = pipeline.input(WHITECAP_BOOL, {3});
         const Value y = rfft(x, {0, 1}) * pipeline.scalar();
         return std::vector{abs(y).sum({0, 1}) * 1e9, y.slice(0, 0, 1, 0), y};
       }}};
  for (const auto& [name, dtype, program] : cases) {
    SCOPED_TRACE(name);
    const Subject subject(pipeline_of(program, dtype));
    const library::Entrants entrants = entrants_of(subject.problem, target);
    library::Trial trial(*opened, subject.graph, subject.strides);
    const library::Expectation expected = trial.expect(Variant(*opened, entrants.usual, ""));
    for (const plan::Candidate& packing : entrants.packings) {
      const plan::Schedule schedule = plan::recall({&packing, 1}, target, retiled(packing, target)).value();
      EXPECT_TRUE(expected.admits(trial.digest(Variant(*opened, schedule, "")))) << plan::describe(schedule);
    }
    plan::Schedule unfinished = entrants.usual;
    unfinished.passes.pop_back();
    EXPECT_FALSE(expected.admits(trial.digest(Variant(*opened, unfinished, ""))));
  }
}

TEST_F(PipelineTuner, WisdomChangesLaterPlansOfThatPipelineWithThoseStrides) {
  const std::vector<Value::Shape> transposed{{1, rows}};
  const PipelinePlan before(context, polynomial());
  const std::string strided = PipelinePlan(context, polynomial(), transposed).describe();
  const std::string taught = teach(polynomial());
  save_wisdom(context);

  const Context other = cramped_context("cpu");
  const PipelinePlan after(other, Pipeline::load(polynomial().save()));
  EXPECT_EQ(after.describe(), taught);
  EXPECT_NE(before.describe(), taught);
  EXPECT_EQ(PipelinePlan(other, polynomial(), transposed).describe(), strided);

  std::vector<float> x(rows * columns);
  std::vector<float> y(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) x[i] = std::sin(static_cast<float>(i * i));
  after.execute({x.data()}, {y.data()});
  for (std::size_t i = 0; i < x.size(); ++i) ASSERT_NEAR(y[i], x[i] * x[i] + x[i], 1e-5);
}

TEST_F(PipelineTuner, AnEntryForAPackingThatIsGoneIsSkipped) {
  const std::string usual = PipelinePlan(context, polynomial()).describe();
  teach(polynomial());
  std::string text = export_wisdom(context);
  import_wisdom(context, text.insert(text.find("packing  ") + 9, "99"));
  EXPECT_EQ(PipelinePlan(context, polynomial()).describe(), usual);
}

TEST_F(PipelineTuner, PlansRecallWhatWasTunedWithinTheLimitOnWorkspace) {
  constexpr std::int64_t length = 256;
  const Convolution convolution{.axes = {{length, length, 1, 1, 1, 0}}, .batch_axes = {{4, 0, length, 0, length, 0}}};
  const Context device = cramped_context();
  const std::size_t limit = plan_convolution(device, convolution).workspace() - 1;
  device.set_workspace_limit(limit);
  const std::string usual = plan_convolution(device, convolution).describe();
  ASSERT_THAT(usual, HasSubstr("2 of the batch's 4 entries at a time"));

  int left = -1;
  EXPECT_GT(tune_convolution(device, convolution, [&](int step, int steps, auto&) { left = steps - step; }).seconds, 0);
  EXPECT_EQ(left, 0);

  // Whatever the clock said, the entry gets other tilings of a piece's passes.
  Convolution piece = convolution;
  piece.batch_axes[0].length = 2;
  const auto [graph, strides, field] = library::preset_of(piece.view());
  const kernels::Target& own = library::context_of(device.get())->target();
  const auto all =
      library::PipelineProblem{graph, strides, {false, static_cast<std::int64_t>(limit)}}.alternatives(own);
  plan::Wisdom wisdom = plan::parse_wisdom(export_wisdom(device));
  ASSERT_EQ(wisdom.entries.size(), 1U);
  wisdom.entries.begin()->second = {retiled(all.at(0), own)};
  import_wisdom(device, plan::print_wisdom(wisdom));
  const Plan tuned = plan_convolution(device, convolution);
  EXPECT_NE(tuned.describe(), usual);
  EXPECT_LE(tuned.workspace(), limit);
}

TEST_F(PipelineTuner, TheKeyIsTheHashOfTheSavedTextAndTheStrides) {
  const Subject copy(pipeline_of([](auto& x, auto&) { return std::vector{x}; }));
  EXPECT_EQ(copy.problem.name(), "pipeline d8fad42e76185359");
}

TEST_F(PipelineTuner, TheCpuAndAnEmptyPipelineHaveNothingToTune) {
  EXPECT_EQ(tune_pipeline(Context("cpu"), polynomial()).seconds, 0);
  const Pipeline empty = pipeline_of([](auto& x, auto&) { return std::vector{rfft(x.slice(0, 0, 1, 0))}; });
  EXPECT_EQ(tune_pipeline(context, empty).seconds, 0);
  EXPECT_THAT(plan::parse_wisdom(export_wisdom(context)).entries, testing::IsEmpty());
  EXPECT_REFUSED(whitecap_tune_pipeline(context.get(), nullptr, nullptr, nullptr, nullptr, nullptr),
                 WHITECAP_INVALID_ARGUMENT, "the pipeline");
}

}  // namespace
}  // namespace whitecap::test
