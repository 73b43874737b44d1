// Fused passes give the right values, and are as few as they should be.
#include <gmock/gmock.h>

#include <cstdlib>

#include "plan/fusion/cuts.hpp"
#include "plan/fusion/folding.hpp"
#include "plan/fusion/fuse.hpp"
#include "tests/pipeline/trial.hpp"
#include "whitecap/context.hpp"

namespace whitecap::pipeline_tests {
namespace {

using namespace plan::pipeline;

/// In units of the last place. A program has up to a dozen steps, each of which rounds.
constexpr double allowed_error = 16;

/// The variable PIPELINE_SEEDS, such as "100-200", replaces the usual seeds.
std::pair<int, int> seeds(int count) {
  const char* const given = std::getenv("PIPELINE_SEEDS");
  if (given == nullptr) return {1, count + 1};
  char* rest = nullptr;
  const auto first = static_cast<int>(std::strtol(given, &rest, 10));
  return {first, *rest == '-' ? std::atoi(rest + 1) : first + 1};
}

void expect_right(const Graph& graph, const std::string& place, int seed) {
  try {
    const Outcome outcome = try_pipeline(graph, place, seed);
    EXPECT_LT(outcome.error, allowed_error) << "seed " << seed << "\n" << save(graph) << outcome.passes;
  } catch (const std::exception& error) {
    ADD_FAILURE() << "seed " << seed << ": " << error.what() << "\n" << save(graph);
  }
}

struct Setting {
  const char* place;
  std::int64_t elements;
  int count;
};

class RandomPrograms : public testing::TestWithParam<Setting> {};

TEST_P(RandomPrograms, GiveTheReferencesValues) {
  const auto [first, end] = seeds(GetParam().count);
  for (int seed = first; seed < end; ++seed)
    expect_right(random_program(seed, GetParam().elements), GetParam().place, seed);
}

INSTANTIATE_TEST_SUITE_P(On, RandomPrograms,
                         testing::Values(Setting{"tiny", 2000, 150}, Setting{"tiny-cluster", 3000, 100},
                                         Setting{"sm_90", 20000, 40}, Setting{"gfx942", 10000, 20},
                                         Setting{"device", 30000, 40}),
                         [](const auto& each) {
                           return std::to_string(each.index) + std::string(each.param.place, 2);
                         });

using plan::Kind;

constexpr Type real32{Category::real, kernels::Scalar::f32};
constexpr Type complex64{Category::complex, kernels::Scalar::f32};

Value fourier(Value x, Kind kind, bool inverse, std::vector<int> axes, Shape lengths = {}) {
  lengths.resize(axes.size(), -1);
  return transform(x, {{kind, inverse, std::move(axes)}, std::move(lengths), Norm::ortho});
}

/// The frequencies of an axis of n, shaped to broadcast against so many later axes.
Value frequencies(Graph& graph, Type type, std::int64_t n, int later) {
  const Value i = make(graph, {Op::arange, type, {n}});
  const auto length = static_cast<double>(n);
  Shape shape(later + 1, 1);
  shape[0] = n;
  return reshape(where(apply("less", {i, constant(graph, length / 2)}), i, i - constant(graph, length)), shape);
}

plan::Schedule schedule_on_hopper(const Graph& graph) {
  std::vector<Shape> strides;
  for (const auto* list : {&graph.inputs, &graph.outputs}) {
    for (const Id id : *list) strides.push_back(plan::row_major_strides(graph[id].shape));
  }
  return plan::fusion::make_schedule(graph, strides, *kernels::find_target("sm_90"));
}

/// A vector field's nonlinear term, written on stacked fields. With `dealiased`, a mask keeps a third of the modes.
Graph advection(std::int64_t n, bool dealiased) {
  Graph graph;
  const Value kx = frequencies(graph, real32, n, 2);
  const Value ky = frequencies(graph, real32, n, 1);
  const Value kz = make(graph, {Op::arange, real32, {n / 2 + 1}});
  const auto low = [&](Value k) {
    return apply("less", {apply("absolute", {k}), constant(graph, static_cast<double>(n) / 3.1)});
  };
  const auto masked = [&](Value x) {
    return dealiased ? where(low(kx) * low(ky) * low(kz), x, constant(graph, 0)) : x;
  };
  const Value u = fourier(masked(input(graph, complex64, {3, n, n, n / 2 + 1})), Kind::c2r, true, {1, 2, 3});
  const auto field = [&](int i) { return reshape(slice(u, 0, i, 1, 1), {n, n, n}); };
  const auto entry = [&](int i, int j) { return reshape(field(i) * field(j), {1, n, n, n}); };
  add_output(masked(fourier(concatenate({entry(1, 2), entry(2, 0), entry(0, 1)}, 0), Kind::r2c, false, {1, 2, 3})));
  return graph;
}

TEST(Fusing, TheWorkOfAJoinFollowsItsSizeAndNotItsPieces) {
  const auto instructions_an_element = [](int count) {
    Graph graph;
    const Value x = input(graph, real32, {4096});
    Values pieces;
    for (int k = 0; k < count; ++k) pieces.push_back(x * (k + 2));
    add_output(concatenate(pieces, 0));
    double total = 0;
    for (const plan::ScheduledPass& scheduled : schedule_on_hopper(graph).passes) {
      const auto& map = std::get<kernels::Map>(scheduled.pass.stages[0].steps[0]);
      total += map.cost * static_cast<double>(scheduled.pass.sizes[0]);
    }
    return total / count;
  };
  EXPECT_LT(instructions_an_element(1600), 3 * instructions_an_element(100));
}

TEST(Fusing, ATransformAndItsInverseShareAPass) {
  Graph graph;
  const Value x = input(graph, complex64, {4096, 1024});
  const Value spectrum = fourier(x * input(graph, real32, {1024}), Kind::c2c, false, {1});
  add_output(x - fourier(spectrum / (apply("absolute", {spectrum}) + constant(graph, 1)), Kind::c2c, true, {1}));
  EXPECT_THAT(describe(schedule_on_hopper(graph)), testing::EndsWith("1 pass, 0 bytes of workspace\n"));
}

TEST(Fusing, ChainedTransformsOfTwoPassesTakeOneMoreThanTheirNumber) {
  Graph graph;
  Value x = input(graph, real32, {8, 2048, 2048});
  const Value filter = input(graph, complex64, {2048, 1025});
  for (int step = 0; step < 3; ++step)
    x = apply("tanh", {fourier(fourier(x, Kind::r2c, false, {1, 2}) * filter, Kind::c2r, true, {1, 2})});
  add_output(x);
  EXPECT_EQ(schedule_on_hopper(graph).passes.size(), 7);
}

TEST(Fusing, ACosineTransformSharesAPassWithItsInverse) {
  using enum plan::Symmetry;
  const auto solved = [](const Shape& shape, const std::vector<plan::Symmetry>& symmetries) {
    Graph graph;
    const Value spectrum = transform(input(graph, real32, shape), {{Kind::r2r, false, {0, 1}, symmetries}, {-1, -1}});
    add_output(transform(spectrum * input(graph, real32, shape), {{Kind::r2r, true, {0, 1}, symmetries}, {-1, -1}}));
    return graph;
  };
  EXPECT_EQ(schedule_on_hopper(solved({2048, 2048}, {dct2, dct2})).passes.size(), 3);
  for (const std::vector<plan::Symmetry>& symmetries :
       {std::vector{dct2, dst2}, {dst3, dct3}, {dst2, dct4}, {dst4, dct4}}) {
    for (const Shape& shape : {Shape{6, 9}, {15, 8, 3}, {74, 2}, {3, 600}, {422, 5}}) {
      for (const char* place : {"tiny", "tiny-cluster", "sm_90"}) expect_right(solved(shape, symmetries), place, 0);
    }
  }
}

TEST(Fusing, StackedFieldsBecomeChannelsOfOneTile) {
  const plan::Schedule schedule = schedule_on_hopper(advection(256, false));
  EXPECT_THAT(describe(schedule), testing::ContainsRegex("r' map\\*3 [0-9]+r"));
  EXPECT_THAT(describe(schedule), testing::Not(testing::HasSubstr("stages map,"))) << "a pass has no transform in it";
}

TEST(Fusing, AnAxisOfLengthOneDoesNotSeparateTransforms) {
  const auto product_of_fields = [](std::int64_t n) {
    Graph graph;
    const Value fields = fourier(input(graph, complex64, {2, n, n / 2 + 1}), Kind::c2r, true, {1, 2});
    const Value product = reshape(shift(fields, 0, 0, 1) * shift(fields, 0, 1, 1), {n, n});
    add_output(fourier(product, Kind::r2c, false, {0, 1}));
    return graph;
  };
  EXPECT_THAT(describe(schedule_on_hopper(product_of_fields(512))), testing::ContainsRegex("r' map [0-9]+r"));
  for (const char* place : {"tiny", "tiny-cluster", "device"}) expect_right(product_of_fields(20), place, 0);
}

TEST(Fusing, LinesThatAMaskEmptiesAreLeftOut) {
  Graph graph;
  const Value spectrum = fourier(input(graph, complex64, {4, 2048, 2048}), Kind::c2c, false, {1, 2});
  const Value low = apply("less", {apply("absolute", {frequencies(graph, real32, 2048, 0)}), constant(graph, 64.5)});
  add_output(fourier(where(low, spectrum, constant(graph, 0)), Kind::c2c, true, {1, 2}));
  EXPECT_EQ(schedule_on_hopper(graph).workspace_bytes, 4 * 2048 * 144 * 8);
  for (const char* place : {"tiny", "tiny-cluster", "device"}) expect_right(advection(20, true), place, 0);
}

TEST(Fusing, PaddingIsNeverPrefetched) {
  Graph graph;
  const Value padded = shift(input(graph, complex64, {64, 512, 1024}), 1, -256, 1024);
  add_output(fourier(padded, Kind::c2c, false, {1}));
  const kernels::Pass pass = schedule_on_hopper(graph).passes.at(0).pass;
  ASSERT_EQ(pass.prefetched.size(), 1);
  const kernels::Prefetched& array = pass.prefetched[0];
  EXPECT_EQ(array.start, 0);
  ASSERT_EQ(array.lengths.size(), 1);
  EXPECT_EQ(array.lengths[0].weight, 512);
  EXPECT_EQ(array.span.value_or(kernels::Span{}).end, 64 * 512 * 1024);
}

TEST(Fusing, FramesThatBeginInAReflectionArePrefetchedForwards) {
  Graph graph;
  const Value padded =
      pad(input(graph, {Category::real, kernels::Scalar::f32}, {64, 1 << 20}), 1, 512, 512, Padding::reflect);
  add_output(fourier(frames(padded, 1, 1024, 512), Kind::r2c, false, {2}));
  const kernels::Prefetched array = schedule_on_hopper(graph).passes.at(0).pass.prefetched.at(0);
  EXPECT_EQ(array.start, -512);
  for (const kernels::Term& term : array.access.address) EXPECT_GE(term.weight, 0);
}

TEST(Fusing, AMaskThatMultipliesDoesNotHideAQuotientOfPrunedZeros) {
  Graph graph;
  const Value spectrum = fourier(input(graph, complex64, {32, 48}), Kind::c2c, false, {0, 1});
  const Value kept = apply("less", {apply("absolute", {frequencies(graph, real32, 48, 0)}), constant(graph, 5)});
  add_output(spectrum / apply("absolute", {spectrum}) * kept);
  expect_right(graph, "tiny", 0);
}

TEST(Fusing, WavenumbersInF64LeaveTheTransformsInF32) {
  for (const bool cancels : {false, true}) {
    Graph graph;
    Value k = frequencies(graph, {Category::real, kernels::Scalar::f64}, 512, 0) * 0.1;
    if (cancels) k = apply("sin", {k * k * 1e6});
    add_output(fourier(fourier(input(graph, complex64, {8, 512}), Kind::c2c, false, {1}) * cast(k, real32), Kind::c2c,
                       true, {1}));
    const plan::Schedule schedule = schedule_on_hopper(graph);
    EXPECT_EQ(schedule.passes.size(), cancels ? 2 : 1);
    EXPECT_EQ(schedule.passes.back().pass.precision(), kernels::Scalar::f32);
    expect_right(graph, "device", 0);
  }
}

TEST(Fusing, ASumOverTheBatchIsBegunInTheTransformsPass) {
  const auto mean_log_power = [](std::int64_t batch, std::int64_t n) {
    Graph graph;
    const Value spectra = fourier(input(graph, real32, {batch, n}), Kind::r2c, false, {1});
    add_output(sum(apply("log", {real(spectra * conjugate(spectra)) + constant(graph, 2)}), {0}, false, true));
    return graph;
  };
  EXPECT_THAT(describe(schedule_on_hopper(mean_log_power(200'001, 256))), testing::HasSubstr("map*"));
  for (const int pieces : {2, 4}) {
    const Graph graph = mean_log_power(13, 20);
    std::mt19937_64 random(1);
    const std::vector<Signal> inputs{random_values(graph[graph.inputs[0]], random)};
    const Graph folded = plan::fusion::fold_sums(graph, pieces).value();
    EXPECT_LT(reference::compare(evaluate(folded, inputs, {})[0], evaluate(graph, inputs, {})[0]).relative(), 1e-17);
    expect_right(folded, "tiny", 0);
  }
}

TEST(Fusing, ASumOverTransformedAxesIsMadeInTheTransformsPass) {
  const auto energies = [](const Shape& shape, const std::vector<int>& transformed, const std::vector<int>& summed) {
    Graph graph;
    const Value spectra = fourier(input(graph, real32, shape), Kind::r2c, false, transformed);
    add_output(sum(real(spectra * conjugate(spectra)), summed, false, true));
    add_output(extreme(apply("absolute", {spectra}), summed, true, false));
    return graph;
  };
  EXPECT_THAT(describe(schedule_on_hopper(energies({4096, 1024}, {1}, {1}))),
              testing::EndsWith("1 pass, 0 bytes of workspace\n"));
  EXPECT_EQ(schedule_on_hopper(energies({2048, 2048}, {0, 1}, {0, 1})).passes.size(), 4);
  for (const char* place : {"tiny", "tiny-cluster", "sm_90", "device"}) {
    expect_right(energies({7, 90}, {1}, {1}), place, 0);
    expect_right(energies({3, 40, 5, 74}, {1, 3}, {0, 1, 3}), place, 1);
    expect_right(energies({3, 2310}, {1}, {1}), place, 2);
  }
}

TEST(Fusing, ASumOfMillionsTakesTwoPasses) {
  for (const std::vector<int>& axes : {std::vector{0, 1}, std::vector{0}}) {
    Graph graph;
    add_output(sum(input(graph, real32, {20'000, 3000}), axes, false, true));
    EXPECT_EQ(schedule_on_hopper(graph).passes.size(), 2);
  }
}

TEST(Fusing, ThePiecesOfAnOutputAreStoredByThePassThatMakesThem) {
  const auto as_pairs = [](std::int64_t batch, std::int64_t n) {
    Graph graph;
    const Value spectra = reshape(fourier(input(graph, real32, {batch, n}), Kind::r2c, false, {1}), {batch, -1, 1});
    add_output(concatenate({real(spectra), imaginary(spectra)}, 2));
    return graph;
  };
  EXPECT_EQ(schedule_on_hopper(as_pairs(4096, 1024)).passes.size(), 1);
  for (const int seed : {0, 1, 2}) expect_right(as_pairs(5, 12), "tiny", seed);
}

TEST(Fusing, ALongLoopOfStepsIsPlannedAndRight) {
  Graph graph;
  Value u = input(graph, complex64, {4, 30});
  const Value rate = input(graph, complex64, {30});
  const Value step = scalar(graph, Category::real);
  for (int k = 0; k < 60; ++k)
    u = u + fourier(fourier(u, Kind::c2c, false, {1}) * rate, Kind::c2c, true, {1}) * step * 0.01;
  add_output(u);
  expect_right(graph, "tiny", 0);
}

TEST(Fusing, RollsUnderDifferentGuardsAreNotTakenForEachOther) {
  Graph graph;
  const Value turned = roll(roll(input(graph, real32, {7, 8}), 0, 2) * 0.5, 0, -2);
  add_output(fourier(concatenate({turned, turned * 0.5}, 0), Kind::r2c, false, {1}));
  expect_right(graph, "tiny", 0);
}

TEST(Fusing, ARealFilterOfPrimeLengthNeedsOnlyHalfOfBluesteinsOutputs) {
  for (const Shape& shape : {Shape{3, 83}, {2, 683}, {2, 166}, {5, 2, 167}}) {
    Graph graph;
    const int axis = static_cast<int>(shape.size()) - 1;
    const Value spectrum = fourier(input(graph, real32, shape), Kind::r2c, false, {axis});
    const Value filtered = spectrum * input(graph, complex64, {shape.back() / 2 + 1});
    const Value signal = transform(filtered, {{Kind::c2r, true, {axis}}, {shape.back()}});
    add_output(fourier(signal * signal, Kind::r2c, false, {axis}));
    add_output(signal);
    for (const char* place : {"tiny", "tiny-cluster", "sm_90", "device"}) expect_right(graph, place, 0);
  }
}

TEST(Fusing, RadersValueSurvivesARaggedTile) {
  Graph graph;
  const Value spectrum = fourier(input(graph, complex64, {37, 23}), Kind::c2c, false, {0});
  add_output(fourier(spectrum * spectrum, Kind::c2c, true, {0}));
  for (const char* place : {"tiny", "sm_90"}) expect_right(graph, place, 0);
}

}  // namespace
}  // namespace whitecap::pipeline_tests
