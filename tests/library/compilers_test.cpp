// The real compilers, with no card. Every target must take every form of kernel without spills or scratch.
//
// A compiler that is missing or too old skips its tests, unless WHITECAP_REQUIRE_ALL is set.
#include "library/backends/fixed_kernels.hpp"
#include "library/device/devices.hpp"
#include "library/fft/variant.hpp"
#include "library/pipeline/pipeline_plan.hpp"
#include "plan/fusion/fuse.hpp"
#include "plan/pipeline/operations.hpp"
#include "tests/accuracy/case.hpp"
#include "tests/library/random_kernels.hpp"
#include "tests/library/support.hpp"

namespace whitecap::test {
namespace {

using library::KernelSource;

/// Of each form, one of the largest that fits a block.
constexpr std::array transforms{
    "c2c f32 axes=16 batch=100000",
    "c2c f32 axes=8192 batch=1000",
    "c2c f64 axes=4096 batch=1000",
    "c2c f32 axes=3003 batch=1000",
    "c2c f64 axes=961 batch=1000",
    "c2c f32 axes=256,256 batch=100",
    "c2c f32 axes=128,128,128",
    "c2c f64 axes=1048576 in-place",
    "c2c f32 axes=1009 batch=1000",
    "c2c f64 axes=1019 batch=1000",
    "c2c f32 axes=30011 batch=100",
    "c2c f16 axes=360 batch=1000 planar-input",
    "c2c bf16 axes=48,50 batch=1000 planar-output",
    "c2c f32 axes=1024 batch=8388608",
    "r2c f32 axes=8192 batch=1000",
    "r2c f64 axes=243 batch=1000 in-place",
    "c2r f32 axes=262144 batch=10",
    "r2r f32 axes=33:dct1,40:dst1 batch=1000",
    "r2r f64 axes=48:dct2,45:dst3 batch=1000",
    "r2r f32 axes=64:dct4,27:dst4 batch=1000",
};

class RealCompiler : public testing::TestWithParam<const char*> {
 protected:
  kernels::Target target = library::parse_target(GetParam());

  [[nodiscard]] library::Resources compile(const std::string& text) const {
    return library::load_compiler(target.dialect).compile(text, target.name).resources;
  }

  void SetUp() override {
    try {
      static_cast<void>(compile(R"(extern "C" __global__ void nothing() {})"));
    } catch (const library::Error& error) {
      if (error.status() != WHITECAP_UNAVAILABLE || !library::environment("WHITECAP_REQUIRE_ALL").empty()) throw;
      GTEST_SKIP() << error.what();
    }
  }

  void expect_lean(const KernelSource& source, const std::string& name) const {
    const library::Resources used = compile(source.text);
    EXPECT_GT(used.registers, 0) << name;
    EXPECT_EQ(used.spill_bytes, 0) << name;
    EXPECT_EQ(used.scratch_bytes, 0) << name;
    EXPECT_LE(used.static_shared_bytes + source.shared_bytes, target.shared_bytes) << name;
  }

  void expect_lean(const char* line) const {
    const accuracy::Case test = accuracy::parse_case(line);
    int pass = 0;
    for (const auto& source :
         library::sources_of(plan::make_schedule(test.problem, target, {.in_place = test.in_place}), target)) {
      expect_lean(source, line + (", pass " + std::to_string(++pass)));
    }
  }
};

using Sample = RealCompiler;
using EveryForm = RealCompiler;

TEST_P(Sample, ATransformAndAFillCompile) {
  expect_lean("c2c f32 axes=1000 batch=1000");
  expect_lean(random_kernel_sources(target.dialect).front(), "a fill");
}

TEST_P(Sample, ScratchAndSharedMemoryAreSeen) {
  const library::Resources used = compile(R"(extern "C" __global__ void control(int* x) {
    __shared__ volatile int shared[1000];
    volatile int own[300];
    shared[x[0]] = own[x[1]] = 1;
    x[0] = shared[x[2]] + own[x[3]];
  })");
  EXPECT_GE(used.scratch_bytes, 1200);
  EXPECT_EQ(used.static_shared_bytes, 4000);
}

TEST_P(Sample, SpillsAreSeen) {
  EXPECT_GT(compile(R"(extern "C" __global__ void __launch_bounds__(1024) control(volatile float* x) {
    float held[300];
    #pragma unroll
    for (int i = 0; i < 300; ++i) held[i] = x[threadIdx.x];
    #pragma unroll
    for (int i = 0; i < 300; ++i) x[threadIdx.x] = held[i];
  })")
                .spill_bytes,
            0);
}

TEST_P(Sample, AnErrorCarriesTheLog) {
  EXPECT_THAT([&] { return compile("int x = undeclared_name;"); },
              testing::ThrowsMessage<library::Error>(testing::HasSubstr("undeclared_name")));
}

TEST_P(Sample, AnArchitectureFromTheFutureGetsPtxOrAnError) {
  const library::Compiler& compiler = library::load_compiler(target.dialect);
  const std::string text = R"(extern "C" __global__ void nothing() {})";
  if (target.dialect == kernels::Dialect::cuda) {
    EXPECT_THAT(compiler.compile(text, "sm_990").binary, testing::HasSubstr(".entry nothing"));
  } else {
    EXPECT_THROW(static_cast<void>(compiler.compile(text, "gfx9999")), library::Error);
  }
}

TEST_P(Sample, ExitWaitsForAnotherThreadsCompilation) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto exit_amid_it = [&] {
    std::atexit([] { std::this_thread::sleep_for(std::chrono::milliseconds(300)); });
    std::thread([target = target] {
      while (true)
        static_cast<void>(library::load_compiler(target.dialect)
                              .compile(R"(extern "C" __global__ void k(float* x) { *x = sinf(*x); })", target.name));
    }).detach();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    std::exit(0);
  };
  EXPECT_EXIT(exit_amid_it(), testing::ExitedWithCode(0), "");
}

// NVRTC 12.0 cannot compile clusters. scripts/check-kernels runs this with it too.
TEST_P(Sample, WhatSuitsClustersCompiles) { expect_lean("c2c f32 axes=256,256 batch=100"); }

TEST_P(EveryForm, OfTransformCompilesLean) {
  for (const char* line : transforms) expect_lean(line);
}

// A stack past 1 KiB would make NVIDIA's driver reserve more memory for every thread of the card.
TEST_P(EveryForm, OfFixedKernelCompilesWithASmallStack) {
  for (const kernels::Scalar precision : {kernels::Scalar::f32, kernels::Scalar::f64}) {
    for (const KernelSource& source :
         {library::interpreter_kernel(precision, target), library::table_kernel(precision)}) {
      const library::Resources used = compile(source.text);
      EXPECT_GT(used.registers, 0) << source.entry;
      EXPECT_LE(used.scratch_bytes, target.dialect == kernels::Dialect::cuda ? 1024 : 2048) << source.entry;
    }
  }
}

// Scratch is allowed here: the sine of a large number takes some.
TEST_P(EveryForm, OfPipelineCompiles) {
  namespace graphs = plan::pipeline;
  for (const kernels::Scalar precision : {kernels::Scalar::f32, kernels::Scalar::f64}) {
    graphs::Graph graph;
    const graphs::Type type{graphs::Category::real, precision};
    const graphs::Value start = input(graph, type, {100, 4});
    graphs::Value x = start;
    for (int dtype = 0; dtype < graphs::dtype_count; ++dtype)
      x = x * cast(real(input(graph, graphs::type_numbered(dtype), {4})), type);
    for (int f = 0; f < kernels::function_count; ++f) {
      const auto function = static_cast<kernels::Function>(f);
      graphs::Values operands{x, start, constant(graph, INFINITY)};
      operands.resize(arity(function));
      x = x + graphs::apply(function, operands);
    }
    x = graphs::apply("where", {graphs::apply("less", {x, constant(graph, -INFINITY)}), constant(graph, NAN), x});
    x = real(transform(x, {{plan::Kind::r2c, false, {1}}, {4}}));
    for (const int dtype : {WHITECAP_FLOAT32, WHITECAP_COMPLEX32, WHITECAP_BFLOAT16, WHITECAP_BOOL})
      add_output(cast(x, graphs::type_numbered(dtype)));
    for (const auto& source :
         library::sources_of(plan::fusion::make_schedule(graph, library::strides_of(graph, nullptr), target), target))
      EXPECT_GT(compile(source.text).registers, 0);
  }
}

TEST_P(EveryForm, OfFillCompilesLean) {
  for (const KernelSource& source : random_kernel_sources(target.dialect)) {
    expect_lean(source, source.text.substr(source.text.rfind("__global__")));
  }
}

const auto by_name = [](const auto& info) { return info.param; };
INSTANTIATE_TEST_SUITE_P(, Sample, testing::Values("gfx90a", "sm_90"), by_name);
INSTANTIATE_TEST_SUITE_P(, EveryForm,
                         testing::Values("gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201", "sm_75",
                                         "sm_80", "sm_90", "sm_120"),
                         by_name);

}  // namespace
}  // namespace whitecap::test
