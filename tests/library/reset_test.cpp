// Contexts that outlive a reset of their device, or the CUDA context that they were opened in.
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

class Reset : public testing::Test {
 protected:
  Context context = cramped_context();

  void SetUp() override {
    if (!is_gpu(context)) GTEST_SKIP() << "the CPU cannot be reset";
  }

  [[nodiscard]] bool is_cuda() const { return context.device().starts_with("cuda"); }

  template <typename... Arguments>
  static void call_cuda(const char* name, Arguments... arguments) {
    const library::GpuRuntime& runtime = library::gpu_runtime(kernels::Dialect::cuda);
    runtime.check(runtime.library.function<int(Arguments...)>(name)(arguments...), name);
  }

  void reset() const {
    if (is_cuda()) return call_cuda("cuDevicePrimaryCtxReset_v2", std::stoi(context.device().substr(5)));
    call_runtime(context, "", "hipDeviceReset");
  }
};

TEST_F(Reset, TheSamePlanCanBeMadeAndRunAgain) {
  const char* const device = whitecap_context_device(context.get());
  for (int round = 0; round < 3; ++round) {
    const Stream stream(context);
    const Job job(context, round);
    check(job.run(Job::plan(context), stream.get()));
    EXPECT_TRUE(job.is_right(stream.get()));
    reset();
  }
  EXPECT_EQ(device, context.device());
}

TEST_F(Reset, AnOlderPlanIsRefusedAndItsEndHarmsNoNewerOne) {
  std::optional<Plan> old_plan = Job::plan(context);
  std::optional<Job> old_job(std::in_place, context, 1);
  std::optional<Stream> old_stream(std::in_place, context);
  check(old_job->run(*old_plan, old_stream->get()));
  reset();

  // CUDA gives these the addresses of the old ones.
  const Plan plan = Job::plan(context);
  const Job job(context, 2);
  const Stream stream(context);
  plan.prepare(WHITECAP_IN_PLACE);
  EXPECT_REFUSED(job.run(*old_plan), WHITECAP_DEVICE_ERROR, "has reset " + context.device());
  old_plan.reset();
  old_job.reset();
  old_stream.reset();
  check(job.run(plan, stream.get()));
  EXPECT_TRUE(job.is_right(stream.get()));
}

TEST_F(Reset, TheContextKeepsItsSettings) {
  context.set_workspace_limit(0);
  reset();
  EXPECT_REFUSED(Job(context, 1).run(Job::plan(context)), WHITECAP_LIMIT_EXCEEDED, "workspace");
}

TEST_F(Reset, TheThreadsCurrentDeviceOpensAtOnce) {
  if (is_cuda()) {
    void* primary = nullptr;
    call_cuda("cuDevicePrimaryCtxRetain", &primary, 0);
    call_cuda("cuCtxSetCurrent", primary);
  }
  for (const char* name : {"", is_cuda() ? "cuda:current" : "hip"}) {
    reset();
    const Context opened(name);
    const Job job(opened, 1);
    check(job.run(Job::plan(opened)));
    EXPECT_TRUE(job.is_right());
  }
}

TEST_F(Reset, AProgramsOwnCudaContextServesUntilItIsDestroyed) {
  if (!is_cuda()) GTEST_SKIP() << "needs an NVIDIA GPU";
  void* own = nullptr;
  call_cuda("cuCtxCreate_v2", &own, 0U, 0);
  {
    const Context inside("cuda:current");
    const Plan plan = Job::plan(inside);
    const Job job(inside, 1);
    void* stream = nullptr;
    call_cuda("cuStreamCreate", &stream, 0U);
    check(job.run(plan, stream));
    EXPECT_TRUE(job.is_right(stream));
    call_cuda("cuCtxDestroy_v2", own);
    EXPECT_REFUSED(job.run(plan), WHITECAP_DEVICE_ERROR, "destroyed its context");
  }
  const Job job(context, 1);
  check(job.run(Job::plan(context)));
  EXPECT_TRUE(job.is_right());
}

}  // namespace
}  // namespace whitecap::test
