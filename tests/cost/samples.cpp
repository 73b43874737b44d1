#include "tests/cost/samples.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace whitecap::cost {
namespace {

/// Calls `visit` with the name of each column of numbers, and a reference to its number.
template <class AnySample, class Visit>
void for_each_number(AnySample& sample, const Visit& visit) {
  visit("pass", sample.pass);
  visit("microseconds", sample.microseconds);
  auto& d = sample.demand;
#define COLUMN(field) visit(#field, d.field)
  COLUMN(blocks), COLUMN(threads), COLUMN(cluster), COLUMN(resident), COLUMN(f64), COLUMN(mapped), COLUMN(tabulated),
      COLUMN(words), COLUMN(shared_bytes);
  COLUMN(instructions), COLUMN(arithmetic), COLUMN(mapping), COLUMN(path), COLUMN(shared_turns);
  COLUMN(table_turns), COLUMN(fresh_table_bytes), COLUMN(remote_bytes), COLUMN(remote_run), COLUMN(guarded);
  COLUMN(exchanges), COLUMN(remote_exchanges), COLUMN(late_remote_exchanges), COLUMN(late_loads), COLUMN(late_words);
  COLUMN(looks_ahead);
  for (const int side : {0, 1}) {
    COLUMN(traffic[side].bytes), COLUMN(traffic[side].run), COLUMN(traffic[side].alignment);
    COLUMN(traffic[side].pages), COLUMN(traffic[side].lines), COLUMN(traffic[side].sectors);
  }
#undef COLUMN
}

constexpr double launch_microseconds = 3;
constexpr std::string_view way_mark = " passes:";

/// What the model predicts for something, how long it takes as the model would tile it, and how long at best.
struct Outcome {
  double cycles = 0;
  double microseconds = 0;
  double least_microseconds = 0;
};

Outcome choose(const std::vector<Outcome>& all, double blur) {
  Outcome chosen = std::ranges::min(all, {}, &Outcome::cycles);
  chosen.least_microseconds = std::ranges::min(all, {}, &Outcome::least_microseconds).least_microseconds;
  if (blur == 0) return chosen;
  double chances = 0;
  double logarithm = 0;
  for (const Outcome& each : all) {
    const double chance = std::pow(chosen.cycles / each.cycles, 1 / blur);
    chances += chance;
    logarithm += chance * std::log(each.microseconds);
  }
  chosen.microseconds = std::exp(logarithm / chances);
  return chosen;
}

double mean_regret(const std::vector<Outcome>& all) {
  double total = 0;
  for (const Outcome& each : all) total += (each.microseconds / each.least_microseconds - 1) / std::ssize(all);
  return total;
}

}  // namespace

std::string heading() {
  std::string text = "problem";
  const Sample any;
  for_each_number(any, [&](const char* name, auto /*number*/) { text += std::string("\t") + name; });
  return text + "\ttiling\n";
}

std::string row_of(const Sample& sample) {
  std::ostringstream row;
  row.precision(5);
  row << sample.problem;
  for_each_number(sample, [&](const char* /*name*/, auto number) { row << '\t' << number; });
  row << '\t' << sample.tiling << '\n';
  return row.str();
}

std::string line_of(const std::string& problem, const Way& way) {
  std::ostringstream line;
  line << "# " << problem << way_mark;
  for (const int pass : way.passes) line << ' ' << pass;
  line << " times " << way.times << '\n';
  return line.str();
}

Problems read_problems(std::istream& table) {
  std::map<std::string, Timed> named;
  bool headed = false;
  for (std::string line; std::getline(table, line);) {
    if (const std::size_t mark = line.find(way_mark); line.starts_with("# ") && mark != std::string::npos) {
      Way& way = named[line.substr(2, mark - 2)].ways.emplace_back();
      std::istringstream words(line.substr(mark + way_mark.size()));
      for (std::string word; words >> word && word != "times";) way.passes.push_back(std::stoi(word));
      words >> way.times;
    } else if (line + "\n" == heading()) {
      headed = true;
    } else if (!line.starts_with('#')) {
      Sample sample;
      std::istringstream row(line);
      std::getline(row, sample.problem, '\t');
      for_each_number(sample, [&](const char* /*name*/, auto& number) { row >> number; });
      if (!headed || !std::getline(row >> std::ws, sample.tiling))
        throw std::invalid_argument("this line does not have the columns that time_tilings writes: " + line);
      named[sample.problem].passes[sample.pass].push_back(sample);
    }
  }

  Problems problems;
  for (auto& [name, problem] : named) {
    for (auto& [number, group] : problem.passes) std::ranges::sort(group, {}, &Sample::microseconds);
    std::erase_if(problem.passes, [](const auto& pass) { return pass.second[0].microseconds <= launch_microseconds; });
    const auto is_whole = [&timed = problem.passes](const Way& way) {
      return std::ranges::all_of(way.passes, [&](int pass) { return timed.contains(pass); });
    };
    if (!std::ranges::all_of(problem.ways, is_whole)) problem.ways.clear();
    if (!problem.passes.empty()) problems.push_back(std::move(problem));
  }
  return problems;
}

Regret regret(const Problems& problems, const kernels::Target& target, const plan::Weights& weights, double blur) {
  std::vector<Outcome> of_passes;
  std::vector<Outcome> of_problems;
  for (const Timed& problem : problems) {
    std::map<int, Outcome> passes;
    for (const auto& [number, group] : problem.passes) {
      std::vector<Outcome> tilings;
      for (const Sample& s : group)
        tilings.push_back({cycles(s.demand, target, weights), s.microseconds, s.microseconds});
      of_passes.push_back(passes[number] = choose(tilings, blur));
    }
    std::vector<Outcome> ways;
    for (const auto& [numbers, times] : problem.ways) {
      Outcome& way = ways.emplace_back();
      for (const int number : numbers) {
        way.cycles += times * passes[number].cycles;
        way.microseconds += times * passes[number].microseconds;
        way.least_microseconds += times * passes[number].least_microseconds;
      }
    }
    if (!ways.empty()) of_problems.push_back(choose(ways, blur));
  }
  return {mean_regret(of_passes), mean_regret(of_problems)};
}

}  // namespace whitecap::cost
