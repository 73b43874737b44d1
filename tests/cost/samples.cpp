#include "tests/cost/samples.hpp"

#include <algorithm>
#include <map>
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
  COLUMN(blocks), COLUMN(threads), COLUMN(cluster), COLUMN(resident), COLUMN(f64), COLUMN(mapped), COLUMN(words),
      COLUMN(shared_bytes);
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

std::vector<Sample> read_samples(std::istream& table) {
  std::vector<Sample> samples;
  bool headed = false;
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with('#')) continue;
    if (line + "\n" == heading()) {
      headed = true;
      continue;
    }
    Sample& sample = samples.emplace_back();
    std::istringstream row(line);
    std::getline(row, sample.problem, '\t');
    for_each_number(sample, [&](const char* /*name*/, auto& number) { row >> number; });
    if (!headed || !std::getline(row >> std::ws, sample.tiling))
      throw std::invalid_argument("this line does not have the columns that time_tilings writes: " + line);
  }
  return samples;
}

Groups by_pass(const std::vector<Sample>& samples) {
  constexpr double launch_microseconds = 3;
  std::map<std::pair<std::string, int>, Group> passes;
  for (const Sample& sample : samples) passes[{sample.problem, sample.pass}].push_back(sample);
  Groups groups;
  for (auto& [name, group] : passes) {
    std::ranges::sort(group, {}, &Sample::microseconds);
    if (group[0].microseconds > launch_microseconds) groups.push_back(std::move(group));
  }
  return groups;
}

double regret(const Groups& groups, const kernels::Target& target, const plan::Weights& weights) {
  double total = 0;
  for (const Group& group : groups) {
    const auto chosen =
        std::ranges::min_element(group, {}, [&](const Sample& s) { return cycles(s.demand, target, weights); });
    total += chosen->microseconds / group[0].microseconds - 1;
  }
  return total / static_cast<double>(groups.size());
}

}  // namespace whitecap::cost
