// The CPU's own plans on each instruction set: those that only large problems reach, and what they promise about
// workspace and threads.
#include "plan/cpu/transform.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <random>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/support/workers.hpp"
#include "tests/accuracy/verify.hpp"

namespace whitecap::plan::cpu {
namespace {

using accuracy::Case;
using accuracy::parse_case;
using kernels::Scalar;
using kernels::cpu::vector_sets;
using kernels::cpu::VectorSet;
using testing::HasSubstr;

/// Runs with exactly the stated workspace, full of NaNs, and checks the bytes after it.
void run(const Transform& transform, Operands operands) {
  constexpr std::int64_t guard = 256;
  std::vector<unsigned char> workspace(transform.workspace_bytes() + guard, 0xff);
  operands.workspace = workspace.data();
  transform.run(operands);
  if (std::count(workspace.end() - guard, workspace.end(), 0xff) != guard)
    throw std::runtime_error("it wrote past its workspace");
}

class VectorExecutor final : public accuracy::Executor {
 public:
  explicit VectorExecutor(const VectorSet& set) : set_(set) {}

  [[nodiscard]] std::shared_ptr<std::byte> allocate(std::size_t bytes) const override {
    return {static_cast<std::byte*>(std::malloc(bytes)), std::free};
  }
  void copy(void* destination, const void* source, std::size_t bytes) const override {
    std::memcpy(destination, source, bytes);
  }
  [[nodiscard]] accuracy::Transform plan(const Case& test) const override {
    return [test, transform = make(test)](const accuracy::Planes& planes) {
      run(*transform, {.input = planes.input.origin,
                       .input_imaginary = planes.input_imaginary.origin,
                       .output = planes.output.origin,
                       .output_imaginary = planes.output_imaginary.origin,
                       .inverse = test.inverse,
                       .scale = test.scale});
    };
  }
  [[nodiscard]] std::string describe(const Case& test) const override { return make(test)->describe(); }
  [[nodiscard]] std::vector<std::string> targets() const override { return {set_.name}; }
  [[nodiscard]] bool is_gpu() const override { return false; }

 private:
  [[nodiscard]] std::shared_ptr<Transform> make(const Case& test) const {
    return std::make_shared<Transform>(
        test.problem, Request{.in_place = test.in_place, .workspace_limit = test.workspace_limit}, set_);
  }

  const VectorSet& set_;
};

/// With AVX-512 each line reaches a plan of its own kind, which its description names.
const std::vector<std::pair<std::string, std::string>> large_cases{
    {"c2c f64 axes=147456 inverse in-place scale=0.25", "2 passes"},
    {"c2c f32 axes=12288 inverse in-place", "transpose"},
    {"c2r f64 axes=2560:2:-3 planar-input", "transpose"},
    {"c2c f32 axes=44100 batch=3 planar-output", "four-step"},
    {"c2c f16 axes=36000 planar-input scale=0.01 overwrite", "four-step"},
    {"c2c f64 axes=65539 inverse data=positive", "3 passes"},
    {"c2c f32 axes=10007:2:-3 batch=2:1:1 planar-input", "bluestein"},
    {"c2c f32 axes=1369 batch=16 data=positive", "rader"},
    {"c2c f64 axes=391 batch=16", "23"},
    {"c2c f32 axes=40000:5:5 batch=5:1:1 inverse in-place", "copy"},
    {"r2c f32 axes=140000:3:3 batch=3:1:1 scale=2", "copy"},
    {"r2c f32 axes=49152 in-place data=positive", "untangle"},
    {"r2c bf16 axes=20002:2:3", "untangle"},
    {"r2c f64 axes=10007 planar-output", "bluestein"},
    {"c2r f64 axes=131072 overwrite scale=0.5", "untangle"},
    {"c2r f32 axes=20002:3:-2 planar-input", "untangle"},
    {"c2r f32 axes=19683 in-place", "four-step"},
    {"c2r f64 axes=70,66,60", "3 passes"},
    {"c2c bf16 axes=6,10 batch=700 inverse", "2 passes"},
    {"r2r f32 axes=5001:dct1,2:dst1", "gather"},
    {"r2r f64 axes=9000:dct3", "turn"},
    {"r2r f32 axes=9001:dst4 in-place", "turn"},
    {"r2r f64 axes=20000:dst2 scale=3", "turn"},
};

class EachSet : public testing::TestWithParam<const VectorSet*> {};

TEST_P(EachSet, LargeProblemsAreAccurate) {
  const VectorExecutor executor(*GetParam());
  for (const auto& [line, word] : large_cases) {
    EXPECT_EQ(verify(executor, parse_case(line)).fault, "") << line;
    if (GetParam()->f32.vector_bytes != 64) continue;
    EXPECT_THAT(executor.describe(parse_case(line)), HasSubstr(word)) << line;
  }
}

/// The real numbers of one element of a side.
std::int64_t width_of(const Problem& problem, Side side) { return format(problem, side).real ? 1 : 2; }

// Both run on dense arrays of full size, of which the padded and cropped one touches only a corner.
TEST_P(EachSet, PaddingCroppingAndSamplesEqualTheFullTransform) {
  std::mt19937 engine(1);
  for (const char* kind : {"c2c", "r2c", "c2r", "r2r"}) {
    for (const char* axes : {"24", "35", "1024", "1001", "2003", "4006", "12,50", "40,9"}) {
      for (int trial = 0; trial < 8; ++trial) {
        Problem full =
            parse_case(std::string(kind) + " f64 axes=" + axes + (trial < 6 ? " batch=1" : " batch=9")).problem;
        for (Axis& axis : full.axes) axis.symmetry = static_cast<Symmetry>(trial);
        const std::vector<Extent> from = extents(full, Side::input);
        const std::vector<Extent> to = extents(full, Side::output);
        Problem cut = full;
        cut.input_scalar = trial % 2 == 0 ? Scalar::i16 : Scalar::i8;
        for (std::size_t i = 0; i < cut.axes.size(); ++i) {
          cut.axes[i].input_length = 1 + engine() % (trial == 0 ? 3 : from[i].length);
          cut.axes[i].output_length = 1 + engine() % (trial == 1 ? 3 : to[i].length);
          if (trial == 2 && from[i].length > 64) cut.axes[i].input_length = cut.axes[i].output_length = 32;
        }
        const auto exists = [&](std::int64_t number, Side side) {
          const std::vector<Extent> whole = extents(full, side);
          const std::vector<Extent> corner = extents(cut, side);
          for (std::size_t i = 0; i < whole.size(); ++i) {
            if (number / width_of(full, side) / whole[i].stride % whole[i].length >= corner[i].length) return false;
          }
          return true;
        };

        std::vector<double> padded(input_span(full).end / 8);
        std::vector<std::int8_t> bytes(padded.size());
        std::vector<std::int16_t> words(padded.size());
        for (std::int64_t i = 0; i < std::ssize(padded); ++i) {
          words[i] = bytes[i] = static_cast<std::int8_t>(engine());
          padded[i] = exists(i, Side::input) ? bytes[i] : 0;
        }
        constexpr double untouched = 12345;
        std::vector<double> expected(output_span(full).end / 8);
        std::vector<double> actual(expected.size(), untouched);
        run(Transform(full, {}, *GetParam()), {.input = padded.data(), .output = expected.data()});
        run(Transform(cut, {}, *GetParam()),
            {.input = trial % 2 == 0 ? static_cast<void*>(words.data()) : bytes.data(), .output = actual.data()});
        std::int64_t wrong = 0;
        for (std::int64_t i = 0; i < std::ssize(actual); ++i)
          wrong += !(std::abs(actual[i] - (exists(i, Side::output) ? expected[i] : untouched)) < 1e-9);
        EXPECT_EQ(wrong, 0) << kind << " " << axes << " trial " << trial;
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Vectors, EachSet, testing::ValuesIn(vector_sets()),
                         [](const auto& info) { return info.param->name; });

std::vector<float> result_of(const std::string& line, int threads) {
  const Problem problem = parse_case(line).problem;
  std::vector<float> input(input_span(problem).end / 4);
  std::ranges::generate(input, [engine = std::minstd_rand()]() mutable { return engine() % 1000 * 1e-3F; });
  std::vector<float> output(output_span(problem).end / 4);
  const kernels::WorkerLimit limit(threads);
  run(Transform(problem, {}), {.input = input.data(), .output = output.data()});
  return output;
}

TEST(Threads, DoNotChangeABit) {
  for (const char* line : {"c2c f32 axes=100 batch=999", "c2c f32 axes=50000 batch=3", "r2c f32 axes=262144",
                           "c2r f32 axes=300,200 batch=3", "c2c f32 axes=30011"}) {
    EXPECT_EQ(result_of(line, 1), result_of(line, 0)) << line;
  }
}

TEST(RealSpectra, HaveExactlyRealEnds) {
  for (const int n : {2, 16, 37, 74, 1009, 4096, 10007, 20014}) {
    const std::vector<float> spectrum = result_of("r2c f32 axes=" + std::to_string(n), 0);
    EXPECT_TRUE(spectrum[1] == 0 && !std::signbit(spectrum[1])) << n;
    EXPECT_TRUE(n % 2 != 0 || (spectrum.back() == 0 && !std::signbit(spectrum.back()))) << n;
  }
}

double copies_of_workspace(const std::string& line) {
  const Case test = parse_case(line);
  const Transform transform(test.problem, {.in_place = test.in_place, .workspace_limit = test.workspace_limit});
  return static_cast<double>(transform.workspace_bytes()) / static_cast<double>(input_span(test.problem).end);
}

// Asking fills no tables, so these sizes cost nothing.
TEST(Workspace, IsWhatTheManualSays) {
  for (const char* line : {"c2c f32 axes=1073741824", "r2c f64 axes=1000000000", "c2c f64 axes=4096,4096,4096 in-place",
                           "c2r f32 axes=2000,3000 overwrite", "c2c f32 axes=65536 batch=99 in-place"}) {
    EXPECT_EQ(copies_of_workspace(line), 0) << line;
  }
  EXPECT_NEAR(copies_of_workspace("c2c f32 axes=1073741824 in-place"), 1, 0.02);
  EXPECT_NEAR(copies_of_workspace("c2r f32 axes=2000,3000 batch=10"), 0.1, 0.002);
  EXPECT_NEAR(copies_of_workspace("c2c f32 axes=100000007"), 2.1, 0.1);
  EXPECT_THROW(copies_of_workspace("c2c f32 axes=100000007 limit=1000"), std::length_error);
}

TEST(VectorSets, AreCappedByTheEnvironment) {
  setenv("WHITECAP_SIMD", "portable", 1);
  EXPECT_STREQ(kernels::cpu::chosen_vector_set().name, "portable");
  setenv("WHITECAP_SIMD", "avx512", 1);
  EXPECT_EQ(&kernels::cpu::chosen_vector_set(), vector_sets().front());
  setenv("WHITECAP_SIMD", "mmx", 1);
  EXPECT_THAT([] { kernels::cpu::chosen_vector_set(); },
              testing::ThrowsMessage<std::invalid_argument>(HasSubstr("'mmx'")));
  unsetenv("WHITECAP_SIMD");
}

}  // namespace
}  // namespace whitecap::plan::cpu
