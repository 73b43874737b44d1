// Runs a pipeline on random data, on a device or under the checker, and measures how far it is from the right values.
#pragma once

#include <random>
#include <string>

#include "plan/pipeline/operations.hpp"
#include "tests/pipeline/reference.hpp"

namespace whitecap::pipeline_tests {

using plan::pipeline::Graph;

/// Values that the type holds exactly, of a size near 1.
Signal random_values(const plan::pipeline::Node& array, std::mt19937_64& random);

struct Outcome {
  double error = 0;  ///< The largest among the outputs, in units of the last place of a typical value.
  std::string passes;
};

/// `place` is "device", a target for the checker, or one of the CPU's instruction sets with a tiny cache. With a seed
/// other than 0, some arrays are strided.
Outcome try_pipeline(const Graph& graph, const std::string& place, std::uint64_t seed = 0);

/// A seeded random program of at most about so many elements an array, whose values stay near 1.
Graph random_program(std::uint64_t seed, std::int64_t elements);

}  // namespace whitecap::pipeline_tests
