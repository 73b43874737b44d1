// Timed tilings as rows of a table: what the cost model is fitted to, and judged by.
#pragma once

#include <iosfwd>
#include <map>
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

/// The tilings of one pass, the fastest first.
using Group = std::vector<Sample>;

/// One way to do a problem. In a table it is a line such as "# NAME passes: 0 2 times 4".
struct Way {
  std::vector<int> passes;
  double times = 1;  ///< How often they run, where a batch is cut.
};

std::string line_of(const std::string& problem, const Way& way);

/// Passes too short to be timed apart from their launch are left out, and with them all of their problem's ways.
struct Timed {
  std::map<int, Group> passes;
  std::vector<Way> ways;
};
using Problems = std::vector<Timed>;

/// Throws std::invalid_argument if the columns are not today's. Other lines that begin with # are comments.
Problems read_problems(std::istream& table);

/// The mean shares by which the model's choices are slower than the fastest timed.
struct Regret {
  double pass = 0;     ///< Among a pass's tilings.
  double problem = 0;  ///< Among a problem's ways and their tilings.
};

/// With a `blur`, the model chooses at random among predictions that are about so close, which makes the regret smooth.
Regret regret(const Problems& problems, const kernels::Target& target, const plan::Weights& weights, double blur = 0);

}  // namespace whitecap::cost
