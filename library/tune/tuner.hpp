// Times the planner's alternatives for a problem against the cost model's choice, and keeps a clear win as wisdom.
#pragma once

#include <functional>
#include <string>

#include "library/tune/trial.hpp"
#include "plan/search/wisdom.hpp"

namespace whitecap::library {

struct Tuning {
  plan::Choices passes;  ///< Empty unless an alternative clearly won.
  double model_seconds = 0;
  double seconds = 0;  ///< Of the schedule that plans will use.
};

/// Is told what each of so many steps found.
using Progress = std::function<void(int step, int steps, const std::string& finding)>;

/// Measures a tunable problem on a trial of it, and changes no wisdom.
Tuning measure(Context& context, const plan::Problem& problem, const plan::Request& request, Trial& trial,
               const Progress& progress);

/// Measures a problem and adds the result to the context's wisdom and its file, if it has one. If that file cannot
/// take it, the context keeps the result and this throws.
Tuning tune(Context& context, const plan::Problem& problem, bool in_place, const Progress& progress);

/// For WHITECAP_TUNE: tunes each placement that wisdom does not cover. A lack of memory or of a file is only logged.
void tune_if_new(Context& context, const plan::Problem& problem);

}  // namespace whitecap::library
