// Fits the cost model's weights to timed tilings, and prints them as the initialiser that plan/cost/weights.hpp takes.
//
//   fit_weights TARGET < SAMPLES
//
// It starts from the weights in use, and reports the regret before and after, also on problems left out of a fit.
#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <iostream>
#include <numeric>

#include "library/device/target_text.hpp"
#include "tests/cost/samples.hpp"

namespace whitecap::cost {
namespace {

using Numbers = std::array<double, sizeof(plan::Weights) / sizeof(double)>;

/// In the loss, the planner chooses at random among tilings whose predictions are about this close.
constexpr double blur = 0.03;
/// Passes that were never timed together are compared too, so the predictions' own errors count a little.
constexpr double error_weight = 0.6;
/// What it costs to change a weight by a factor of e.
constexpr double change_weight = 0.0004;
constexpr std::size_t folds = 4;

double loss(const Problems& problems, const kernels::Target& target, const Numbers& numbers, const Numbers& start) {
  const auto weights = std::bit_cast<plan::Weights>(numbers);
  // The search's lower bounds take every tile to be prefetched.
  if (weights.prefetched_latency > std::min(weights.memory_latency, weights.cached_latency)) return INFINITY;
  std::vector<double> errors;
  for (const Timed& problem : problems) {
    for (const auto& [number, group] : problem.passes) {
      for (const Sample& sample : group)
        errors.push_back(std::log(cycles(sample.demand, target, weights) / sample.microseconds));
    }
  }
  const auto [of_passes, of_problems] = regret(problems, target, weights, blur);
  // The mean error is the clock's rate, which no choice depends on.
  const double mean = std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size());
  double total = of_passes + of_problems;
  for (const double error : errors)
    total += error_weight * std::hypot(error - mean, 0.05) / static_cast<double>(errors.size());
  for (std::size_t k = 0; k < numbers.size(); ++k)
    total += change_weight * std::pow(std::log(numbers[k] / start[k]), 2);
  return total;
}

/// A search along one weight at a time, in ever smaller steps.
plan::Weights fit(const Problems& problems, const kernels::Target& target, const plan::Weights& given) {
  const auto start = std::bit_cast<Numbers>(given);
  Numbers best = start;
  double least = loss(problems, target, best, start);
  for (const double step : {2.0, 1.5, 1.5, 1.2, 1.2, 1.2, 1.1, 1.1, 1.1, 1.04, 1.04}) {
    for (std::size_t k = 0; k < best.size(); ++k) {
      for (const double factor : {step, 1 / step}) {
        for (Numbers trial = best;; best = trial) {
          trial[k] *= factor;
          const double value = loss(problems, target, trial, start);
          if (!(value < least)) break;
          least = value;
        }
      }
    }
  }
  return std::bit_cast<plan::Weights>(best);
}

void print(const plan::Weights& weights) {
  const auto numbers = std::bit_cast<Numbers>(weights);
  std::ifstream header(WEIGHTS_HEADER);
  std::cout.precision(3);
  std::size_t k = 0;
  const std::string member = "  double ";
  for (std::string line; std::getline(header, line);) {
    if (!line.starts_with(member)) continue;
    const std::string word = line.substr(member.size(), line.find(" =") - member.size());
    std::cout << (k == 0 ? "{." : ", .") << word << " = " << numbers.at(k);
    ++k;
  }
  std::cout << "}\n";
}

const plan::Weights& weights_in_use(const Timed& problem) {
  return plan::weights_for(problem.passes.begin()->second[0].demand);
}

void report(const char* which, const Regret& regret) {
  std::cerr << "Regret " << which << ": " << 100 * regret.pass << "% a pass, " << 100 * regret.problem
            << "% a problem\n";
}

void run(const kernels::Target& target) {
  const Problems problems = read_problems(std::cin);
  if (problems.size() < folds) throw std::invalid_argument("there are samples of too few problems");
  const plan::Weights& start = weights_in_use(problems[0]);
  if (std::ranges::any_of(problems, [&](const Timed& problem) { return &weights_in_use(problem) != &start; }))
    throw std::invalid_argument("transforms and pipelines have weights of their own, so fit them apart");
  Regret left_out;
  for (std::size_t fold = 0; fold < folds; ++fold) {
    std::array<Problems, 2> parts;
    for (std::size_t k = 0; k < problems.size(); ++k) parts[k % folds == fold ? 1 : 0].push_back(problems[k]);
    const auto [pass, problem] = regret(parts[1], target, fit(parts[0], target, start));
    left_out = {left_out.pass + pass / folds, left_out.problem + problem / folds};
  }
  const plan::Weights fitted = fit(problems, target, start);
  report("now", regret(problems, target, start));
  report("when fitted", regret(problems, target, fitted));
  report("on problems left out of the fit", left_out);
  print(fitted);
}

}  // namespace
}  // namespace whitecap::cost

int main(int count, char** arguments) {
  try {
    if (count != 2)
      throw std::invalid_argument("usage: fit_weights TARGET < SAMPLES, with the target of `whitecap info`");
    whitecap::cost::run(whitecap::library::target_from_text(arguments[1]));
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
