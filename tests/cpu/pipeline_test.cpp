// Pipelines on the CPU's vector code: their values with a tiny cache, which cuts small arrays into blocks, and their
// plans with a real one.
#include "plan/cpu/pipeline.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include "kernels/cpu/dispatch.hpp"
#include "kernels/support/workers.hpp"
#include "plan/fusion/cuts.hpp"
#include "tests/pipeline/trial.hpp"

namespace whitecap::plan::cpu {
namespace {

using namespace pipeline;
using pipeline_tests::try_pipeline;
using testing::EndsWith;
using testing::HasSubstr;

constexpr Type real32{Category::real, kernels::Scalar::f32};
constexpr Type complex64{Category::complex, kernels::Scalar::f32};
constexpr double allowed_error = 16;

Value fourier(Value x, Kind kind, bool inverse, const std::vector<int>& axes) {
  return transform(x, {{kind, inverse, axes}, Shape(axes.size(), -1), Norm::ortho});
}

std::vector<Shape> dense(const Graph& graph) {
  std::vector<Shape> strides;
  for (const std::vector<Id>& ids : {graph.inputs, graph.outputs}) {
    for (const Id id : ids) strides.push_back(row_major_strides(graph[id].shape));
  }
  return strides;
}

std::string plan_of(const Graph& graph) { return Pipeline(graph, dense(graph)).describe(); }

void expect_right(const Graph& graph) {
  for (std::uint64_t seed = 0; const kernels::cpu::VectorSet* set : kernels::cpu::vector_sets()) {
    const pipeline_tests::Outcome outcome = try_pipeline(graph, set->name, seed++);
    EXPECT_LT(outcome.error, allowed_error) << outcome.passes;
  }
}

TEST(CpuPipelines, RandomOnesGiveTheReferencesValues) {
  const auto sets = kernels::cpu::vector_sets();
  int blocked = 0;
  for (int seed = 1; seed <= 300; ++seed) {
    const Graph graph = pipeline_tests::random_program(seed, seed % 10 == 0 ? 20000 : seed % 2 == 0 ? 3000 : 300);
    const pipeline_tests::Outcome outcome = try_pipeline(graph, sets[seed % sets.size()]->name, seed);
    ASSERT_LT(outcome.error, allowed_error) << "seed " << seed << "\n" << save(graph) << outcome.passes;
    blocked += outcome.passes.find("blocks(") != std::string::npos ? 1 : 0;
  }
  EXPECT_GT(blocked, 100);
}

Graph filtered(const Shape& shape, const std::vector<int>& axes) {
  Graph graph;
  const Value x = input(graph, complex64, shape);
  const Value spectrum = fourier(x * input(graph, real32, {shape.back()}), Kind::c2c, false, axes);
  add_output(x - fourier(spectrum / (apply("absolute", {spectrum}) + constant(graph, 1)), Kind::c2c, true, axes));
  return graph;
}

TEST(CpuPipelines, ABatchGoesThroughAllStepsABlockAtATime) {
  EXPECT_THAT(plan_of(filtered({4096, 1024}, {1})), EndsWith("1 pass, 0 bytes of workspace\n"));
  EXPECT_THAT(plan_of(filtered({500, 128, 128}, {1, 2})), EndsWith("1 pass, 0 bytes of workspace\n"));
  expect_right(filtered({7, 20, 36}, {1, 2}));
}

TEST(CpuPipelines, ChainedTransformsShareAPassAndWorkInTheOutput) {
  EXPECT_THAT(plan_of(filtered({4096, 4096}, {0, 1})), EndsWith("3 passes, 0 bytes of workspace\n"));
  EXPECT_THAT(plan_of(filtered({256, 256, 256}, {0, 1, 2})), EndsWith("3 passes, 0 bytes of workspace\n"));
  expect_right(filtered({70, 100}, {0, 1}));
  expect_right(filtered({18, 21, 40}, {0, 1, 2}));
}

/// As the library writes SciPy's transforms, whose last factor is known only when they run.
Graph scaled_transform(Type type, const Shape& shape, const pipeline::Transform& how, const Shape& lengths) {
  Graph graph;
  add_output(transform(input(graph, type, shape), {how, lengths, Norm::ortho, true}) * scalar(graph, Category::real));
  return graph;
}

TEST(CpuPipelines, TransformsWidenConjugateWeighAndScaleWithoutAMap) {
  using enum Symmetry;
  constexpr Type int16{Category::integer, kernels::Scalar::i16};
  constexpr Type half{Category::complex, kernels::Scalar::f16};
  const auto expect_no_map = [](const Graph& graph) {
    EXPECT_THAT(plan_of(graph), testing::Not(HasSubstr("map"))) << save(graph);
    expect_right(graph);
  };
  // Lines in the lanes of tiles, lone lines of even, odd and prime lengths, and two axes.
  const std::vector<std::pair<Shape, std::vector<int>>> cases{{{20, 12}, {1}}, {{15, 18}, {0}}, {{512}, {0}},
                                                              {{225}, {0}},    {{2, 263}, {1}}, {{6, 3, 10}, {0, 2}}};
  for (const auto& [shape, axes] : cases) {
    Shape lengths;
    for (const int axis : axes) lengths.push_back(shape[axis]);
    for (const Type type : {real32, int16, half})
      expect_no_map(scaled_transform(type, shape, {Kind::c2c, type == int16, axes}, lengths));
    expect_no_map(scaled_transform(real32, shape, {Kind::r2c, true, axes}, lengths));
    for (const Symmetry symmetry : {dct1, dct2, dct3, dst2, dst3})
      expect_no_map(
          scaled_transform(real32, shape, {Kind::r2r, false, axes, std::vector(axes.size(), symmetry)}, lengths));
    Shape spectrum = shape;
    spectrum[axes.back()] = lengths.back() / 2 + 1;
    for (const Type type : {complex64, real32})
      expect_no_map(scaled_transform(type, spectrum, {Kind::c2r, false, axes}, lengths));

    for (std::int64_t& length : lengths) length += 5;
    expect_right(scaled_transform(real32, shape, {Kind::r2c, true, axes}, lengths));
    expect_right(scaled_transform(complex64, spectrum, {Kind::c2r, false, axes}, lengths));
    expect_right(scaled_transform(real32, shape, {Kind::r2r, false, axes, std::vector(axes.size(), dst3)}, lengths));
  }
}

TEST(CpuPipelines, ProductsOfTwoArraysAreRightForAnyFactorsAndLengths) {
  constexpr Type complex128{Category::complex, kernels::Scalar::f64};
  for (const std::int64_t n : {5, 16, 43, 5000}) {
    for (const Type type : {complex64, complex128}) {
      Graph graph;
      const Value z = input(graph, type, {3, n});
      const Value w = input(graph, type, {n});
      const Value x = input(graph, real_type(type), {3, n});
      const Value narrow = input(graph, complex64, {3, n});
      for (const Value product : {z * w, z * conjugate(w), conjugate(z) * w, conjugate(z) * conjugate(w), x * z, w * x,
                                  real(narrow) * z, narrow * z, z * z, -z * w, z * join(x, imaginary(w))})
        add_output(product);
      expect_right(graph);
    }
  }
}

Graph low_modes(std::int64_t n, std::int64_t modes) {
  Graph graph;
  const Value spectrum = slice(fourier(input(graph, real32, {n, n}), Kind::r2c, false, {0, 1}), 1, 0, 1, modes);
  add_output(concatenate({slice(spectrum, 0, 0, 1, modes), slice(spectrum, 0, n - modes, 1, modes)}, 0));
  return graph;
}

TEST(CpuPipelines, CroppedLinesAreNeitherStoredNorTransformed) {
  EXPECT_THAT(plan_of(low_modes(4096, 16)), EndsWith(" 0 bytes of workspace\n"));
  expect_right(low_modes(60, 7));
}

Graph mean_power(std::int64_t samples, std::int64_t n, std::int64_t hop) {
  Graph graph;
  const Value pieces = frames(pad(input(graph, real32, {2, samples}), 1, n / 2, n / 2, Padding::reflect), 1, n, hop);
  const Value spectra = fourier(pieces - sum(pieces, {2}, true, true), Kind::r2c, false, {2});
  add_output(sum(real(spectra * conjugate(spectra)), {1}, false, true));
  add_output(extreme(real(spectra), {1, 2}, false, true));
  add_output(sum(overlap_add(fourier(spectra, Kind::c2r, true, {2}), 1, hop), {0, 1}, false, true));
  return graph;
}

TEST(CpuPipelines, FramesAndLongSumsAreRight) {
  expect_right(mean_power(3000, 64, 24));
  expect_right(mean_power(5000, 6, 5));
}

TEST(CpuPipelines, ResultsDoNotDependOnTheThreads) {
  const Graph graph = mean_power(200'000, 256, 100);
  const Pipeline pipeline(graph, dense(graph));
  ASSERT_THAT(pipeline.describe(), HasSubstr("blocks("));
  std::vector<float> signal(400'000);
  std::ranges::generate(signal,
                        [random = std::minstd_rand()]() mutable { return 1e-9F * static_cast<float>(random()); });
  const auto results = [&](int threads) {
    const kernels::WorkerLimit limit(threads);
    std::vector<float> all(2 * 129 + 3);
    std::vector<std::byte> workspace(pipeline.workspace_bytes());
    const void* const input = signal.data();
    const std::array<void*, 3> outputs{all.data(), &all[2 * 129], &all.back()};
    pipeline.run({.workspace = workspace.data(), .inputs = &input, .outputs = outputs.data()});
    return all;
  };
  EXPECT_EQ(results(1), results(0));
}

TEST(CpuPipelines, NothingIsReadPastAnArraysEnd) {
  const std::size_t page = getpagesize();
  void* const memory = mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  float* const end = static_cast<float*>(memory) + page / sizeof(float);
  ASSERT_EQ(mprotect(end, page, PROT_NONE), 0);
  std::fill(static_cast<float*>(memory), end, 1);
  for (const std::int64_t n : {10, 16, 37}) {
    Graph graph;
    const Value x = input(graph, real32, {16, n});
    add_output(sum(x, {1}, false, false));
    add_output(pad(x, 1, 0, 40, Padding::zeros));
    add_output(x * x);
    std::vector results(3, std::vector<float>(16 * (n + 40)));
    const void* const first = end - 16 * n;
    const std::array<void*, 3> outputs{results[0].data(), results[1].data(), results[2].data()};
    Pipeline(graph, dense(graph)).run({.inputs = &first, .outputs = outputs.data()});
    EXPECT_EQ(results[0][15], n);
    for (const int k : {1, 2}) EXPECT_EQ(std::ranges::count(results[k], 1), 16 * n);
  }
  munmap(memory, 2 * page);
}

TEST(CpuPipelines, LongChainsAreCutIntoSteps) {
  Graph graph;
  Value x = input(graph, real32, {40, 50});
  Value factor = scalar(graph, Category::real);
  for (int i = 0; i < 40; ++i) x = (x + roll(x, i % 2, 1)) * 0.5;
  for (int i = 0; i < 1500; ++i) factor = apply("cos", {factor});
  add_output(x * factor);
  expect_right(graph);
}

}  // namespace
}  // namespace whitecap::plan::cpu
