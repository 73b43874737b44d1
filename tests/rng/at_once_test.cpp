// Draws that a GPU checks and makes in one launch, and larger ones whose launches are guarded, against the CPU's.
#include <dlfcn.h>

#include <cstdlib>
#include <functional>
#include <numeric>

#include "tests/library/stand_in/control.hpp"
#include "tests/rng/support.hpp"

namespace whitecap::test {
namespace {

using Words = std::vector<std::uint64_t>;
using Reals = std::vector<double>;

/// Takes parameters, and writes 8 bytes a value at most.
using Drawing = std::function<void(const Generator&, const double* parameters, std::int64_t* output)>;

constexpr std::uint64_t untouched = 77;

/// A function of the HIP runtime that the context has loaded.
template <typename Result = int, typename... Arguments>
Result call_runtime(const char* name, Arguments... arguments) {
  static void* const library = dlopen(std::getenv("WHITECAP_HIP_LIBRARY"), RTLD_NOW);
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library, name))(arguments...);
}

class AtOnce : public testing::TestWithParam<whitecap_engine> {
 protected:
  void SetUp() override {
    if (device().device() == "cpu") GTEST_SKIP() << "needs a GPU";
  }

  static Generator generator_on(const Context& context, unsigned flags = 0) {
    return {context, {.engine = GetParam(), .seed = 3, .stream = 4, .offset = 5}, flags};
  }

  /// The output with a margin, and then the generator's offset.
  static Words outcome(const Context& context, unsigned flags, const Reals& parameters, std::int64_t count,
                       const Drawing& drawing) {
    const Generator generator = generator_on(context, flags);
    const Buffer<double> given(context, parameters);
    const Buffer<std::uint64_t> output(context, Words(count + 3, untouched));
    drawing(generator, given.data(), reinterpret_cast<std::int64_t*>(output.data()));
    Words words = output.download();
    words.push_back(generator.state().offset);
    return words;
  }

  static void expect_the_cpus(const Reals& parameters, std::int64_t count, const Drawing& drawing, unsigned flags = 0) {
    EXPECT_TRUE(
        same(outcome(device(), flags, parameters, count, drawing), outcome(cpu(), 0, parameters, count, drawing)))
        << parameters.size() << " parameters and " << count << " values";
  }

  /// The last parameter is the bad one.
  static void expect_refused(std::int64_t size, std::int64_t count, const Drawing& drawing, const std::string& cause) {
    Reals parameters = rising(size);
    parameters.back() = -1;
    const Generator generator = generator_on(device());
    const Buffer<double> given(device(), parameters);
    const Buffer<std::uint64_t> output(device(), Words(count, untouched));
    EXPECT_THAT([&] { drawing(generator, given.data(), reinterpret_cast<std::int64_t*>(output.data())); },
                refused(cause));
    EXPECT_TRUE(same(output.download(), Words(count, untouched)));
    EXPECT_EQ(generator.state().offset, 5U);
  }

  /// They sum to less than 1.
  static Reals rising(std::int64_t size) {
    Reals numbers(size);
    for (std::int64_t i = 0; i < size; ++i) numbers[i] = static_cast<double>(1 + i % 5) / static_cast<double>(5 * size);
    return numbers;
  }
};

Drawing exponential(std::int64_t count) {
  return [=](const Generator& generator, const double* scales, std::int64_t* output) {
    generator.fill(
        whitecap_with_array(whitecap_exponential(WHITECAP_TYPE_F64, 0), 0, scales, WHITECAP_TYPE_F64, nullptr), output,
        count);
  };
}

Drawing dirichlet(std::int64_t length, std::int64_t rows, std::int64_t stride, whitecap_type type) {
  return [=](const Generator& generator, const double* alpha, std::int64_t* output) {
    generator.dirichlet(length, {alpha, WHITECAP_TYPE_F64, stride}, type, output, rows);
  };
}

/// The trials come first, and then the probabilities.
Drawing multinomial(std::int64_t length, std::int64_t rows, std::int64_t stride) {
  return [=](const Generator& generator, const double* numbers, std::int64_t* output) {
    generator.multinomial(length, {numbers, WHITECAP_TYPE_F64, 0}, {numbers + 1, WHITECAP_TYPE_F64, stride}, output,
                          rows);
  };
}

Drawing choice(std::int64_t size, std::int64_t count, unsigned flags) {
  return [=](const Generator& generator, const double* weights, std::int64_t* output) {
    generator.choice({size, weights, WHITECAP_TYPE_F64}, flags, output, count);
  };
}

TEST_P(AtOnce, FillsAreTheCpus) {
  for (const int count : {2, 515, 4097}) expect_the_cpus(rising(count), count, exponential(count));
}

TEST_P(AtOnce, VectorsAreTheCpus) {
  for (const auto& [length, rows] : {std::pair(1, 700), {3, 1001}, {9, 60}, {600, 3}, {4096, 1}, {4097, 1}}) {
    for (const int stride : {0, length}) {
      Reals numbers = rising(stride * (rows - 1) + length);
      for (const whitecap_type type : {WHITECAP_TYPE_F64, WHITECAP_TYPE_F16})
        expect_the_cpus(numbers, length * rows, dirichlet(length, rows, stride, type));
      numbers.insert(numbers.begin(), 100000);
      expect_the_cpus(numbers, length * rows, multinomial(length, rows, stride));
    }
  }
  expect_the_cpus({0.5, 1, 2}, 3003, dirichlet(3, 1001, 0, WHITECAP_TYPE_F64), WHITECAP_STATE_ON_DEVICE);
}

TEST_P(AtOnce, ChoicesAreTheCpus) {
  for (const auto& [size, count] : {std::pair(1, 1), {33, 1500}, {1100, 700}, {5000, 4500}}) {
    expect_the_cpus(rising(size), count, choice(size, count, 0));
    if (count <= size) expect_the_cpus(rising(size), count, choice(size, count, WHITECAP_WITHOUT_REPLACEMENT));
  }
  for (const auto& [length, rows] : {std::pair(7, 300), {4096, 2}, {4097, 1}}) {
    expect_the_cpus({0}, length * rows, [n = length, m = rows](const Generator& generator, auto, std::int64_t* output) {
      generator.permutations(n, output, m);
    });
  }
}

TEST_P(AtOnce, NoBlockWritesIfAnyParameterIsBad) {
  expect_refused(3, 3000, dirichlet(3, 1000, 0, WHITECAP_TYPE_F64), "alpha 2 is -1");
  expect_refused(30, 30, dirichlet(3, 10, 3, WHITECAP_TYPE_F64), "row 9: alpha 2 is -1");
  expect_refused(4, 3000, multinomial(3, 1000, 0), "n is 0.05");
  expect_refused(40, 3000, choice(40, 3000, 0), "weight 39 is -1");
  expect_refused(40, 9, choice(40, 9, WHITECAP_WITHOUT_REPLACEMENT), "weight 39 is -1");
}

TEST_P(AtOnce, NoGuardedKernelWritesIfAnyParameterIsBad) {
  expect_refused(30, 30, exponential(30), "element 29: ");
  expect_refused(9000, 9000, exponential(9000), "element 8999: ");
  expect_refused(5000, 10000, dirichlet(5000, 2, 0, WHITECAP_TYPE_F64), "alpha 4999 is -1");
  expect_refused(6000, 6000, dirichlet(3, 2000, 3, WHITECAP_TYPE_F32), "row 1999: alpha 2 is -1");
  expect_refused(5001, 5000, multinomial(5000, 1, 0), "n is ");
  expect_refused(5000, 3000, choice(5000, 3000, 0), "weight 4999 is -1");
  expect_refused(5000, 9, choice(5000, 9, WHITECAP_WITHOUT_REPLACEMENT), "weight 4999 is -1");
  // A refusal leaves nothing behind that stops the next draw.
  expect_the_cpus(rising(9000), 9000, exponential(9000));
  expect_the_cpus(rising(9000), 9000, exponential(9000), WHITECAP_STATE_ON_DEVICE);
}

TEST_P(AtOnce, DirichletRowsOfEveryDepthSumToOne) {
  for (const auto& [length, rows] : {std::pair(8, 700), {65, 90}, {513, 11}, {4097, 3}, {32769, 2}, {262145, 1}}) {
    const Buffer<double> alpha(device(), Reals(length * rows, 2));
    const Buffer<double> output(device(), length * rows);
    generator_on(device()).dirichlet(length, {alpha.data(), WHITECAP_TYPE_F64, length}, WHITECAP_TYPE_F64,
                                     output.data(), rows);
    const Reals values = output.download();
    for (auto row = values.begin(); row != values.end(); row += length)
      EXPECT_NEAR(static_cast<double>(std::accumulate(row, row + length, 0.0L)), 1, 1e-13) << length;
  }
}

TEST_P(AtOnce, LongDirichletRowsAreThoseOfADrawTooLargeToRepeatItsSums) {
  for (const int length : {4097, 32769, 262144}) {
    const Reals alpha = rising(length);
    const int many = (1 << 21) / length + 1;
    Words few = outcome(device(), 0, alpha, 2 * length, dirichlet(length, 2, 0, WHITECAP_TYPE_F64));
    Words all = outcome(cpu(), 0, alpha, many * length, dirichlet(length, many, 0, WHITECAP_TYPE_F64));
    few.resize(2 * length);
    all.resize(2 * length);
    EXPECT_TRUE(same(few, all)) << length;
  }
}

TEST_P(AtOnce, ASmallDrawIsOneLaunchWithNoCopyOrWorkspace) {
  if (std::getenv("STAND_IN_RELEASE") == nullptr) GTEST_SKIP() << "needs the stand-in's counters";
  stand_in::State& runtime = *call_runtime<stand_in::State*>("stand_in_state");
  const Generator generator = generator_on(device());
  Reals numbers = rising(1000);
  numbers.front() = 30;
  const Buffer<double> given(device(), numbers);
  const Buffer<std::int64_t> output(device(), 8000);
  for (const Drawing& drawing : {dirichlet(8, 1000, 0, WHITECAP_TYPE_F16), multinomial(999, 8, 0),
                                 choice(1000, 8000, 0), choice(1000, 10, WHITECAP_WITHOUT_REPLACEMENT)}) {
    drawing(generator, given.data(), output.data());
    const stand_in::State before = runtime;
    runtime.counted.clear();
    runtime.fail_in = 1000;
    drawing(generator, given.data(), output.data());
    runtime.fail_in = -1;
    EXPECT_EQ(runtime.launches, before.launches + 1);
    EXPECT_LE(runtime.waits, before.waits + 1);
    EXPECT_THAT(runtime.counted, testing::ElementsAre("hipModuleLaunchKernel"));
  }
}

TEST_P(AtOnce, AVerdictThatWasNotWaitedForReachesNoLaterCall) {
  const char* const release = std::getenv("STAND_IN_RELEASE");
  if (release == nullptr || release != std::string("5"))
    GTEST_SKIP() << "needs ROCm 5, where a wait during a capture takes an event, which can fail";
  const Generator generator = generator_on(device());
  const Buffer<double> good(device(), Reals(2000, 1));
  const Buffer<double> bad(device(), Reals(2000, -1));
  const Buffer<double> output(device(), 2000);
  void* busy = nullptr;
  void* capturing = nullptr;
  for (void** stream : {&busy, &capturing}) ASSERT_EQ(call_runtime("hipStreamCreateWithFlags", stream, 1U), 0);
  const auto fill = [&](const Buffer<double>& scales, void* stream) {
    generator.fill(
        whitecap_with_array(whitecap_exponential(WHITECAP_TYPE_F64, 0), 0, scales.data(), WHITECAP_TYPE_F64, nullptr),
        output.data(), 2000, stream);
  };
  fill(good, busy);

  // The good verdict is behind a queue, so it comes after the bad one.
  for (int i = 0; i < 9; ++i) generator.fill(words(), output.data(), 2000, busy);
  void* graph = nullptr;
  ASSERT_EQ(call_runtime("hipStreamBeginCapture", capturing, 0), 0);
  stand_in::State& runtime = *call_runtime<stand_in::State*>("stand_in_state");
  runtime.fail_only = "hipEventRecord";
  runtime.fail_in = 0;
  EXPECT_THROW(fill(good, busy), Error);
  runtime.fail_only.clear();
  runtime.fail_in = -1;
  ASSERT_EQ(call_runtime("hipStreamEndCapture", capturing, &graph), 0);
  EXPECT_THAT([&] { fill(bad, nullptr); }, refused("element "));

  call_runtime("hipGraphDestroy", graph);
  for (void* stream : {busy, capturing}) call_runtime("hipStreamDestroy", stream);
}

INSTANTIATE_TEST_SUITE_P(, AtOnce, testing::ValuesIn(engines), engine_name);

}  // namespace
}  // namespace whitecap::test
