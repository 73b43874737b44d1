// Pipelines through the public API: known answers, derivatives, saved text and refusals.
#include <gmock/gmock.h>

#include <fstream>
#include <numbers>

#include "tests/pipeline/trial.hpp"
#include "whitecap/whitecap.hpp"

namespace whitecap {
namespace {

using testing::HasSubstr;

const Context& device() {
  static const Context context;
  return context;
}

template <class Body>
std::string refusal(const Body& body) {
  try {
    body();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

/// The derivative of a periodic signal of 24 values, times a scalar.
Pipeline derivative() {
  const Pipeline pipeline;
  const Value x = pipeline.input(WHITECAP_FLOAT64, {24});
  const Value k = pipeline.arange(WHITECAP_FLOAT64, 13);
  pipeline.output(irfft(std::complex(0.0, 1.0) * k * rfft(x)) * pipeline.scalar());
  return pipeline;
}

void expect_derivative(const Pipeline& pipeline) {
  const auto angle = [](std::size_t j) { return 3 * 2 * std::numbers::pi * static_cast<double>(j) / 24; };
  std::vector<double> wave(24);
  for (std::size_t j = 0; j < wave.size(); ++j) wave[j] = std::sin(angle(j));
  const Buffer<double> x(device(), wave);
  const Buffer<double> y(device(), wave.size());
  PipelinePlan(device(), pipeline).execute({x.data()}, {y.data()}, {0.5});
  const std::vector<double> slope = y.download();
  for (std::size_t j = 0; j < wave.size(); ++j) EXPECT_NEAR(slope[j], 1.5 * std::cos(angle(j)), 1e-14);
}

TEST(PipelineApi, DifferentiatesASine) { expect_derivative(derivative()); }

TEST(PipelineApi, OpensVersion1OfItsText) {
  std::ifstream file(WHITECAP_FORMATS "/pipeline-1.txt");
  const std::string text(std::istreambuf_iterator<char>(file), {});
  expect_derivative(Pipeline::load(text));
  EXPECT_EQ(Pipeline::load(text).save(), text);
  std::string from_windows;
  for (const char c : text) from_windows += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(Pipeline::load(from_windows).save(), text);
}

TEST(PipelineApi, DamagedTextIsRefusedOrRunsSafely) {
  const std::string text = derivative().save();
  EXPECT_THAT(refusal([&] { Pipeline::load(text.substr(0, text.rfind("outputs"))); }),
              HasSubstr("ends before the outputs"));
  EXPECT_THAT(refusal([] { Pipeline::load("wisdom"); }), HasSubstr("begins with the line"));
  for (std::size_t at = text.find('\n'); at < text.size(); ++at) {
    if (std::isdigit(text[at]) == 0) continue;
    std::string damaged = text;
    damaged[at] = damaged[at] == '1' ? '2' : '1';
    EXPECT_THAT(refusal([&] { return Pipeline::load(damaged).explain("sm_90"); }),
                testing::AnyOf("accepted", HasSubstr("of the saved pipeline")));
  }
}

TEST(PipelineApi, RefusalsNameTheOperationAndTheValue) {
  const Pipeline pipeline;
  const Value x = pipeline.input(WHITECAP_COMPLEX64, {3, 4});
  const Value samples = pipeline.input(WHITECAP_INT16, {5});
  EXPECT_EQ(refusal([&] { return x + samples; }), "add: the shapes (3, 4) and (5,) do not broadcast");
  EXPECT_EQ(refusal([&] { return x < 1; }), "less: it is not defined for complex64");
  EXPECT_EQ(refusal([&] { return samples * samples; }),
            "multiply: convert int16 values to a floating-point type first");
  EXPECT_EQ(refusal([&] { return whitecap::apply("erf", x); }), "there is no operation 'erf'");
  EXPECT_EQ(refusal([&] { return fft(x, {2}); }), "transform: there is no axis 2 in the shape (3, 4)");
  EXPECT_EQ(refusal([&] { return rfft(x); }), "transform: the input must be real, not complex64");
  EXPECT_EQ(refusal([&] { return x.slice(1, 2, 1, 3); }), "slice: step 1 is not between -1 and 0");
  EXPECT_EQ(refusal([&] { return x.reshape({5, -1}); }), "reshape: the shape (3, 4) cannot become (5, -1)");
  EXPECT_THAT(refusal([&] { return x.cast(WHITECAP_FLOAT32); }), HasSubstr("take its real part"));
  EXPECT_THAT(refusal([&] { return x.broadcast({1 << 30, 1 << 30, 3, 4}); }), HasSubstr("limit of 2^40"));
  EXPECT_THAT(refusal([&] { pipeline.output(samples); }), HasSubstr("an output cannot be int16"));
  EXPECT_THAT(refusal([&] { return x + Pipeline().input(WHITECAP_FLOAT32, {}); }), HasSubstr("different pipelines"));
}

TEST(PipelineApi, TooManyValuesAreRefused) {
  const Pipeline pipeline;
  Value x = pipeline.input(WHITECAP_FLOAT32, {8});
  EXPECT_THAT(refusal([&] {
                for (int step = 0; step <= WHITECAP_MAX_PIPELINE_VALUES; ++step) x = x * x;
              }),
              HasSubstr("past the limit of 20000 values"));
}

TEST(PipelineApi, AnExecutionsArraysAreChecked) {
  const PipelinePlan plan(device(), derivative());
  const Buffer<double> data(device(), 48);
  EXPECT_EQ(refusal([&] { plan.execute({data.data()}, {data.data() + 23}, {1}); }),
            "output 0 overlaps input 0: this plan runs only out of place");
  EXPECT_THAT(refusal([&] { plan.execute({nullptr}, {data.data()}, {1}); }), HasSubstr("input 0 is null"));
  EXPECT_THAT(refusal([&] { plan.execute({data.data()}, {data.data() + 24}); }), HasSubstr("1 scalars"));
  EXPECT_THAT(refusal([&] { PipelinePlan(device(), derivative(), {{}, {0}}); }), HasSubstr("makes elements overlap"));
}

// The derived pipelines of random programs, evaluated by the reference.

using namespace pipeline_tests;
namespace graphs = plan::pipeline;

long double dot(const std::vector<Signal>& a, const std::vector<Signal>& b) {
  long double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) {
    for (std::size_t i = 0; i < a[k].size(); ++i) sum += (std::conj(a[k][i]) * b[k][i]).real();
  }
  return sum;
}

std::vector<Signal> joined(std::vector<Signal> a, const std::vector<Signal>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

bool rounds(const Graph& graph) { return save(graph).find("round_to") != std::string::npos; }

TEST(Derivatives, AgreeWithDifferencesAndWithEachOther) {
  int compared = 0;
  for (int seed = 1; seed <= 300; ++seed) {
    const Graph graph = random_program(seed, 60);
    std::mt19937_64 random(seed);
    graphs::Mask floating;
    std::vector<Signal> inputs, tangents, gradients;
    for (const auto id : graph.inputs) {
      floating.push_back(graph[id].type.is_floating());
      inputs.push_back(random_values(graph[id], random));
      // Away from 0, where an absolute value has no derivative.
      for (Complex& z : inputs.back())
        z += floating.back() ? 0.001L * std::sqrt(static_cast<long double>(random() % 1000 + 2)) : 0;
      if (floating.back()) tangents.push_back(random_values(graph[id], random));
    }
    for (const auto id : graph.outputs) gradients.push_back(random_values(graph[id], random));
    const Signal scalars(graph.scalars.size(), 0.75);

    const long double forward = dot(gradients, evaluate(jvp(graph, floating), joined(inputs, tangents), scalars));
    const graphs::Mask all(graph.outputs.size(), true);
    const long double reverse = dot(evaluate(vjp(graph, floating, all), joined(inputs, gradients), scalars), tangents);
    EXPECT_NEAR(forward, reverse, 1e-12 * (1 + std::abs(forward))) << "seed " << seed;

    const auto moved = [&](long double step) {
      std::vector<Signal> shifted = inputs;
      for (std::size_t k = 0, t = 0; k < inputs.size(); t += floating[k++] ? 1 : 0) {
        for (std::size_t i = 0; floating[k] && i < inputs[k].size(); ++i) shifted[k][i] += step * tangents[t][i];
      }
      return dot(gradients, evaluate(graph, shifted, scalars));
    };
    if (rounds(graph)) continue;
    ++compared;
    EXPECT_NEAR(forward, (moved(1e-8L) - moved(-1e-8L)) / 2e-8L, 1e-7 * (1 + std::abs(forward))) << "seed " << seed;
  }
  EXPECT_GT(compared, 100);
}

TEST(Derivatives, AndBatchesArePlannedLikeAnyPipeline) {
  for (int seed = 1; seed <= 25; ++seed) {
    const Graph graph = random_program(seed, 500);
    graphs::Mask floating;
    // An input that is rounded has a gradient of a wider type than the arithmetic that makes it.
    const int widest = save(graph).find("round_to_f32") == std::string::npos ? 8 : 4;
    for (const auto id : graph.inputs) {
      const int bytes = size_of(graph[id].type.scalar);
      floating.push_back(graph[id].type.is_floating() && bytes > 2 && bytes <= widest);
    }
    EXPECT_LT(try_pipeline(batched(graph, floating, 3), "tiny").error, 16) << "seed " << seed;
    // The inputs have few digits, so terms of a maximum tie, and rounding decides which gets the gradient.
    if (save(graph).find("\nmaximum") != std::string::npos) continue;
    EXPECT_LT(try_pipeline(vjp(graph, floating, graphs::Mask(graph.outputs.size(), true)), "tiny").error, 64)
        << "seed " << seed;
  }
}

TEST(Derivatives, OfAMaximumFindTheTermThatAttainsIt) {
  for (const bool least : {false, true}) {
    Graph graph;
    const graphs::Value x = input(graph, {graphs::Category::real, kernels::Scalar::f32}, {3, 50, 14});
    const graphs::Value spectrum = transform(x, {{plan::Kind::r2c, false, {2, 1}}, {-1, -1}});
    const graphs::Value tilt = make(graph, {graphs::Op::arange, x->type, {14}});
    add_output(extreme(real(spectrum * conjugate(spectrum)) * (least ? -0.3 : 0.3) + tilt, {1, 2}, false, least));
    for (const char* place : {"tiny", "sm_90", "device"})
      EXPECT_LT(try_pipeline(vjp(graph, {true}, {true}), place).error, 16) << place;
  }
}

TEST(PipelineApi, ABatchIsCutToFitTheWorkspaceLimit) {
  const Pipeline pipeline;
  const Value x = pipeline.input(WHITECAP_FLOAT32, {300, 7, 400});
  const Value y = x.convolve(pipeline.input(WHITECAP_FLOAT32, {200, 1, 300}), WHITECAP_SAME, {0, 2});
  pipeline.output(y / y.max({0, 2}, WHITECAP_KEEP_AXES));
  std::vector<float> values(std::size_t{300} * 7 * 400);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 101);
  const auto result_within = [&](std::size_t limit, std::size_t& used) {
    const Context context;
    context.set_workspace_limit(limit);
    const Buffer<float> input(context, values);
    const Buffer<float> output(context, values.size());
    const PipelinePlan plan(context, pipeline);
    used = plan.workspace();
    plan.execute({input.data(), input.data()}, {output.data()});
    return output.download();
  };
  std::size_t whole = 0;
  std::size_t cut = 0;
  const std::vector<float> expected = result_within(1 << 30, whole);
  EXPECT_THAT(result_within(whole * 3 / 5, cut), testing::Pointwise(testing::FloatNear(1e-5F), expected));
  EXPECT_LE(cut, whole * 3 / 5);
  EXPECT_GT(whole, 0);
}

TEST(PipelineApi, AZeroOfTheCallersLetsANanThrough) {
  const Pipeline pipeline;
  pipeline.output(pipeline.input(WHITECAP_FLOAT32, {3}) * 0.0);
  const Buffer<float> x(device(), {-1, NAN, INFINITY});
  const Buffer<float> y(device(), 3);
  PipelinePlan(device(), pipeline).execute({x.data()}, {y.data()});
  EXPECT_THAT(y.download(), testing::ElementsAre(0, testing::IsNan(), testing::IsNan()));
}

TEST(PipelineApi, RefusesToConcatenateNothing) {
  EXPECT_THAT(refusal([] { concatenate(std::vector<Value>(), 0); }), HasSubstr("no values"));
}

}  // namespace
}  // namespace whitecap
