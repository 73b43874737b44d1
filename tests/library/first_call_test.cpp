// When a GPU's plans are interpreted, compiled and waited for. What has been compiled shows in the disk cache.
#include <thread>

#include "library/backends/table_memory.hpp"
#include "library/compile/disk_cache.hpp"
#include "library/fft/batches.hpp"
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

class FirstCall : public testing::Test {
 protected:
  static constexpr int fixed_kernels = 2;

  FreshCache cache;
  Setting compiling{"WHITECAP_COMPILE", std::nullopt};
  Context context = cramped_context();

  void SetUp() override {
    if (!is_gpu(context)) GTEST_SKIP() << "the CPU compiles nothing";
  }

  static std::int64_t compiled() { return library::DiskCache::from_environment().usage().files; }

  [[nodiscard]] static bool eventually(const std::function<bool()>& condition) {
    for (int round = 0; round < 6000 && !condition(); ++round)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return condition();
  }

  /// Runs another shape, which leaves the fixed kernels in the cache.
  void warm_up() const {
    const Buffer<std::complex<float>> array(context, Values{1, 2});
    Plan(context, {2}, WHITECAP_C2C, WHITECAP_F32).execute(array.data(), array.data());
    ASSERT_EQ(array.download(), (Values{3, -1}));
    ASSERT_TRUE(eventually([] { return compiled() == fixed_kernels; }));
  }
};

TEST_F(FirstCall, ASmallShapeSeenOnceCompilesNothingAndItsSecondUseDoes) {
  warm_up();
  const Plan plan = Job::plan(context);
  const Job job(context, 1);
  check(job.run(plan));
  EXPECT_TRUE(job.is_right());
  const Values interpreted = job.result();
  EXPECT_EQ(compiled(), fixed_kernels);

  job.reset();
  check(job.run(plan));
  EXPECT_TRUE(eventually([] { return compiled() > fixed_kernels; }));
  plan.prepare(WHITECAP_IN_PLACE);
  job.reset();
  check(job.run(plan));
  EXPECT_EQ(job.result(), interpreted);
}

TEST_F(FirstCall, ShapesSeenOnceCompileNothingThoughTheyShareAProgram) {
  warm_up();
  const Buffer<std::complex<float>> array(context, Values(60));
  Plan(context, {60}, WHITECAP_C2C, WHITECAP_F32).execute(array.data(), array.data());
  Plan(context, {1, 60}, WHITECAP_C2C, WHITECAP_F32).execute(array.data(), array.data());
  // A compilation that had begun would end before these two, for aligned arrays and for others.
  Plan(context, {50}, WHITECAP_C2C, WHITECAP_F32).prepare();
  EXPECT_EQ(compiled(), fixed_kernels + 2);
}

TEST_F(FirstCall, KernelsOnTheDiskSpareTheInterpreter) {
  Job::plan(cramped_context()).prepare(WHITECAP_IN_PLACE);
  const std::int64_t before = compiled();
  const Job job(context, 1);
  check(job.run(Job::plan(context)));
  EXPECT_TRUE(job.is_right());
  EXPECT_EQ(compiled(), before);
}

TEST_F(FirstCall, APreparedPlanTakesMisalignedArraysWithoutCompiling) {
  const Plan plan(context, {60}, WHITECAP_C2C, WHITECAP_F32);
  plan.prepare();
  const std::int64_t before = compiled();
  const auto transform = [&](int input_offset, int output_offset) {
    std::vector<float> values(121);
    for (int i = 0; i < 120; ++i) values[i + input_offset] = static_cast<float>(i * i % 17);
    const Buffer<float> input(context, values);
    const Buffer<float> output(context, values);
    plan.execute(input.data() + input_offset, output.data() + output_offset);
    values = output.download();
    return std::vector(values.begin() + output_offset, values.begin() + output_offset + 120);
  };
  const std::vector<float> aligned = transform(0, 0);
  EXPECT_EQ(transform(1, 0), aligned);
  EXPECT_EQ(transform(0, 1), aligned);
  EXPECT_EQ(transform(1, 1), aligned);
  EXPECT_EQ(compiled(), before);
}

TEST_F(FirstCall, ACaptureTakesTheCompiledKernels) {
  warm_up();
  const Plan plan = Job::plan(context);
  const Job job(context, 1);
  const Stream stream(context);
  const Graph graph(context, stream, [&] { check(job.run(plan, stream.get())); });
  EXPECT_GT(compiled(), fixed_kernels);
  graph.launch(stream);
  EXPECT_TRUE(job.is_right(stream.get()));
}

TEST_F(FirstCall, ANewBatchCountTakesTheKernelsOfItsRange) {
  Job::plan(context, 9).prepare(WHITECAP_IN_PLACE);
  const std::int64_t before = compiled();
  for (const std::int64_t batch : {8, 13, 16, 31}) {
    const Plan plan = Job::plan(context, batch);
    plan.prepare(WHITECAP_IN_PLACE);
    const Job job(context, 1, batch);
    check(job.run(plan));
    EXPECT_TRUE(job.is_right()) << batch;
    EXPECT_EQ(plan.workspace(WHITECAP_IN_PLACE), batch * Job::length * sizeof(std::complex<float>));
  }
  EXPECT_EQ(compiled(), before);
}

TEST_F(FirstCall, LongEntriesShareAPlanOnlyWithNearbyCounts) {
  const auto planned_count = [](std::int64_t length, std::int64_t count) {
    const plan::Problem problem{.axes = {{length, 1, 1}}, .batch = {{count, length, length}}};
    return library::typical_problem(problem, {}).value_or(problem).batch[0].length;
  };
  EXPECT_EQ(planned_count(4096, 39), 64);
  EXPECT_EQ(planned_count(65536, 39), 40);
  EXPECT_EQ(planned_count(65536, 15), 15);
}

TEST_F(FirstCall, AGeneratorsFirstFillsComeFromTheHostWithTheKernelsBits) {
  constexpr int count = 9001;
  const whitecap_distribution normal = whitecap_normal(WHITECAP_TYPE_F32, 0, 1);
  const Buffer<float> output(context, count);
  for (int kernels = 0; const whitecap_generator_state& state :
                        {whitecap_generator_state{WHITECAP_PHILOX, WHITECAP_ORDERING_NATIVE, 7},
                         whitecap_generator_state{WHITECAP_XORWOW, WHITECAP_ORDERING_CURAND, 7}}) {
    const auto second_fill = [&](const Context& own) {
      output.upload(std::vector<float>(count));
      const Generator generator(own, state);
      for (const int values : {10, count}) generator.fill(normal, output.data(), values);
      return output.download();
    };
    const auto launches = [] { return stand_in_runtime() != nullptr ? stand_in_runtime()->launches : 0; };
    const auto before = launches();
    const std::vector<float> first = second_fill(context);
    EXPECT_EQ(launches(), before);
    ++kernels;
    ASSERT_TRUE(eventually([&] { return compiled() == kernels; }));

    const Setting waiting("WHITECAP_COMPILE", "wait");
    EXPECT_EQ(second_fill(Context()), first);
  }
}

TEST_F(FirstCall, ALongTableTakesTheMemoryOfADroppedOne) {
  library::TableMemory memory(*library::context_of(context.get()));
  std::shared_ptr<library::DeviceMemory> first = memory.take(600'000);
  const library::DeviceMemory* const block = first.get();
  const std::shared_ptr<library::DeviceMemory> second = memory.take(700'000);
  EXPECT_NE(second.get(), block);
  first.reset();
  EXPECT_GE(memory.take(1'100'000)->bytes(), 1'100'000U);
  EXPECT_EQ(memory.take(1'000'000).get(), block);
}

TEST_F(FirstCall, AContextMayEndWhileItsKernelsCompile) {
  warm_up();
  const Job job(context, 1);
  {
    const Context brief = cramped_context();
    for (int run = 0; run < 2; ++run) check(job.run(Job::plan(brief)));
  }
  job.reset();
  Job::plan(context).prepare(WHITECAP_IN_PLACE);
  check(job.run(Job::plan(context)));
  EXPECT_TRUE(job.is_right());
}

TEST_F(FirstCall, AChildForkedDuringACompilationKeepsTheCpuAndCanExit) {
  warm_up();
  const Plan plan = Job::plan(context);
  const Job job(context, 1);
  for (int run = 0; run < 2; ++run) check(job.run(plan));
  EXPECT_TRUE(succeeded(start_child([&] {
    const Context cpu("cpu");
    const Job own(cpu, 2);
    return own.run(Job::plan(cpu)) == WHITECAP_SUCCESS && own.is_right() && job.run(plan) == WHITECAP_UNAVAILABLE &&
           whitecap_plan_destroy(plan.get()) == WHITECAP_SUCCESS &&
           whitecap_context_destroy(context.get()) == WHITECAP_SUCCESS;
  })));
  plan.prepare(WHITECAP_IN_PLACE);
}

TEST_F(FirstCall, ThreadsShareAPlanThroughTheSwap) {
  const Plan plan = Job::plan(context);
  on_threads(4, [&](int index) {
    const Stream stream(context);
    const Job job(context, index);
    for (int run = 0; run < 6; ++run) {
      if (index == 0 && run == 3) plan.prepare(WHITECAP_IN_PLACE);
      job.reset(stream.get());
      check(job.run(plan, stream.get()));
      EXPECT_TRUE(job.is_right(stream.get()));
    }
  });
}

TEST_F(FirstCall, AnUnknownSettingIsRefused) {
  const Setting unknown("WHITECAP_COMPILE", "soon");
  whitecap_context* opened = nullptr;
  EXPECT_REFUSED(whitecap_context_create(nullptr, &opened), WHITECAP_INVALID_ARGUMENT, "\"soon\"");
}

[[noreturn]] void exit_while_compiling() {
  const Setting compiling("WHITECAP_COMPILE", std::nullopt);
  const Setting no_disk("WHITECAP_CACHE_MIB", "0");
  const Context context = cramped_context();
  const Job job(context, 1);
  for (int run = 0; run < 2; ++run) check(job.run(Job::plan(context)));
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  std::exit(0);
}

using FirstCallsProcess = FreshProcess;

TEST_F(FirstCallsProcess, ExitsCleanlyWhileKernelsCompile) {
  EXPECT_EXIT(exit_while_compiling(), testing::ExitedWithCode(0), "");
}

/// The stand-in's state may be set only while nothing compiles, so this has a process of its own.
[[noreturn]] void exit_after_a_compiler_fails() {
  const Setting compiling("WHITECAP_COMPILE", std::nullopt);
  const Setting no_disk("WHITECAP_CACHE_MIB", "0");
  const Context context = cramped_context();
  const Plan plan = Job::plan(context);
  const Job job(context, 1);
  // The first two compilations are the fixed kernels'.
  stand_in_runtime()->fail_only = "hiprtcCompileProgram";
  stand_in_runtime()->fail_in = 2;
  whitecap_status status = WHITECAP_SUCCESS;
  for (int run = 0; run < 6000 && status == WHITECAP_SUCCESS; ++run) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    job.reset();
    status = job.run(plan);
  }
  const bool reported = status == WHITECAP_COMPILE_ERROR && job.is_untouched();
  std::exit(reported && job.run(plan) == WHITECAP_SUCCESS && job.is_right() ? 0 : 1);
}

TEST_F(FirstCallsProcess, ABackgroundCompileErrorReachesALaterCallAndLosesNothing) {
  if (stand_in_runtime() == nullptr) GTEST_SKIP() << "needs the stand-in HIP runtime";
  EXPECT_EXIT(exit_after_a_compiler_fails(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace whitecap::test
