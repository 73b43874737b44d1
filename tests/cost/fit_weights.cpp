// Fits the cost model's weights to timed tilings, and prints them as the initialiser that plan/cost/weights.hpp takes.
//
//   fit_weights TARGET < SAMPLES
//
// It starts from the weights in use, and reports the regret before and after, also on problems left out of a fit.
#include <bit>
#include <cmath>
#include <fstream>
#include <iostream>
#include <map>
#include <numeric>

#include "library/device/target_text.hpp"
#include "tests/cost/samples.hpp"

namespace whitecap::cost {
namespace {

using Numbers = std::array<double, sizeof(plan::Weights) / sizeof(double)>;

/// In the loss, the planner chooses at random among tilings whose predictions are about this close.
constexpr double blur = 0.03;
/// Passes of different packings are compared too, so the predictions' own errors count a little.
constexpr double error_weight = 0.6;
/// What it costs to change a weight by a factor of e.
constexpr double change_weight = 0.0004;
constexpr int folds = 4;

double loss(const Groups& groups, const kernels::Target& target, const Numbers& numbers, const Numbers& start) {
  const auto weights = std::bit_cast<plan::Weights>(numbers);
  double regret = 0;
  std::vector<double> errors;
  for (const Group& group : groups) {
    double chances = 0;
    double time = 0;
    const double first = cycles(group[0].demand, target, weights);
    for (const Sample& sample : group) {
      const double predicted = cycles(sample.demand, target, weights);
      const double chance = std::pow(first / predicted, 1 / blur);
      chances += chance;
      time += chance * std::log(sample.microseconds / group[0].microseconds);
      errors.push_back(std::log(predicted / sample.microseconds));
    }
    regret += time / chances;
  }
  // The mean error is the clock's rate, which no choice depends on.
  const double mean = std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size());
  double total = regret / static_cast<double>(groups.size());
  for (const double error : errors)
    total += error_weight * std::hypot(error - mean, 0.05) / static_cast<double>(errors.size());
  for (std::size_t k = 0; k < numbers.size(); ++k)
    total += change_weight * std::pow(std::log(numbers[k] / start[k]), 2);
  return total;
}

/// A search along one weight at a time, in ever smaller steps.
plan::Weights fit(const Groups& groups, const kernels::Target& target, const plan::Weights& given) {
  const auto start = std::bit_cast<Numbers>(given);
  Numbers best = start;
  double least = loss(groups, target, best, start);
  for (const double step : {2.0, 1.5, 1.5, 1.2, 1.2, 1.2, 1.1, 1.1, 1.1, 1.04, 1.04}) {
    for (std::size_t k = 0; k < best.size(); ++k) {
      for (const double factor : {step, 1 / step}) {
        for (Numbers trial = best;; best = trial) {
          trial[k] *= factor;
          const double value = loss(groups, target, trial, start);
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

void run(const kernels::Target& target) {
  const Groups groups = by_pass(read_samples(std::cin));
  if (groups.empty()) throw std::invalid_argument("there are no samples");
  const plan::Weights& start = plan::weights_for(groups[0][0].demand);
  std::map<std::string, std::size_t> problems;
  for (const Group& group : groups) {
    problems.emplace(group[0].problem, problems.size());
    if (&plan::weights_for(group[0].demand) != &start)
      throw std::invalid_argument("transforms and pipelines have weights of their own, so fit them apart");
  }
  double left_out = 0;
  for (int fold = 0; fold < folds; ++fold) {
    std::array<Groups, 2> parts;
    for (const Group& group : groups)
      parts[problems[group[0].problem] % folds == std::size_t(fold) ? 1 : 0].push_back(group);
    if (parts[0].empty() || parts[1].empty()) continue;
    left_out += regret(parts[1], target, fit(parts[0], target, start)) * static_cast<double>(parts[1].size());
  }
  const plan::Weights fitted = fit(groups, target, start);
  std::cerr << "Regret over " << groups.size() << " passes: " << 100 * regret(groups, target, start) << "% now, "
            << 100 * regret(groups, target, fitted) << "% fitted, "
            << 100 * left_out / static_cast<double>(groups.size()) << "% on problems left out\n";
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
