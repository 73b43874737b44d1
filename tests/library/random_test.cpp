// Generators with the runtime under them: captured graphs, launches, workspace, and the header as embedded text.
#include <cstring>

#include "library/backends/lazy_kernel.hpp"
#include "library/runtime/submission.hpp"
#include "rng/sources.hpp"
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

using Floats = std::vector<float>;

const whitecap_distribution normal = whitecap_normal(WHITECAP_TYPE_F32, 0, 1);
constexpr int count = 1001;

Floats on_cpu(const whitecap_generator_state& state) {
  Floats values(count);
  Generator(Context("cpu"), state).fill(normal, values.data(), count);
  return values;
}

class RandomOnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!is_gpu(context_)) GTEST_SKIP() << "needs a GPU";
  }

  Context context_;
  Stream stream_{context_};
  Buffer<float> output_{context_, count};
};

TEST_F(RandomOnGpu, CapturingAStateOnTheHostIsRefusedByName) {
  const Generator generator(context_, 1);
  const Generator on_device(context_, whitecap_generator_state{}, WHITECAP_STATE_ON_DEVICE);
  const Graph graph(context_, stream_, [&] {
    EXPECT_REFUSED(whitecap_random_fill(generator.get(), &normal, output_.data(), count, stream_.get()),
                   WHITECAP_INVALID_ARGUMENT, "WHITECAP_STATE_ON_DEVICE");
    whitecap_generator_state state{};
    EXPECT_REFUSED(whitecap_generator_get_state(on_device.get(), &state, stream_.get()), WHITECAP_INVALID_ARGUMENT,
                   "capturing");
    on_device.fill(normal, output_, stream_.get());
  });
  EXPECT_EQ(generator.state().offset, 0U);
}

TEST_F(RandomOnGpu, ACapturedPoissonFillMarksEachBadLambda) {
  const Buffer<float> lambdas(context_, Floats{0, -1, 0, NAN});
  const Buffer<int> counts(context_, 4);
  const Generator generator(context_, whitecap_generator_state{}, WHITECAP_STATE_ON_DEVICE);
  const Graph graph(context_, stream_, [&] {
    generator.fill(whitecap_poisson_each(WHITECAP_TYPE_I32, lambdas.data(), WHITECAP_TYPE_F32), counts, stream_.get());
  });
  graph.launch(stream_);
  EXPECT_THAT(counts.download(stream_.get()), testing::ElementsAre(0, -1, 0, -1));
}

TEST_F(RandomOnGpu, ACapturedDrawMovesOnAtEachReplayAndMarksABadCovariance) {
  const auto correlate = [](const Generator& generator, const float* numbers, float* output, whitecap_stream stream) {
    generator.multivariate_normal({2, numbers, WHITECAP_TYPE_F32, numbers, WHITECAP_TYPE_F32, 0}, WHITECAP_TYPE_F32,
                                  output, count / 2, stream);
  };
  const Floats good{2, 1, 1, 3};
  const Buffer<float> numbers(context_, good);
  const Generator generator(context_, whitecap_generator_state{}, WHITECAP_STATE_ON_DEVICE);
  const Generator host(Context("cpu"), 0);
  const Graph graph(context_, stream_, [&] { correlate(generator, numbers.data(), output_.data(), stream_.get()); });
  for (int replay = 0; replay < 2; ++replay) {
    graph.launch(stream_);
    const Floats found = output_.download(stream_.get());
    Floats expected = found;
    correlate(host, good.data(), expected.data(), nullptr);
    EXPECT_EQ(std::memcmp(found.data(), expected.data(), output_.bytes()), 0);
  }
  context_.copy(numbers.data(), Floats{2, 5, 5, 3}.data(), numbers.bytes());
  graph.launch(stream_);
  EXPECT_TRUE(std::isnan(output_.download(stream_.get()).front()));
}

TEST_F(RandomOnGpu, AHostPointerIsRefusedAndConsumesNothing) {
  const Generator generator(context_, 1);
  Floats host(count);
  EXPECT_REFUSED(whitecap_random_fill(generator.get(), &normal, host.data(), count, nullptr), WHITECAP_INVALID_ARGUMENT,
                 "output");
  EXPECT_EQ(generator.state().offset, 0U);
}

TEST_F(RandomOnGpu, AStateOnTheDeviceCountsAsWorkspace) {
  {
    const Generator generator(context_, whitecap_generator_state{}, WHITECAP_STATE_ON_DEVICE);
    EXPECT_GT(context_.workspace_held(), 0U);
  }
  EXPECT_EQ(context_.workspace_held(), 0U);
}

TEST_F(RandomOnGpu, ReseedingLaunchesNothingAndAFillOneKernel) {
  const stand_in::State* runtime = stand_in_runtime();
  if (runtime == nullptr) GTEST_SKIP() << "needs the stand-in's counters";
  const Generator generator(context_, 1);
  generator.fill(normal, output_);
  const stand_in::State before = *runtime;
  generator.set_state({.seed = 2, .offset = 1ULL << 40});
  EXPECT_EQ(runtime->launches, before.launches);
  generator.fill(normal, output_);
  EXPECT_EQ(runtime->launches, before.launches + 1);
  EXPECT_EQ(runtime->waits, before.waits);
  EXPECT_EQ(runtime->held, before.held);
}

TEST_F(RandomOnGpu, AnotherKernelDrawsTheSameValuesFromTheEmbeddedHeader) {
  const std::string text = std::string(rng::device_header_text()) + R"(
      extern "C" __global__ void draw(float* values) {
        values[threadIdx.x] = whitecap::rng::philox_normal<float>(7, 0, threadIdx.x);
      })";
  const auto context = library::context_of(context_.get());
  float* values = output_.data();
  void* argument = &values;
  library::LazyKernel kernel(*context, [&] { return library::KernelSource{text, "draw"}; });
  library::Submission(*context, nullptr).launch(kernel.get(), {1, count, 0, &argument}, "draw");
  EXPECT_EQ(output_.download(), on_cpu({.seed = 7}));
}

}  // namespace
}  // namespace whitecap::test
