// Fused passes give the right values, and are as few as they should be.
#include <gmock/gmock.h>

#include <cstdlib>

#include "tests/pipeline/trial.hpp"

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

}  // namespace
}  // namespace whitecap::pipeline_tests
