// Times the planner's candidates for a transform or a pipeline against the default plan, and finds a clear winner.
#pragma once

#include <functional>
#include <string>

#include "library/tune/trial.hpp"
#include "plan/search/alternatives.hpp"

namespace whitecap::library {

struct Entrants {
  std::string name;  ///< For the log.
  plan::Schedule usual;
  std::vector<plan::Candidate> packings;  ///< The cheapest first.
  /// Whether wisdom keeps a winner's place among them. A pipeline's may have passes whose choices read alike.
  bool numbered = false;
};

struct Tuning {
  plan::Choices passes;     ///< Empty unless an alternative clearly won.
  std::size_t packing = 0;  ///< Where the search for those passes starts.
  double model_seconds = 0;
  double seconds = 0;  ///< Of the schedule that plans will use.

  /// The times, for people to read.
  [[nodiscard]] std::string summary() const;
};

/// Is told what each of so many steps found.
using Progress = std::function<void(int step, int steps, const std::string& finding)>;

/// Changes no wisdom.
Tuning measure(Context& context, const Entrants& entrants, Trial& trial, const Progress& progress);

}  // namespace whitecap::library
