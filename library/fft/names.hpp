// Names a problem for the log and for profilers.
#pragma once

#include <string>
#include <vector>

#include "plan/problem/problem.hpp"

namespace whitecap::library {

/// As in "c2c f32 128x128 batch 16".
inline std::string name_of(const plan::Problem& problem) {
  const auto shape = [](const std::vector<plan::Axis>& axes) {
    std::string text;
    for (const plan::Axis& axis : axes) text += (text.empty() ? "" : "x") + std::to_string(axis.length);
    return text;
  };
  return plan::name_of(problem.kind, problem.precision) + " " + shape(problem.axes) +
         (problem.batch.empty() ? "" : " batch " + shape(problem.batch));
}

}  // namespace whitecap::library
