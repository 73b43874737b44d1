// What only the stand-in HIP runtime can show: AMD's limits, injected failures, and everything that is held.
#include <malloc.h>

#include <set>

#include "library/runtime/submission.hpp"
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

using stand_in::Holdings;

class Hip : public testing::Test {
 protected:
  FreshCache cache;
  Setting nothing_in_the_background{"WHITECAP_COMPILE", "wait"};
  stand_in::State* runtime = stand_in_runtime();

  void SetUp() override {
    if (runtime == nullptr) GTEST_SKIP() << "needs the stand-in HIP runtime";
    library::GraphKeeper::collect();
  }

  void TearDown() override {
    if (runtime == nullptr) return;
    runtime->hollow = false;
    runtime->capacity = stand_in::State{}.capacity;
    library::GraphKeeper::collect();
    EXPECT_EQ(runtime->held, Holdings{}) << "something leaked";
  }

  static bool is(std::string_view release) { return library::environment("STAND_IN_RELEASE") == release; }
  static kernels::Target target_of(const Context& context) { return library::context_of(context.get())->target(); }
};

TEST_F(Hip, AKnownCardTakesItsOwnSize) {
  const kernels::Target target = target_of(Context());
  EXPECT_EQ(target.name, is("chipstar") ? "spirv" : "gfx90a");
  EXPECT_EQ(target.shared_bytes, is("chipstar") ? 32 << 10 : 64 << 10);
  EXPECT_EQ(target.multiprocessors, 7);
  EXPECT_EQ(target.cache_bytes, 16 << 20);
}

TEST_F(Hip, AnUnknownCardIsDescribedFromItsAttributes) {
  const Setting card("STAND_IN_ARCHITECTURE", "gfx1999");
  const Context context;
  EXPECT_EQ(target_of(context).wave, 32);
  EXPECT_EQ(target_of(context).max_grid_threads, UINT32_MAX);
  const std::string text = library::target_text(target_of(context));
  EXPECT_THAT(info(), testing::HasSubstr("target " + text + "\n"));
  EXPECT_EQ(library::parse_target(text).shared_bytes, target_of(context).shared_bytes);
  const Job job(context, 1);
  check(job.run(Job::plan(context)));
  EXPECT_TRUE(job.is_right());
}

TEST_F(Hip, ACardThatTheCompilerDoesNotKnowIsAnErrorAndNoCrash) {
  if (is("chipstar")) GTEST_SKIP() << "chipStar has no architectures";
  const Setting card("STAND_IN_ARCHITECTURE", "gfx2999");
  const Context context;
  EXPECT_REFUSED(Job(context, 1).run(Job::plan(context)), WHITECAP_UNAVAILABLE, "cannot compile for gfx2999");
}

TEST_F(Hip, AMissingCompilerIsAnErrorAndNoFallToTheCpu) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto open = [&] {
    std::filesystem::remove_all(cache.folder);
    unsetenv("WHITECAP_DEVICE");
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    setenv("WHITECAP_HIPRTC_LIBRARY", "/nowhere/libhiprtc.so", 1);
    whitecap_context* context = nullptr;
    const whitecap_status status = whitecap_context_create(nullptr, &context);
    std::fputs(whitecap_last_error(), stderr);
    std::exit(status);
  };
  EXPECT_EXIT(open(), testing::ExitedWithCode(WHITECAP_UNAVAILABLE), "WHITECAP_HIPRTC_LIBRARY");
}

TEST_F(Hip, TheProgramsOwnErrorSurvivesABusyPool) {
  const Context context = cramped_context();
  const Plan plan = Job::plan(context);
  const std::array jobs{Job(context, 1), Job(context, 2)};
  const std::array streams{Stream(context), Stream(context)};
  plan.prepare(WHITECAP_IN_PLACE);
  const library::SharedLibrary& hip = library::gpu_runtime(kernels::Dialect::hip).library;
  const int error = hip.function<int(int)>("hipSetDevice")(99);
  for (const int index : {0, 1}) check(jobs[index].run(plan, streams[index].get()));
  EXPECT_EQ(hip.function<int()>("hipGetLastError")(), error);
}

TEST_F(Hip, GrowingWorkspaceInOneGraphAddsUpToLittle) {
  const Context context;
  const Stream stream(context);
  const std::int64_t before = runtime->held.bytes;
  const Graph graph(context, stream, [&] {
    for (int kib = 1; kib <= 100; ++kib)
      library::Submission(*library::context_of(context.get()), stream.get()).workspace(kib << 10);
  });
  EXPECT_LE(runtime->held.bytes - before, 450 << 10);
}

TEST_F(Hip, TwoDevicesKeepApartAndTheCurrentOneStays) {
  const Context first = cramped_context("hip:0");
  const Context second = cramped_context("hip:1");
  for (const Context& context : {first, second}) {
    const Job job(context, 1);
    check(job.run(Job::plan(context)));
    EXPECT_TRUE(job.is_right());
    EXPECT_EQ(Context("hip").device(), "hip:0");
  }
  EXPECT_REFUSED(Job(first, 1).run(Job::plan(second)), WHITECAP_INVALID_ARGUMENT, "is on device 0, not on hip:1");
  const library::DeviceScope scope(library::context_of(second.get())->driver());
  EXPECT_EQ(Context("hip").device(), "hip:1");
}

TEST_F(Hip, LaunchesAreCutBelowTwoToThe32Threads) {
  runtime->hollow = true;
  runtime->capacity = INT64_MAX;
  const Context context;
  const Buffer<float> real(context, 2);
  constexpr std::int64_t batch = std::int64_t{1} << 35;
  const Plan plan(
      context,
      Problem{.kind = WHITECAP_C2C, .precision = WHITECAP_F16, .axes = {{4, 0, 1}}, .batch_axes = {{batch, 0, 4}}});
  void* output = nullptr;
  if (whitecap_malloc(context.get(), batch * 16, &output) != WHITECAP_SUCCESS)
    GTEST_SKIP() << "no room in the address space";
  const std::int64_t before = runtime->launches;
  EXPECT_EQ(whitecap_execute(plan.get(), real.data(), output, WHITECAP_FORWARD, nullptr), WHITECAP_SUCCESS)
      << whitecap_last_error();
  EXPECT_GT(runtime->launches - before, 1);
  check(whitecap_free(context.get(), output));
}

TEST_F(Hip, ThreadsCompileAKernelOnceAndTheDiskSparesTheNextContext) {
  runtime->hollow = true;
  const auto compilations = [&](int threads) {
    const std::int64_t before = runtime->compilations;
    const Context context;
    on_threads(threads, [&](int index) {
      // Different plans with the same kernel.
      Plan(context, Problem{.axes = {{64, 1, 1}}, .flags = index % 2U * WHITECAP_OVERWRITE_INPUT}).prepare();
    });
    return runtime->compilations - before;
  };
  {
    const Setting no_disk("WHITECAP_CACHE_MIB", "0");
    EXPECT_EQ(compilations(32), 2);  // One is for misaligned pointers.
  }
  EXPECT_EQ(compilations(1), 2);
  EXPECT_EQ(compilations(1), 0);
}

TEST_F(Hip, APrefilledCacheServesTheCard) {
  runtime->hollow = true;
  const Problem problem{.axes = {{64, 1, 1}}, .batch_axes = {{1000, 64, 64}}};
  const Context context;
  const whitecap_problem view = problem.view();
  const std::string target = library::target_text(target_of(context));
  check(whitecap_cache_add_transform(&view, WHITECAP_OUT_OF_PLACE, target.c_str()));
  const Buffer<float> lambdas(context, std::vector<float>(100, 1));
  const std::array distributions{whitecap_normal(WHITECAP_TYPE_F32, 0, 1), whitecap_gamma(WHITECAP_TYPE_F32, 2, 1),
                                 whitecap_poisson(WHITECAP_TYPE_U32, 4),
                                 whitecap_poisson_each(WHITECAP_TYPE_U32, lambdas.data(), WHITECAP_TYPE_F32)};
  for (const auto& each : distributions) check(whitecap_cache_add_random(WHITECAP_PHILOX, &each, nullptr));
  const std::int64_t before = runtime->compilations;
  Plan(context, problem).prepare();
  for (const auto& each : distributions) Generator(context, 1).fill(each, Buffer<float>(context, 100));
  EXPECT_EQ(runtime->compilations, before);

  const Setting unwritable("WHITECAP_CACHE_DIR", "/dev/null/cache");
  EXPECT_REFUSED(whitecap_cache_add_transform(&view, WHITECAP_OUT_OF_PLACE, nullptr), WHITECAP_UNAVAILABLE,
                 "cannot write");
  Plan(Context(), problem).prepare();
}

TEST_F(Hip, APreparedExecutionNeverWaits) {
  const Context context = cramped_context();
  const Plan plan = Job::plan(context);
  const Job job(context, 1);
  check(job.run(plan));
  const std::int64_t waits = runtime->waits;
  const Holdings held = runtime->held;
  for (int round = 0; round < 5; ++round) check(job.run(Job::plan(context)));
  EXPECT_EQ(runtime->waits, waits);
  EXPECT_EQ(runtime->held, held);
}

TEST_F(Hip, AKernelIsNotUnloadedWhileItIsQueued) {
  const Context context;
  const Buffer<std::complex<float>> array(context, Values{1, 2});
  // So short a transform has no tables, whose release would wait too.
  Plan(Context(), {2}, WHITECAP_C2C, WHITECAP_F32).execute(array.data(), array.data());
  EXPECT_EQ(array.download(), (Values{3, -1}));
}

TEST_F(Hip, EachCallMayFailInTurn) {
  const Setting no_disk("WHITECAP_CACHE_MIB", "0");
  std::set<std::string> struck;
  const auto strike_after = [&](std::int64_t successes) {
    {
      const Context context = cramped_context();
      const Plan plan = Job::plan(context);
      const Job job(context, 1);
      const Stream stream(context);
      whitecap_status status = WHITECAP_SUCCESS;
      const auto run = [&] { status = status == WHITECAP_SUCCESS ? job.run(plan, stream.get()) : status; };
      runtime->fail_in = successes;
      run();
      run();
      const Graph graph(context, stream, run);
      // After a failure another pass may still be compiling, and reading the count.
      if (runtime->fail_in >= 0) {
        runtime->fail_in = -1;
        return false;
      }
      SCOPED_TRACE(runtime->failed);
      struck.insert(runtime->failed);
      if (status != WHITECAP_SUCCESS) {
        EXPECT_THAT(status, testing::AnyOf(WHITECAP_OUT_OF_MEMORY, WHITECAP_COMPILE_ERROR, WHITECAP_DEVICE_ERROR));
        EXPECT_THAT(whitecap_last_error(), testing::StartsWith("cannot "));
      }
      job.reset(stream.get());
      check(job.run(plan, stream.get()));
      EXPECT_TRUE(job.is_right(stream.get()));
    }
    EXPECT_EQ(runtime->held, Holdings{}) << "a failure of " << runtime->failed << " leaked";
    return !HasFailure();
  };
  // Passes compile on several threads, so only a count of one function's calls is sure to reach each of them.
  EXPECT_FALSE(strike_after(INT64_MAX));
  for (const std::string& function : std::exchange(runtime->counted, {})) {
    runtime->fail_only = function;
    for (std::int64_t successes = 0; strike_after(successes);) ++successes;
  }
  runtime->fail_only.clear();
  EXPECT_THAT(struck, testing::IsSupersetOf({"hipMalloc", "hiprtcCompileProgram", "hipModuleLoadData",
                                             "hipModuleGetFunction", "hipMemcpyAsync", "hipModuleLaunchKernel",
                                             "hipEventRecord", "hipStreamWaitEvent"}));
}

TEST_F(Hip, AFillThatFailsConsumesNothing) {
  const Setting no_disk("WHITECAP_CACHE_MIB", "0");
  const whitecap_distribution words = whitecap_bits(WHITECAP_TYPE_U32);
  const whitecap_generator_state state{.engine = WHITECAP_XORWOW};
  std::vector<std::uint32_t> expected(9);
  Generator(Context("cpu"), state).fill(words, expected.data(), 9);
  for (const unsigned flags : {0U, unsigned{WHITECAP_STATE_ON_DEVICE}}) {
    for (std::int64_t successes = 0; !HasFailure(); ++successes) {
      const Context context;
      Generator generator(context, state, flags);
      const Buffer<std::uint32_t> output(context, 9);
      runtime->fail_in = successes;
      const whitecap_status status = whitecap_random_fill(generator.get(), &words, output.data(), 9, nullptr);
      if (std::exchange(runtime->fail_in, -1) >= 0) break;
      if (status != WHITECAP_SUCCESS) generator.fill(words, output.data(), 9);
      EXPECT_EQ(output.download(), expected) << runtime->failed;
    }
  }
}

TEST_F(Hip, AFullDeviceFirstGetsBackWhatIsCached) {
  const Context context = cramped_context();
  const Job job(context, 1);
  const std::int64_t in_use = runtime->held.bytes;
  check(job.run(Job::plan(context)));
  ASSERT_GT(runtime->held.bytes, in_use);
  runtime->capacity = runtime->held.bytes;
  const Buffer<char> all_the_rest(context, runtime->capacity - in_use);
  EXPECT_TRUE(job.is_right());
}

TEST_F(Hip, OnAFullDeviceStreamsTakeTurns) {
  const Context context = cramped_context();
  const Plan plan = Job::plan(context);
  const std::array jobs{Job(context, 1), Job(context, 2)};
  const std::array streams{Stream(context), Stream(context)};
  check(jobs[0].run(plan, streams[0].get()));
  runtime->capacity = runtime->held.bytes;
  const std::int64_t waits = runtime->waits;
  check(jobs[1].run(plan, streams[1].get()));
  EXPECT_EQ(runtime->waits, waits);
  for (const int index : {0, 1}) EXPECT_TRUE(jobs[index].is_right(streams[index].get()));
}

TEST_F(Hip, AGraphHoldsOneBlockUntilItEnds) {
  const Context context = cramped_context();
  const Plan plan = Job::plan(context);
  const Job job(context, 1);
  const Stream stream(context);
  plan.prepare(WHITECAP_IN_PLACE);
  const std::int64_t before = runtime->held.allocations;
  {
    const Graph graph(context, stream, [&] {
      for (int round = 0; round < 10; ++round) check(job.run(plan, stream.get()));
    });
    context.trim();
    EXPECT_EQ(runtime->held.allocations, before + 1);
  }
  context.trim();
  EXPECT_EQ(runtime->held.allocations, is("7") ? before : before + 1);
}

TEST_F(Hip, AContextKeepsForGraphsOnlyWhatFitsItsAllowance) {
  if (!is("7")) GTEST_SKIP() << "graphs own nothing before ROCm 7";
  const auto left_by_a_graph = [&](std::size_t allowance) {
    const Context context = cramped_context();
    context.keep_for_graphs(allowance);
    const Job job(context, 1);
    const Stream stream(context);
    {
      const Graph graph(context, stream, [&] { check(job.run(Job::plan(context), stream.get())); });
      context.trim();
      graph.launch(stream);
      EXPECT_TRUE(job.is_right(stream.get()));
    }
    context.trim();
    return runtime->held;
  };
  const Holdings none = left_by_a_graph(0);
  EXPECT_EQ(left_by_a_graph(100), none);
  EXPECT_GT(left_by_a_graph(64 << 20).modules, none.modules);
}

TEST_F(Hip, ChipStarKeepsTheValuesThatAFillPutsOff) {
  if (!is("chipstar")) GTEST_SKIP() << "needs the stand-in for chipStar";
  const auto gamma_values = [](const Context& context) {
    const Buffer<double> output(context, 1001);
    Generator(context, whitecap_generator_state{}).fill(whitecap_gamma(WHITECAP_TYPE_F64, 3, 1), output.data(), 1001);
    return output.download();
  };
  EXPECT_EQ(gamma_values(Context()), gamma_values(Context("cpu")));
}

TEST_F(FreshProcess, AChipStarWithNoCardDoesNotEndIt) {
  if (library::environment("STAND_IN_RELEASE") != "chipstar") GTEST_SKIP() << "needs the stand-in for chipStar";
  const auto list = [] {
    setenv("CHIP_DEVICE_TYPE", "none", 1);
    std::fputs(info().c_str(), stderr);
    std::exit(0);
  };
  EXPECT_EXIT(list(), testing::ExitedWithCode(0), "hip +unavailable: .* finds no device.*\ncache ");
}

using Endurance = Hip;

TEST_F(Endurance, TenThousandPlansAndStreamsLeaveUseBounded) {
  runtime->hollow = true;
  const Setting small_disk("WHITECAP_CACHE_MIB", "1");
  const Context context = cramped_context();
  const Plan shared = Job::plan(context);
  const Job job(context, 1);
  const Buffer<std::complex<float>> array(context, 1 << 20);
  const auto host_bytes = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  std::size_t settled = 0;
  for (std::int64_t index = 1; index <= 10'000; ++index) {
    const Stream stream(context);
    Plan(context, Problem{.axes = {{2 + index % 3, index, index}}})
        .execute(array.data(), array.data(), WHITECAP_FORWARD, stream.get());
    check(job.run(shared, stream.get()));
    if (index == 2000) settled = host_bytes();
  }
  EXPECT_GE(runtime->compilations, 10'000);
  EXPECT_LE(host_bytes(), settled + (1 << 20));
  EXPECT_LT(runtime->held.modules, 1000);
  EXPECT_LT(runtime->held.allocations, 2000);
  EXPECT_LE(runtime->held.events, 16);
  EXPECT_LE(library::DiskCache::from_environment().usage().bytes, 1 << 20);
}

}  // namespace
}  // namespace whitecap::test
