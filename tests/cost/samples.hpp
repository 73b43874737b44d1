// Timed tilings as rows of a table: what the cost model is fitted to, and judged by.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "plan/cost/cost.hpp"

namespace whitecap::cost {

struct Sample {
  std::string problem;
  int pass = 0;  ///< Tells the problem's passes apart. The planner chooses among the tilings of one.
  double microseconds = 0;
  plan::Demand demand;
  std::string tiling;  ///< For people to read.
};

/// The first line of a table: its columns' names.
std::string heading();
std::string row_of(const Sample& sample);

/// Throws std::invalid_argument if the columns are not today's. Lines that begin with # are comments.
std::vector<Sample> read_samples(std::istream& table);

/// The tilings of one pass, the fastest first.
using Group = std::vector<Sample>;
using Groups = std::vector<Group>;

/// Passes too short to be timed apart from their launch are left out.
Groups by_pass(const std::vector<Sample>& samples);

/// The mean share by which the tiling that the model chooses is slower than the fastest of its pass.
double regret(const Groups& groups, const kernels::Target& target, const plan::Weights& weights);

}  // namespace whitecap::cost
