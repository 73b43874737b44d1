// One context shared by threads, streams and graphs, and the workspace that they share through it.
#include <sys/mman.h>

#include <atomic>
#include <list>

#include "library/runtime/submission.hpp"
#include "library/support/memo.hpp"
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

constexpr int crowd = 32;

class Shared : public testing::Test {
 protected:
  Context context = cramped_context();
  Plan plan = Job::plan(context);
  std::size_t block_bytes = plan.workspace(WHITECAP_IN_PLACE);

  void SetUp() override { ASSERT_GT(block_bytes, 0); }

  /// Queues a job on each of many streams before it waits for any.
  void run_on_many_streams() {
    std::list<std::pair<Job, Stream>> work;
    for (int seed = 0; seed < crowd; ++seed) work.emplace_back(Job(context, seed), Stream(context));
    plan.prepare(WHITECAP_IN_PLACE);
    for (const auto& [job, stream] : work) check(job.run(plan, stream.get()));
    for (const auto& [job, stream] : work) EXPECT_TRUE(job.is_right(stream.get()));
  }
};

using Threads = Shared;
using Workspace = Shared;

class Graphs : public Shared {
 protected:
  Stream stream{context};
  Job job{context, 1};

  void SetUp() override {
    if (!is_gpu(context)) GTEST_SKIP() << "the CPU has no graphs";
  }
};

TEST_F(Threads, SharingAPlanGetTheResultsOfOne) {
  const Job alone(context, 7);
  check(alone.run(Job::plan(cramped_context())));
  ASSERT_TRUE(alone.is_right());
  const Values expected = alone.result();
  on_threads(crowd, [&](int) {
    const Stream stream(context);
    const Job job(context, 7);
    for (int round = 0; round < 8; ++round) {
      job.reset(stream.get());
      check(job.run(plan, stream.get()));
      EXPECT_EQ(job.result(stream.get()), expected);
    }
  });
}

TEST_F(Threads, PlanRunTrimAndDestroyAtOnce) {
  context.set_workspace_limit(3 * block_bytes);
  on_threads(crowd, [&](int index) {
    const Stream stream(context);
    const Job job(context, index);
    check(job.run(Job::plan(context), stream.get()));
    if (index % 8 == 0) context.trim();
    EXPECT_LE(context.workspace_held(), 3 * block_bytes);
    EXPECT_TRUE(job.is_right(stream.get()));
  });
}

TEST_F(Threads, AThousandShortLivedOnesAgree) {
  const Job job(context, 3);
  check(job.run(plan));
  ASSERT_TRUE(job.is_right());
  const Values expected = job.result();
  for (int round = 0; round < 1000 && !HasFailure(); ++round) {
    on_threads(1, [&](int) {
      const Stream stream(context);
      job.reset(stream.get());
      check(job.run(plan, stream.get()));
      EXPECT_EQ(job.result(stream.get()), expected);
    });
  }
  // chipStar's events are never polled, so there each new stream takes a block until the pool is full.
  const bool chipstar = library::context_of(context.get())->target().name == "spirv";
  EXPECT_GE(context.workspace_held(), block_bytes);
  EXPECT_LE(context.workspace_held(), (chipstar ? 8 : 1) * block_bytes);
}

TEST(Memo, MakesEachValueOnceAndForgetsTheOldest) {
  struct Value {
    std::size_t size;
    [[nodiscard]] std::size_t bytes() const { return size; }
  };
  library::Memo<int, Value> memo(3, 100);
  std::atomic<int> made = 0;
  const auto get = [&](int key, std::size_t size = 1) {
    memo.get(key, [&] {
      std::this_thread::yield();
      ++made;
      return std::make_shared<Value>(Value{size});
    });
  };
  on_threads(crowd, [&](int) { get(0); });
  EXPECT_EQ(made, 1);
  for (const int key : {1, 2, 0, 3, 0, 2}) get(key);
  EXPECT_EQ(made, 4);
  get(1);
  EXPECT_EQ(made, 5);
  get(4, 100);
  get(1);
  EXPECT_EQ(made, 7);
}

TEST_F(Workspace, StreamsNeverShareABlockAtOnce) {
  run_on_many_streams();
  EXPECT_LE(context.workspace_held(), 8 * block_bytes);
  context.trim();
  EXPECT_EQ(context.workspace_held(), 0);
}

TEST_F(Workspace, StreamsTakeTurnsUnderALimit) {
  context.set_workspace_limit(block_bytes);
  run_on_many_streams();
  EXPECT_EQ(context.workspace_held(), block_bytes);
}

TEST_F(Workspace, ANewStreamWaitsForTheOneWhoseHandleItReuses) {
  const Job first(context, 1);
  const Job second(context, 2);
  plan.prepare(WHITECAP_IN_PLACE);
  context.set_workspace_limit(block_bytes);
  check(first.run(plan, Stream(context).get()));
  const Stream stream(context);
  check(second.run(plan, stream.get()));
  EXPECT_TRUE(second.is_right(stream.get()));
  EXPECT_TRUE(first.is_right(stream.get()));
}

TEST_F(Workspace, FollowsTheWorkAndNotTheNumberOfPlans) {
  for (std::int64_t batch = 2; batch <= 6; ++batch) {
    const Job job(context, 1, batch);
    const Plan larger = Job::plan(context, batch);
    check(job.run(larger));
    EXPECT_TRUE(job.is_right());
    EXPECT_EQ(context.workspace_held(), larger.workspace(WHITECAP_IN_PLACE));
  }
}

TEST_F(Workspace, ABatchIsCutToTheLimit) {
  context.set_workspace_limit(block_bytes);
  const Job job(context, 1, 7);
  check(job.run(Job::plan(context, 7)));
  EXPECT_TRUE(job.is_right());
  EXPECT_LE(context.workspace_held(), block_bytes);

  context.set_workspace_limit(0);
  job.reset();
  EXPECT_REFUSED(job.run(Job::plan(context, 7)), WHITECAP_LIMIT_EXCEEDED, "workspace");
  EXPECT_TRUE(job.is_untouched());
}

TEST_F(Workspace, TheCallersBufferIsCheckedAndUsed) {
  const Job job(context, 1);
  const Buffer<char> own(context, block_bytes + 16);
  const auto run = [&](void* workspace, std::size_t bytes) {
    const whitecap_execution execution{
        .input = job.data(), .output = job.data(), .scale = 1, .workspace = workspace, .workspace_bytes = bytes};
    return whitecap_execute_with(plan.get(), &execution);
  };
  EXPECT_REFUSED(run(own.data(), block_bytes - 1), WHITECAP_INVALID_ARGUMENT, "needs " + std::to_string(block_bytes));
  EXPECT_REFUSED(run(own.data() + 8, block_bytes), WHITECAP_INVALID_ARGUMENT, "not aligned to 16");
  EXPECT_REFUSED(run(job.data(), block_bytes), WHITECAP_INVALID_ARGUMENT, "the workspace overlaps");
  check(run(own.data(), block_bytes));
  EXPECT_TRUE(job.is_right());
  EXPECT_EQ(context.workspace_held(), 0);
}

TEST_F(Workspace, TheCallersAllocatorIsRepaid) {
  const Job job(context, 1);
  const Buffer<char> own(context, block_bytes);
  void* shelf = nullptr;
  const whitecap_allocator allocator{
      [](void* user, std::size_t, whitecap_stream) { return std::exchange(*static_cast<void**>(user), nullptr); },
      [](void* user, void* pointer, std::size_t, whitecap_stream) { *static_cast<void**>(user) = pointer; }, &shelf};
  context.set_allocator(&allocator);
  EXPECT_REFUSED(job.run(plan), WHITECAP_OUT_OF_MEMORY, "allocator");
  shelf = own.data() + 8;
  EXPECT_REFUSED(job.run(plan), WHITECAP_INVALID_ARGUMENT, "aligned to 16");
  EXPECT_EQ(shelf, own.data() + 8);
  shelf = own.data();
  check(job.run(plan));
  EXPECT_TRUE(job.is_right());
  EXPECT_EQ(shelf, own.data());
  EXPECT_EQ(context.workspace_held(), 0);
}

TEST_F(Workspace, LargeBlocksDoNotPileUp) {
  constexpr std::size_t large = 300 << 20;
  const auto opened = library::context_of(context.get());
  const std::array streams{Stream(context), Stream(context), Stream(context)};
  for (const Stream& stream : streams) library::Submission(*opened, stream.get()).workspace(large);
  EXPECT_EQ(context.workspace_held(), is_gpu(context) ? large : 0);
}

TEST_F(Graphs, ShareAnAllocatorThatServesCaptures) {
  const Buffer<char> own(context, block_bytes);
  struct Shelf {
    void* memory;
    int loans = 0;
    int repaid = 0;
  } shelf{own.data()};
  whitecap_allocator allocator{
      [](void* user, std::size_t, whitecap_stream) {
        ++static_cast<Shelf*>(user)->loans;
        return static_cast<Shelf*>(user)->memory;
      },
      [](void* user, void*, std::size_t, whitecap_stream) { ++static_cast<Shelf*>(user)->repaid; }, &shelf};
  for (const int during_capture : {0, 1}) {
    allocator.during_capture = during_capture;
    context.set_allocator(&allocator);
    job.reset();
    Graph(context, stream, [&] { check(job.run(plan, stream.get())); }).launch(stream);
    EXPECT_TRUE(job.is_right(stream.get()));
    EXPECT_EQ(std::pair(shelf.loans, shelf.repaid), std::pair(during_capture, during_capture));
  }
}

TEST_F(Graphs, TakeMemoryThatTheyAllocateThemselves) {
  if (!context.device().starts_with("cuda")) GTEST_SKIP() << "needs an NVIDIA GPU";
  const std::size_t bytes = 2 * Job::length * sizeof(std::complex<float>);
  const Graph graph(context, stream, [&] {
    void* own = nullptr;
    call_runtime(context, "cuMemAllocAsync", "", &own, bytes, stream.get());
    check(whitecap_execute(plan.get(), job.data(), own, WHITECAP_FORWARD, stream.get()));
    call_runtime(context, "cuMemcpyAsync", "", static_cast<void*>(job.data()), own, bytes, stream.get());
    call_runtime(context, "cuMemFreeAsync", "", own, stream.get());
  });
  graph.launch(stream);
  EXPECT_TRUE(job.is_right(stream.get()));
}

TEST_F(Graphs, TakeAReservedAddressButNoHostPointer) {
  void* const reserved = mmap(nullptr, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Values host(2 * Job::length);
  const auto run = [&](void* output) {
    return whitecap_execute(plan.get(), job.data(), output, WHITECAP_FORWARD, stream.get());
  };
  EXPECT_REFUSED(run(reserved), WHITECAP_INVALID_ARGUMENT, "is not memory that");
  const Graph never_launched(context, stream, [&] {
    EXPECT_EQ(run(reserved), WHITECAP_SUCCESS) << whitecap_last_error();
    EXPECT_REFUSED(run(host.data()), WHITECAP_INVALID_ARGUMENT, "host pointer");
  });
  munmap(reserved, 1 << 20);
}

TEST_F(Graphs, AStreamThatWarmedUpMayCaptureWhileAnotherRuns) {
  const Job other(context, 2);
  const Stream other_stream(context);
  context.set_workspace_limit(block_bytes);
  check(job.run(plan, stream.get()));
  const Graph graph(context, stream, [&] {
    check(job.run(plan, stream.get()));
    EXPECT_EQ(other.run(plan, other_stream.get()), WHITECAP_SUCCESS) << whitecap_last_error();
  });
  EXPECT_TRUE(other.is_right(other_stream.get()));
  job.reset(stream.get());
  graph.launch(stream);
  EXPECT_TRUE(job.is_right(stream.get()));
}

TEST_F(Graphs, PlanAndCompileDuringTheCapture) {
  const Buffer<std::complex<float>> ones(context, Values(131, 1));
  const Graph graph(context, stream, [&] {
    check(job.run(plan, stream.get()));
    Plan(context, {131}, WHITECAP_C2C, WHITECAP_F32).execute(ones.data(), ones.data(), WHITECAP_FORWARD, stream.get());
  });
  EXPECT_TRUE(job.is_untouched());
  graph.launch(stream);
  EXPECT_TRUE(job.is_right(stream.get()));
  Values spectrum = ones.download(stream.get());
  spectrum[0] -= 131;
  for (const auto& bin : spectrum) EXPECT_LT(std::abs(bin), 1e-4);
}

TEST_F(Graphs, OutliveTheirPlansAndRunBesideOtherWork) {
  const Graph graph(context, stream, [&] { check(job.run(plan, stream.get())); });
  plan = Job::plan(context, 3);
  context.trim();
  const Job other(context, 2, 3);
  const Stream other_stream(context);
  for (int replay = 0; replay < 3; ++replay) {
    job.reset();
    other.reset();
    check(other.run(plan, other_stream.get()));
    graph.launch(stream);
    EXPECT_TRUE(job.is_right(stream.get()));
    EXPECT_TRUE(other.is_right(other_stream.get()));
  }
}

TEST_F(Graphs, AreNotSpoiltByWhatOtherThreadsDo) {
  const Job other(context, 2, 3);
  const Stream other_stream(context);
  const Graph graph(context, stream, [&] {
    check(job.run(plan, stream.get()));
    on_threads(1, [&](int) {
      check(other.run(Job::plan(context, 3), other_stream.get()));
      check(whitecap_context_trim(context.get()));
      EXPECT_TRUE(other.is_right(other_stream.get()));
    });
    EXPECT_REFUSED(whitecap_copy(context.get(), job.data(), other.data(), 8, stream.get()), WHITECAP_INVALID_ARGUMENT,
                   "captured");
  });
  graph.launch(stream);
  EXPECT_TRUE(job.is_right(stream.get()));
}

TEST_F(Graphs, KeepAFieldAndAConvolutionThatOutliveTheirPlans) {
  constexpr std::int64_t n = 96;
  const Buffer<float> field(context, n);
  const Buffer<float> filter(context, std::vector<float>{1, -2, 3});
  const Buffer<float> direct(context, n);
  const Buffer<float> replayed(context, std::vector<float>(n));
  const auto work = [&](const Buffer<float>& output) {
    plan_field(context, {.shape = {n}, .box = {1}, .wavenumbers = {0, 999}, .power = {1, 2}})
        .execute({.output = field.data(), .stream = stream.get(), .seed = 3});
    plan_convolution(context, {.axes = {{n, 3, 1, 1, 1}}})
        .execute({.input = field.data(), .output = output.data(), .stream = stream.get(), .filter = filter.data()});
  };
  const Graph graph(context, stream, [&] { work(replayed); });
  context.trim();
  graph.launch(stream);
  work(direct);
  EXPECT_THAT(direct.download(stream.get()), testing::Each(testing::Ne(0)));
  EXPECT_EQ(replayed.download(stream.get()), direct.download(stream.get()));
}

TEST_F(Graphs, AFillGoesOnAtEachReplayAndOutlivesItsGenerator) {
  constexpr std::size_t count = 1001;
  const whitecap_distribution words = whitecap_bits(WHITECAP_TYPE_U32);
  const Buffer<std::uint32_t> output(context, count);
  const auto expected = [&](std::uint64_t seed, std::uint64_t offset) {
    std::vector<std::uint32_t> values(count);
    Generator(Context("cpu"), {.engine = WHITECAP_XORWOW, .seed = seed, .offset = offset})
        .fill(words, values.data(), count);
    return values;
  };
  whitecap_generator_state state{.engine = WHITECAP_XORWOW, .seed = 1};
  std::optional<Generator> generator(std::in_place, context, state, WHITECAP_STATE_ON_DEVICE);
  const Graph graph(context, stream, [&] {
    generator->fill(words, output.data(), count, stream.get());
    EXPECT_THROW(Generator(context, state).fill(words, output.data(), count, stream.get()), Error);
    check(job.run(plan, stream.get()));
  });
  const auto replay = [&] {
    graph.launch(stream);
    return output.download(stream.get());
  };
  EXPECT_EQ(replay(), expected(1, 0));
  EXPECT_TRUE(job.is_right());
  EXPECT_EQ(replay(), expected(1, count));
  state.seed = 2;
  check(whitecap_generator_set_state(generator->get(), &state, stream.get()));
  generator.reset();
  context.trim();
  EXPECT_EQ(replay(), expected(2, 0));
}

// Where kernels are launched before their predecessors end, one that did not wait would read stale values.
TEST(Streams, ExecutionsInARowSeeEachOthersResults) {
  const Context context;
  const Stream stream(context);
  constexpr std::int64_t n = 1 << 16;
  const Values ones(n, 1);
  const Buffer<std::complex<float>> signal(context, ones);
  const Buffer<std::complex<float>> spectrum(context, Values(n));
  const Plan plan(context, {n}, WHITECAP_C2C, WHITECAP_F32);
  const int turns = is_gpu(context) && stand_in_runtime() == nullptr ? 100 : 1;
  for (int turn = 0; turn < turns; ++turn) {
    plan.execute({.input = signal.data(), .output = spectrum.data(), .stream = stream.get()});
    plan.execute({.input = spectrum.data(),
                  .output = signal.data(),
                  .direction = WHITECAP_INVERSE,
                  .scale = 2.0 / n,
                  .stream = stream.get()});
  }
  EXPECT_EQ(signal.download(stream.get()), Values(n, std::ldexp(1.0F, turns)));
}

// It takes all of a card's memory, so nothing else may run beside it.
TEST(FullDevice, FailsCleanlyAndThenRecovers) {
  const Context context = cramped_context();
  if (!is_gpu(context)) GTEST_SKIP() << "the CPU's memory is overcommitted";
  const std::int64_t batch = stand_in_runtime() != nullptr ? 2 : 2048;
  const Job job(context, 1, batch);
  if (auto* runtime = stand_in_runtime()) runtime->capacity = 1 << 20;

  std::vector<void*> hoard;
  for (std::size_t bytes = std::size_t{1} << 36; bytes >= 256; bytes /= 4) {
    for (void* pointer = nullptr; whitecap_malloc(context.get(), bytes, &pointer) == WHITECAP_SUCCESS;)
      hoard.push_back(pointer);
  }
  const Plan plan = Job::plan(context, batch);
  EXPECT_REFUSED(job.run(plan), WHITECAP_OUT_OF_MEMORY, "out of memory");
  for (void* pointer : hoard) check(whitecap_free(context.get(), pointer));
  EXPECT_TRUE(job.is_untouched());
  check(job.run(plan));
  EXPECT_TRUE(job.is_right());
  if (auto* runtime = stand_in_runtime()) runtime->capacity = stand_in::State{}.capacity;
}

}  // namespace
}  // namespace whitecap::test
