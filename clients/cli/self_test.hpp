// The checks of `whitecap check`: transforms against long double, and generators against known answers.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "whitecap/whitecap.hpp"

namespace whitecap::cli {

struct Outcome {
  bool passed = false;
  std::string detail;
};

struct Check {
  std::string name;
  std::function<Outcome(const Context&)> run;
};

std::vector<Check> transform_checks();
std::vector<Check> generator_checks();

}  // namespace whitecap::cli
