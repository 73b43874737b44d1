// The checks of `whitecap check`: transforms and fused plans against long double, and generators against known answers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "whitecap/whitecap.hpp"

namespace whitecap::cli {

struct Outcome {
  bool passed = false;
  std::string detail;
  bool skipped = false;  ///< It needs something optional that this machine lacks.
};

struct Check {
  std::string name;
  std::function<Outcome(const Context&)> run;
};

std::vector<Check> transform_checks();
std::vector<Check> fusion_checks();
std::vector<Check> generator_checks();
std::vector<Check> sampling_checks();

}  // namespace whitecap::cli
