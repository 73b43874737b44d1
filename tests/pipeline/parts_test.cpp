// The parts of a batch, put together again, against the whole pipeline.
#include "plan/pipeline/parts.hpp"

#include <gmock/gmock.h>

#include "tests/pipeline/trial.hpp"

namespace whitecap::pipeline_tests {
namespace {

using namespace plan::pipeline;

/// Calls visit(i, j) for each element i of one part of an array, with its place j in the whole.
template <class Visit>
void for_each_in_part(const Shape& whole, int axis, int part, int parts, const Visit& visit) {
  const std::int64_t run = elements({whole.begin() + std::max(axis, 0), whole.end()}) / (axis < 0 ? 1 : parts);
  for (std::int64_t i = 0; i < elements(whole) / (axis < 0 ? 1 : parts); ++i)
    visit(i, axis < 0 ? i : (i / run * parts + part) * run + i % run);
}

std::vector<Signal> in_parts(const Graph& whole, const Part& part, int parts, const std::vector<Signal>& inputs,
                             const Signal& scalars) {
  std::vector<Signal> outputs;
  for (const Id id : whole.outputs) outputs.emplace_back(elements(whole[id].shape));
  for (int p = 0; p < parts; ++p) {
    std::vector<Signal> own(inputs.size());
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      for_each_in_part(whole[whole.inputs[k]].shape, part.axes[k], p, parts,
                       [&](auto, auto j) { own[k].push_back(inputs[k][j]); });
    }
    const std::vector<Signal> results = evaluate(part.graph, own, scalars);
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const int axis = part.axes[inputs.size() + k];
      if (axis == no_axis && p > 0) continue;
      for_each_in_part(whole[whole.outputs[k]].shape, axis, p, parts,
                       [&](auto i, auto j) { outputs[k][j] += results[k][i]; });
    }
  }
  return outputs;
}

/// Tries every axis of every input that can be halved. Counts the cuts that are accepted, and those with a sum.
void check_cuts(const Graph& graph, int seed, int& accepted, int& with_sums) {
  std::mt19937_64 random(seed);
  std::vector<Signal> inputs;
  for (const Id id : graph.inputs) inputs.push_back(random_values(graph[id], random));
  const Signal scalars(graph.scalars.size(), 1);
  const std::vector<Signal> expected = evaluate(graph, inputs, scalars);
  const bool rounds = save(graph).find("round_to") != std::string::npos;
  for (int input = 0; input < std::ssize(inputs); ++input) {
    for (int axis = 0; axis < std::ssize(graph[graph.inputs[input]].shape); ++axis) {
      Part part;
      try {
        part = part_of(graph, input, axis, 2);
      } catch (const std::invalid_argument&) {
        continue;
      }
      const bool sums = std::ranges::count(part.axes, summed) > 0;
      if (sums && rounds) continue;  // Each part rounds its own share.
      ++accepted;
      with_sums += sums ? 1 : 0;
      const std::vector<Signal> actual = in_parts(graph, part, 2, inputs, scalars);
      for (std::size_t k = 0; k < actual.size(); ++k) {
        for (std::size_t i = 0; i < actual[k].size(); ++i)
          ASSERT_LE(std::abs(actual[k][i] - expected[k][i]), 1e-9 * (1 + std::abs(expected[k][i]))) << "seed " << seed;
      }
    }
  }
}

TEST(Parts, OfRandomProgramsAndOfTheirGradientsMakeUpTheWhole) {
  int accepted = 0;
  int with_sums = 0;
  for (int seed = 1; seed <= 60; ++seed) {
    const Graph graph = random_program(seed, 60);
    Mask floating;
    for (const Id id : graph.inputs) floating.push_back(graph[id].type.is_floating());
    Mask first(floating.size());
    first[0] = true;
    const Graph many = batched(graph, first, 4);
    check_cuts(graph, seed, accepted, with_sums);
    check_cuts(many, seed, accepted, with_sums);
    // Rounding decides which of a maximum's equal terms gets the gradient.
    if (save(graph).find("\nmaximum") == std::string::npos)
      check_cuts(vjp(many, floating, Mask(graph.outputs.size(), true)), seed, accepted, with_sums);
  }
  EXPECT_GT(accepted, 100);
  EXPECT_GT(with_sums, 10);
}

TEST(Parts, RefuseEntriesThatMeet) {
  const auto part_after = [](Value (*operation)(Value), int axis = 0, int parts = 2) {
    Graph graph;
    add_output(operation(input(graph, {Category::real, kernels::Scalar::f32}, {4, 4})));
    return part_of(graph, 0, axis, parts).axes;
  };
  const auto total = [](Value x) { return sum(x, {0}, true, false); };
  EXPECT_THAT(part_after(total), testing::ElementsAre(0, summed));
  EXPECT_THAT(part_after([](Value x) { return transpose(x, {1, 0}); }, -1), testing::ElementsAre(1, 0));
  EXPECT_THROW(part_after(total, 0, 3), std::invalid_argument);
  EXPECT_THROW(part_after(total, 2), std::invalid_argument);
  for (const auto operation :
       std::initializer_list<Value (*)(Value)>{[](Value x) { return x - sum(x, {0}, true, true); },
                                               [](Value x) { return sum(x, {0}, true, false) + constant(*x.graph, 1); },
                                               [](Value x) { return apply("square", {sum(x, {0}, true, false)}); },
                                               [](Value x) { return extreme(x, {0}, true, false); },
                                               [](Value x) {
                                                 return x + transpose(x, {1, 0});
                                               },
                                               [](Value x) { return x + roll(x, 0, 1); }}) {
    EXPECT_THROW(part_after(operation), std::invalid_argument);
  }
}

}  // namespace
}  // namespace whitecap::pipeline_tests
