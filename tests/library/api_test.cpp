// The C API's arguments: what it accepts, and that it refuses the rest with a sentence and nothing written.
#include <cstring>
#include <numeric>

#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

using testing::HasSubstr;
constexpr whitecap_status invalid = WHITECAP_INVALID_ARGUMENT;

class Api : public testing::Test {
 protected:
  Context context;
  whitecap_plan* plan = nullptr;

  whitecap_status create(const whitecap_problem& problem) {
    return whitecap_plan_create(context.get(), &problem, &plan);
  }
  void TearDown() override { EXPECT_EQ(plan, nullptr) << "a failed call wrote its result"; }
};

TEST_F(Api, NullArgumentsAreNamed) {
  EXPECT_REFUSED(whitecap_context_create(nullptr, nullptr), invalid, "is null");
  EXPECT_REFUSED(whitecap_plan_1d(nullptr, 8, WHITECAP_C2C, WHITECAP_F32, 1, &plan), invalid, "the context is null");
  EXPECT_REFUSED(whitecap_plan_1d(context.get(), 8, WHITECAP_C2C, WHITECAP_F32, 1, nullptr), invalid, "plan is null");
  EXPECT_REFUSED(whitecap_plan_create(context.get(), nullptr, &plan), invalid, "the problem is null");
  EXPECT_REFUSED(create({.rank = 1}), invalid, "axes is null");
  const whitecap_axis axis{8, 1, 1};
  EXPECT_REFUSED(create({.kind = WHITECAP_R2R, .rank = 1, .axes = &axis}), invalid, "r2r_kinds is null");
  EXPECT_REFUSED(whitecap_execute(nullptr, &plan, &plan, WHITECAP_FORWARD, nullptr), invalid, "the plan is null");
  EXPECT_REFUSED(whitecap_info(nullptr), invalid, "is null");

  const Job job(context, 1);
  const Plan good = Job::plan(context);
  EXPECT_REFUSED(whitecap_execute(good.get(), nullptr, job.data(), WHITECAP_FORWARD, nullptr), invalid,
                 "the input is null");
  EXPECT_REFUSED(whitecap_execute(good.get(), job.data(), nullptr, WHITECAP_FORWARD, nullptr), invalid,
                 "the output is null");
  EXPECT_REFUSED(whitecap_execute_with(good.get(), nullptr), invalid, "the execution is null");
  EXPECT_TRUE(job.is_untouched());
}

TEST_F(Api, SenselessSizesFailAlikeFromEveryEntryPoint) {
  constexpr std::int64_t huge = std::int64_t{1} << 62;
  for (const std::int64_t n : {std::int64_t{0}, std::int64_t{-3}, INT64_MIN, huge, INT64_MAX}) {
    const whitecap_status expected = n > 0 ? WHITECAP_LIMIT_EXCEEDED : invalid;
    const whitecap_axis axis{n, 1, 1};
    const whitecap_problem problem{.rank = 1, .axes = &axis};
    EXPECT_EQ(create(problem), expected) << n;
    const std::string message = whitecap_last_error();
    char* text = nullptr;
    EXPECT_REFUSED(whitecap_explain(&problem, WHITECAP_OUT_OF_PLACE, "sm_90", 0, &text), expected, message);
    for (const whitecap_kind kind : {WHITECAP_C2C, WHITECAP_R2C, WHITECAP_C2R}) {
      EXPECT_REFUSED(whitecap_plan_1d(context.get(), n, kind, WHITECAP_F32, 1, &plan), expected, message);
      EXPECT_EQ(whitecap_plan_2d(context.get(), 4, n, kind, WHITECAP_F32, &plan), expected);
      EXPECT_EQ(whitecap_plan_3d(context.get(), n, n, n, kind, WHITECAP_F32, &plan), expected);
    }
  }
  EXPECT_EQ(whitecap_plan_3d(context.get(), 1 << 22, 1 << 22, 1 << 22, WHITECAP_C2C, WHITECAP_F32, &plan),
            WHITECAP_LIMIT_EXCEEDED);
  EXPECT_EQ(whitecap_plan_1d(context.get(), 8, WHITECAP_C2C, WHITECAP_F32, -1, &plan), invalid);
  EXPECT_EQ(create({}), invalid);
  const whitecap_axis axis{8, INT64_MAX, 1};
  EXPECT_EQ(create({.rank = 1, .axes = &axis}), WHITECAP_LIMIT_EXCEEDED);
  EXPECT_REFUSED(create({.rank = -1, .axes = &axis}), invalid, "the rank is -1");
  EXPECT_REFUSED(create({.rank = 1 << 30, .axes = &axis}), WHITECAP_LIMIT_EXCEEDED, "the limit is 64");
}

TEST_F(Api, UnknownNumbersAndNamesAreQuoted) {
  const whitecap_axis axis{8, 1, 1};
  whitecap_problem problem{.rank = 1, .axes = &axis, .flags = 64};
  EXPECT_REFUSED(create(problem), invalid, "no plan flag 64");
  const int stray = 77;
  std::memcpy(&problem.precision, &stray, sizeof stray);
  EXPECT_REFUSED(create(problem), invalid, "no precision 77");

  whitecap_context* other = nullptr;
  for (const char* name : {"gpu", "cuda:", "cuda:x", "hip:-1", "hip:1x", "cpu:0", "cuda:99999999999"}) {
    EXPECT_REFUSED(whitecap_context_create(name, &other), invalid, name);
  }
  EXPECT_EQ(whitecap_context_create("cuda:999", &other), WHITECAP_UNAVAILABLE);
  EXPECT_EQ(whitecap_context_create("hip:999", &other), WHITECAP_UNAVAILABLE);
  const Setting device("WHITECAP_DEVICE", "tpu");
  EXPECT_REFUSED(whitecap_context_create(nullptr, &other), invalid, "WHITECAP_DEVICE is \"tpu\"");
  EXPECT_EQ(other, nullptr);
}

TEST_F(Api, AnExecutionThatForgetsItsScaleIsRefused) {
  const Job job(context, 1);
  const whitecap_execution execution{.input = job.data(), .output = job.data()};
  EXPECT_REFUSED(whitecap_execute_with(Job::plan(context).get(), &execution), invalid, "the scale is 0");
  EXPECT_TRUE(job.is_untouched());
}

TEST_F(Api, OverlapsAreRefused) {
  const whitecap_axis folded{8, 1, 0};
  EXPECT_REFUSED(create({.rank = 1, .axes = &folded}), invalid, "overlap");

  const Job job(context, 1);
  const Plan half = Job::plan(context, 1);
  const auto run = [&](std::int64_t input, std::int64_t output) {
    return whitecap_execute(half.get(), job.data() + input, job.data() + output, WHITECAP_FORWARD, nullptr);
  };
  EXPECT_REFUSED(run(0, Job::length - 1), invalid, "the output overlaps the input");
  EXPECT_REFUSED(run(1, 0), invalid, "the output overlaps the input");
  EXPECT_TRUE(job.is_untouched());
  EXPECT_EQ(run(0, Job::length), WHITECAP_SUCCESS);
}

TEST_F(Api, AHooksDataMayNotLieInTheOutput) {
  const Plan hooked =
      plan_fused(context, {.axes = {{2, 1, 1}}},
                 {.load_hook = "re += *(const float*)data;", .store_hook = "im += *(const float*)data;"});
  const Buffer<float> memory(context, {1, 0, 2, 0, 7, 7, 7, 7, 10});
  const auto run = [&](int load_data, int store_data) {
    const whitecap_execution execution{.input = memory.data(),
                                       .output = memory.data() + 4,
                                       .scale = 1,
                                       .load_data = memory.data() + load_data,
                                       .store_data = memory.data() + store_data};
    return whitecap_execute_with(hooked.get(), &execution);
  };
  EXPECT_REFUSED(run(8, 4), invalid, "the store hook's data overlaps the output");
  EXPECT_REFUSED(run(7, 8), invalid, "the load hook's data overlaps the output");
  EXPECT_THAT(memory.download(), testing::ElementsAre(1, 0, 2, 0, 7, 7, 7, 7, 10));
  check(run(0, 8));
  EXPECT_THAT(memory.download(), testing::ElementsAre(1, 0, 2, 0, 5, 10, -1, 10, 10));
}

TEST_F(Api, AContextLimitsTheThreadsOfItsCalls) {
  const auto workers = [](const Context& limited) {
    const library::DeviceScope scope(library::context_of(limited.get())->driver());
    return kernels::worker_count();
  };
  EXPECT_REFUSED(whitecap_context_set_threads(context.get(), -2), invalid, "-2");
  context.set_threads(1);
  EXPECT_EQ(workers(context), 1);
  context.set_threads(0);
  EXPECT_EQ(workers(context), kernels::core_count());
  const Setting one("WHITECAP_THREADS", "1");
  EXPECT_EQ(workers(Context()), 1);
  const Setting wrong("WHITECAP_THREADS", "many");
  whitecap_context* other = nullptr;
  EXPECT_REFUSED(whitecap_context_create(nullptr, &other), invalid, "WHITECAP_THREADS is \"many\"");
}

TEST_F(Api, APipelineRefusesNegativeThreads) {
  const Pipeline pipeline;
  pipeline.output(pipeline.arange(WHITECAP_FLOAT32, 4));
  const Buffer<float> memory(context, 4);
  void* const output = memory.data();
  const whitecap_pipeline_execution execution{.outputs = &output, .threads = -3};
  EXPECT_REFUSED(whitecap_pipeline_execute(PipelinePlan(context, pipeline).get(), &execution), invalid,
                 "threads is -3");
}

TEST_F(Api, ACallThatFailsLeavesAPipelineItsRoom) {
  const auto chain = [](const Pipeline& pipeline) {
    Value x = pipeline.input(WHITECAP_FLOAT32, {4});
    while (x.get() < WHITECAP_MAX_PIPELINE_VALUES * 2 / 3) x = sqrt(x);
    pipeline.output(x);
    return x;
  };
  const Pipeline outer;
  const Pipeline inner;
  const Value x = chain(outer);
  chain(inner);
  const std::string saved = outer.save();
  whitecap_value value = x.get();
  EXPECT_REFUSED(whitecap_pipeline_call(outer.get(), inner.get(), 1, &value, &value), WHITECAP_LIMIT_EXCEEDED, "20000");
  EXPECT_EQ(outer.save(), saved);
  EXPECT_EQ(exp(x).get(), x.get() + 1);
}

TEST_F(Api, PlanesMayInterleaveButNotCollide) {
  const Plan planar(context, Problem{.axes = {{2, 2, 2}}, .flags = WHITECAP_PLANAR_INPUT | WHITECAP_PLANAR_OUTPUT});
  const Buffer<float> input(context, {1, 2, 3, 5});
  const Buffer<float> output(context, std::vector<float>(6));
  whitecap_execution execution{input.data(), output.data(), input.data() + 1, output.data() + 2, WHITECAP_FORWARD, 1};
  EXPECT_REFUSED(whitecap_execute_with(planar.get(), &execution), invalid, "the imaginary output overlaps the output");
  execution.output_imaginary = input.data();
  EXPECT_REFUSED(whitecap_execute_with(planar.get(), &execution), invalid, "overlaps");
  execution.output_imaginary = output.data() + 1;
  check(whitecap_execute_with(planar.get(), &execution));
  EXPECT_THAT(output.download(), testing::ElementsAre(4, 7, -2, -3, 0, 0));
}

TEST_F(Api, MisalignedAndUnreachablePointersAreRefused) {
  const Job job(context, 1);
  const Plan good = Job::plan(context);
  void* const odd = reinterpret_cast<char*>(job.data()) + 2;
  EXPECT_REFUSED(whitecap_execute(good.get(), odd, odd, WHITECAP_FORWARD, nullptr), invalid, "not aligned to 4");
  if (!is_gpu(context)) return;

  Values host(2 * Job::length);
  EXPECT_REFUSED(whitecap_execute(good.get(), host.data(), job.data(), WHITECAP_FORWARD, nullptr), invalid,
                 "host pointer");
  EXPECT_REFUSED(whitecap_execute(good.get(), job.data(), host.data(), WHITECAP_FORWARD, nullptr), invalid,
                 "host pointer");
  EXPECT_REFUSED(job.run(Job::plan(context, 1 << 28)), invalid, "past the end of its allocation");
  EXPECT_TRUE(job.is_untouched());
  EXPECT_EQ(host, Values(host.size()));
}

TEST_F(Api, AnEmptyBatchNeedsNoArrays) {
  EXPECT_EQ(whitecap_execute(Job::plan(context, 0).get(), nullptr, nullptr, WHITECAP_FORWARD, nullptr),
            WHITECAP_SUCCESS);
}

TEST_F(Api, DenseRealRowsArePaddedOnlyInPlace) {
  const Plan real(context, {4}, WHITECAP_R2C, WHITECAP_F32, 2);
  const std::vector<float> spectra{8, 0, 3, 1, -6, 0, -2, 0, -4, 22, 38, 0};
  const Buffer<float> dense(context, {2, 3, -1, 4, 7, -21, 11, 1});
  const Buffer<float> padded(context, {2, 3, -1, 4, 99, 99, 7, -21, 11, 1, 99, 99});
  real.execute(padded.data(), padded.data());
  EXPECT_THAT(padded.download(), testing::Pointwise(testing::FloatNear(1e-5), spectra));
  padded.upload(std::vector<float>(12));
  real.execute(dense.data(), padded.data());
  EXPECT_THAT(padded.download(), testing::Pointwise(testing::FloatNear(1e-5), spectra));
}

TEST_F(Api, TheAdvancedLayoutFollowsCufft) {
  const std::array<std::int64_t, 2> n{2, 2};
  const std::array<std::int64_t, 2> embed{2, 3};
  whitecap_plan* strided = nullptr;
  check(whitecap_plan_many(context.get(), 2, n.data(), embed.data(), 2, 1, nullptr, 9, 9, WHITECAP_C2C, WHITECAP_F32, 2,
                           &strided));
  Values values(12);
  std::iota(reinterpret_cast<float*>(values.data()), reinterpret_cast<float*>(values.data() + 12), 0.0F);
  const Buffer input(context, values);
  const Buffer output(context, Values(8));
  check(whitecap_execute(strided, input.data(), output.data(), WHITECAP_FORWARD, nullptr));
  check(whitecap_plan_destroy(strided));
  // The two arrays are elements {0, 2, 6, 8} and {1, 3, 7, 9}, and element k is 2k + (2k + 1)i.
  EXPECT_EQ(output.download(), (Values{{32, 36}, {-8, -8}, {-24, -24}, {}, {40, 44}, {-8, -8}, {-24, -24}, {}}));

  const std::array<std::int64_t, 2> narrow{2, 1};
  EXPECT_REFUSED(whitecap_plan_many(context.get(), 2, n.data(), narrow.data(), 1, 4, nullptr, 1, 0, WHITECAP_C2C,
                                    WHITECAP_F32, 1, &plan),
                 invalid, "input_embed[1] is 1");
}

TEST_F(Api, HandlesEndInAnyOrderAndOnlyOnce) {
  const Job job(context, 1);
  whitecap_context* owner = nullptr;
  whitecap_plan* orphan = nullptr;
  void* memory = nullptr;
  whitecap_stream stream = nullptr;
  check(whitecap_context_create(nullptr, &owner));
  check(whitecap_plan_1d(owner, Job::length, WHITECAP_C2C, WHITECAP_F32, 2, &orphan));
  check(whitecap_malloc(owner, 100, &memory));
  check(whitecap_stream_create(owner, &stream));
  check(whitecap_context_destroy(owner));
  check(whitecap_execute(orphan, job.data(), job.data(), WHITECAP_FORWARD, stream));
  check(whitecap_plan_destroy(orphan));
  EXPECT_TRUE(job.is_right(stream));

  EXPECT_REFUSED(whitecap_context_destroy(owner), invalid, "has been destroyed");
  EXPECT_REFUSED(whitecap_plan_destroy(orphan), invalid, "has been destroyed");
  EXPECT_REFUSED(whitecap_plan_destroy(reinterpret_cast<whitecap_plan*>(context.get())), invalid, "never created");
  EXPECT_REFUSED(whitecap_execute(orphan, job.data(), job.data(), WHITECAP_FORWARD, nullptr), invalid,
                 "has been destroyed");
  EXPECT_STREQ(whitecap_context_device(owner), "");
  check(whitecap_free(context.get(), memory));
  EXPECT_REFUSED(whitecap_free(context.get(), memory), invalid, "has been freed");
  check(whitecap_stream_destroy(context.get(), stream));
  if (stream != nullptr) EXPECT_REFUSED(whitecap_stream_destroy(context.get(), stream), invalid, "has been destroyed");
}

TEST_F(Api, PinnedMemoryTakesCopiesAndHasItsOwnFree) {
  const Buffer<int> device(context, std::vector{1, 2, 3});
  void* pinned = nullptr;
  check(whitecap_malloc_host(context.get(), device.bytes(), &pinned));
  context.copy(pinned, device.data(), device.bytes());
  EXPECT_EQ(static_cast<int*>(pinned)[2], 3);
  EXPECT_REFUSED(whitecap_free(context.get(), pinned), invalid, "not from whitecap_malloc");
  check(whitecap_free_host(context.get(), pinned));
  EXPECT_REFUSED(whitecap_free_host(context.get(), pinned), invalid, "has been freed");
}

TEST_F(Api, EachThreadHasItsOwnLastError) {
  EXPECT_EQ(whitecap_plan_create(context.get(), nullptr, &plan), invalid);
  on_threads(1, [](int) { EXPECT_REFUSED(whitecap_context_trim(nullptr), invalid, "the context"); });
  EXPECT_THAT(whitecap_last_error(), HasSubstr("the problem"));
}

TEST_F(Api, InfoNamesTheDeviceAndEveryBackEnd) {
  EXPECT_THAT(info(), testing::AllOf(HasSubstr(context.device_name()), HasSubstr("\ncuda "), HasSubstr("\nhiprtc "),
                                     HasSubstr("\ncache ")));
}

TEST_F(Api, AnyTargetIsExplainedWithoutItsDevice) {
  const Problem problem{.axes = {{64, 1, 1}}};
  EXPECT_THAT(explain(problem.view(), "gfx942", WHITECAP_OUT_OF_PLACE, WHITECAP_EXPLAIN_SOURCE),
              testing::AllOf(HasSubstr("__global__"), testing::EndsWith(" 0 bytes of workspace\n")));
  EXPECT_EQ(explain(problem.view(), ""), Plan(context, problem).describe());
  const whitecap_problem view = problem.view();
  char* text = nullptr;
  EXPECT_REFUSED(whitecap_explain(&view, WHITECAP_OUT_OF_PLACE, "sm_9", 0, &text), invalid, "sm_90");
  EXPECT_REFUSED(whitecap_explain(&view, WHITECAP_OUT_OF_PLACE, "sm_90,cache=0", 0, &text), invalid, "cache=0");
}

}  // namespace
}  // namespace whitecap::test
