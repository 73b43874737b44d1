// The library as a guest in a process: forks, exit, the locale, the log, and a host that runs out of memory.
#include <dlfcn.h>
#include <unistd.h>

#include <clocale>
#include <fstream>
#include <latch>
#include <locale>
#include <semaphore>
#include <thread>

#include "tests/library/support.hpp"

// Sanitizers bring an operator new of their own.
#ifndef WHITECAP_SANITIZED
namespace {

/// So many more of this thread's allocations succeed, and the next one fails.
thread_local std::int64_t allocations_left = -1;

}  // namespace

void* operator new(std::size_t bytes) {
  if (allocations_left >= 0 && allocations_left-- == 0) throw std::bad_alloc();
  return std::malloc(bytes);
}
void operator delete(void* pointer) noexcept { std::free(pointer); }
void operator delete(void* pointer, std::size_t /*bytes*/) noexcept { std::free(pointer); }
#endif

namespace whitecap::test {
namespace {

TEST(Fork, AChildKeepsTheCpuAndIsRefusedTheGpu) {
  const Context context = cramped_context();
  const Plan plan = Job::plan(context);
  const Job job(context, 1);
  plan.prepare(WHITECAP_IN_PLACE);
  EXPECT_TRUE(succeeded(start_child([&] {
    const Context cpu("cpu");
    const Job own(cpu, 2);
    if (own.run(Job::plan(cpu)) != WHITECAP_SUCCESS || !own.is_right()) return false;
    if (!is_gpu(context)) return job.run(plan) == WHITECAP_SUCCESS && job.is_right();
    whitecap_context* reopened = nullptr;
    return job.run(plan) == WHITECAP_UNAVAILABLE &&
           std::string(whitecap_last_error()).find("forked") != std::string::npos &&
           whitecap_context_create(nullptr, &reopened) == WHITECAP_UNAVAILABLE &&
           whitecap_plan_destroy(plan.get()) == WHITECAP_SUCCESS &&
           whitecap_context_destroy(context.get()) == WHITECAP_SUCCESS;
  })));
  check(job.run(plan));
  EXPECT_TRUE(job.is_right());
}

TEST(Fork, InTheMiddleOfAnotherThreadsCallGivesErrorsAndNoHang) {
  const Context context = cramped_context("cpu");
  const Job job(context, 1);
  struct Gate {
    std::binary_semaphore inside{0};
    std::binary_semaphore open{0};
  } gate;
  const whitecap_allocator allocator{[](void* user, std::size_t bytes, whitecap_stream) {
                                       static_cast<Gate*>(user)->inside.release();
                                       static_cast<Gate*>(user)->open.acquire();
                                       return std::malloc(bytes);
                                     },
                                     [](void*, void* pointer, std::size_t, whitecap_stream) { std::free(pointer); },
                                     &gate};
  context.set_allocator(&allocator);
  const std::jthread caller([&] { EXPECT_EQ(job.run(Job::plan(context)), WHITECAP_SUCCESS); });
  gate.inside.acquire();
  EXPECT_TRUE(succeeded(start_child([&] { return whitecap_context_trim(context.get()) == WHITECAP_UNAVAILABLE; })));
  gate.open.release();
}

[[noreturn]] void exit_with_static_objects() {
  // Made before the runtime starts, so destroyed after it has shut down.
  static std::optional<std::tuple<Plan, Job, Stream>> objects;
  {
    const Context context = cramped_context();
    const auto& [plan, job, stream] = objects.emplace(Job::plan(context), Job(context, 1), Stream(context));
    check(job.run(plan, stream.get()));
  }
  std::exit(0);
}

TEST_F(FreshProcess, StaticDestructorsMayReleaseEverything) {
  EXPECT_EXIT(exit_with_static_objects(), testing::ExitedWithCode(0), "");
}

/// Exits while other threads go on calling the library. A failure would throw in them, and so abort.
[[noreturn]] void exit_amid_calls() {
  // Registered first and so run last, to give those threads time to meet whatever has been destroyed.
  std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(200)); });
  const Context context = cramped_context();
  const Job job(context, 1);
  check(job.run(Job::plan(context)));
  static std::latch started(3);
  const auto repeat = [](const auto& call) {
    std::thread([call] {
      call();
      started.count_down();
      while (true) call();
    }).detach();
  };
  repeat([context, &job] {
    check(job.run(Job::plan(context)));
    context.synchronize();
  });
  repeat([] { explain(Problem{.axes = {{8, 1, 1}}}.view(), "gfx90a"); });
  repeat([context] { Buffer<char>(context, 100); });
  started.wait();
  std::exit(0);
}

TEST_F(FreshProcess, ExitsCleanlyWhileOtherThreadsAreInCalls) {
  EXPECT_EXIT(exit_amid_calls(), testing::ExitedWithCode(0), "");
}

/// Exits with 0 if calls that are held to one thread start no other, and a call that is not held does.
[[noreturn]] void exit_after_calls_on_one_thread() {
  const auto threads = [] { return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")); };
  const auto before = threads();
  const auto require_alone = [&](const char* call) {
    if (threads() == before) return;
    std::fprintf(stderr, "%s started a thread", call);
    std::exit(1);
  };
  constexpr std::int64_t rows = 256;
  constexpr std::int64_t length = 4096;
  const Pipeline pipeline;
  pipeline.output(fft(pipeline.input(WHITECAP_COMPLEX64, {rows, length})));
  const ArrayProblem converting{.axes = {1}, .dtype = WHITECAP_FLOAT32, .shape = {rows, length}};

  const Context searching = cramped_context("cpu");  // The CPU's own planner makes no search.
  searching.set_threads(1);
  static_cast<void>(Plan(searching, {rows, length}, WHITECAP_C2C, WHITECAP_F32).facts());
  require_alone("asking for a plan's facts");
  static_cast<void>(PipelinePlan(searching, pipeline));
  require_alone("planning a pipeline");
  static_cast<void>(plan_convolution(searching, {.axes = {{length, length, 1, 1, 1}}}));
  require_alone("planning a convolution");
  static_cast<void>(plan_transform(searching, converting).facts());
  require_alone("planning a transform of arrays");

  const Context context("cpu");
  context.set_threads(2);
  const Buffer<std::complex<float>> from(context, Values(rows * length));
  const Buffer<std::complex<float>> to(context, rows * length);
  const void* const input = from.data();
  void* const output = to.data();
  const PipelinePlan plan(context, pipeline);
  plan.execute({.inputs = &input, .outputs = &output, .threads = 1});
  require_alone("executing a pipeline");
  plan_transform(context, converting).execute({.input = output, .output = output, .threads = 1});
  require_alone("executing a transform of arrays");
  plan.execute({.inputs = &input, .outputs = &output});
  std::exit(threads() > before ? 0 : 2);
}

TEST_F(FreshProcess, PlanningAndPipelinesKeepToTheLimitOnThreads) {
  if (kernels::core_count() < 2) GTEST_SKIP() << "needs two cores";
  EXPECT_EXIT(exit_after_calls_on_one_thread(), testing::ExitedWithCode(0), "");
}

[[noreturn]] void exit_amid_a_launch() {
  const Context context;
  const Job job(context, 1);
  static std::counting_semaphore inside{0};
  stand_in_runtime()->before_launch = [] {
    inside.release();
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    std::fputs("the launch went on", stderr);
  };
  std::thread([&] {
    check(job.run(Job::plan(context)));
    // A thread that ends during the leak check would have the C library's own state of it counted as a leak.
    while (true) std::this_thread::sleep_for(std::chrono::seconds(1));
  }).detach();
  inside.acquire();
  std::exit(0);
}

TEST_F(FreshProcess, ExitWaitsForACallInsideTheRuntime) {
  if (stand_in_runtime() == nullptr) GTEST_SKIP() << "needs the stand-in HIP runtime";
  EXPECT_EXIT(exit_amid_a_launch(), testing::ExitedWithCode(0), "the launch went on");
}

[[noreturn]] void exit_after_a_job(const char* log) {
  {
    const Setting logging("WHITECAP_LOG", log);
    const Setting compiling("WHITECAP_COMPILE", "wait");
    const FreshCache cache;
    const Context context;
    check(Job(context, 1).run(Job::plan(context)));
  }
  std::exit(0);
}

TEST_F(FreshProcess, TheLogTracesPlansCompilesAndLaunches) {
  EXPECT_EXIT(exit_after_a_job("1"), testing::ExitedWithCode(0),
              "whitecap: open (cpu.*whitecap: plan c2c f32 512 batch 2|.*whitecap: plan c2c f32 512 batch 2.*"
              "whitecap: compile whitecap_pass).*"
              "whitecap: launch c2c f32 512 batch 2 (pass 1/1|on vector codelets)");
}

TEST_F(FreshProcess, NothingIsPrintedWithoutTheLog) {
  EXPECT_EXIT(exit_after_a_job("0"), testing::ExitedWithCode(0), testing::Not(testing::HasSubstr("whitecap")));
}

[[noreturn]] void exit_after_a_profiled_job() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const char* name : {"libstand_in_nvtx.so", "libstand_in_roctx.so"}) {
    if (dlopen((folder / name).c_str(), RTLD_NOW) == nullptr) throw std::runtime_error(dlerror());
  }
  exit_after_a_job("");
}

TEST_F(FreshProcess, PassesAreNamedRangesForProfilers) {
  if (!is_gpu(Context())) GTEST_SKIP() << "the CPU has no profiler";
  EXPECT_EXIT(exit_after_a_profiled_job(), testing::ExitedWithCode(0), "range: c2c f32 512 batch 2 pass 1/1");
}

TEST(Locale, DecimalCommasChangeNothing) {
  const Problem problem{.axes = {{1000, 1, 1}}, .batch_axes = {{12345, 1000, 1000}}};
  const auto source = [&] { return explain(problem.view(), "gfx90a", WHITECAP_OUT_OF_PLACE, WHITECAP_EXPLAIN_SOURCE); };
  const std::string expected = source();
  if (std::setlocale(LC_ALL, "de_DE.UTF-8") == nullptr) {
    ASSERT_EQ(library::environment("WHITECAP_REQUIRE_ALL"), "") << "there is no German locale";
    GTEST_SKIP() << "there is no German locale";
  }
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  std::locale::global(std::locale(std::locale::classic(), new German));
  EXPECT_EQ(source(), expected);
  {
    const FreshCache cache;
    const Context context;
    const Job job(context, 1);
    check(job.run(Job::plan(context)));
    EXPECT_TRUE(job.is_right());
  }
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  std::locale::global(std::locale::classic());
}

#ifndef WHITECAP_SANITIZED
TEST(HostMemory, TrimmingGivesCachedPlansBackToTheSystem) {
  const auto resident_mib = [] {
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * getpagesize() >> 20;
  };
  const Context context("cpu");
  context.trim();
  const std::int64_t before = resident_mib();
  std::vector<std::vector<char>> survivors;  // They keep the heap from shrinking at its end.
  for (std::int64_t n = 40'001; resident_mib() < before + 40 && n < 41'000; n += 2) {
    Plan(context, {n}, WHITECAP_C2C, WHITECAP_F64).prepare();
    survivors.emplace_back(20'000);
  }
  ASSERT_GE(resident_mib(), before + 40);
  context.trim();
  EXPECT_LT(resident_mib(), before + 12);
}

TEST(HostMemory, RunningOutAnywhereIsAnErrorAndTheNextCallWorks) {
  const Context context("cpu");
  const Buffer<std::complex<float>> array(context, 2);
  int failures = 0;
  for (std::int64_t allowed = 0;; ++allowed) {
    array.upload({{1, 2}, {3, 5}});
    context.trim();
    whitecap_plan* plan = nullptr;
    allocations_left = allowed;
    whitecap_status status = whitecap_plan_1d(context.get(), 2, WHITECAP_C2C, WHITECAP_F32, 1, &plan);
    if (status == WHITECAP_SUCCESS)
      status = whitecap_execute(plan, array.data(), array.data(), WHITECAP_FORWARD, nullptr);
    const bool struck = std::exchange(allocations_left, -1) < 0;
    if (status != WHITECAP_SUCCESS) {
      ++failures;
      ASSERT_EQ(status, WHITECAP_OUT_OF_MEMORY) << allowed << ": " << whitecap_last_error();
      if (plan == nullptr) continue;
      array.upload({{1, 2}, {3, 5}});
      check(whitecap_execute(plan, array.data(), array.data(), WHITECAP_FORWARD, nullptr));
    }
    ASSERT_EQ(array.download(), (Values{{4, 7}, {-2, -3}})) << allowed;
    check(whitecap_plan_destroy(plan));
    if (!struck) break;
    if (allowed > 1000) allowed += allowed / 50;  // The planner's search repeats itself.
  }
  EXPECT_GT(failures, 20);
}

TEST(HostMemory, APreparedExecutionOnAGpuAllocatesNone) {
  const Context context = cramped_context();
  if (!is_gpu(context) || stand_in_runtime() != nullptr) GTEST_SKIP() << "needs a real GPU";
  const Plan plan = Job::plan(context);
  const Job job(context, 1);
  check(job.run(plan));
  allocations_left = 0;
  const whitecap_status status = job.run(plan);
  EXPECT_EQ(std::exchange(allocations_left, -1), 0);
  EXPECT_EQ(status, WHITECAP_SUCCESS);
}
#endif

}  // namespace
}  // namespace whitecap::test
