#include "plan/cost.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/numbers.hpp"

namespace whitecap::plan {
namespace {

constexpr int most_resident = 32;

double smooth_maximum(std::initializer_list<double> values) {
  double sum = 0;
  for (const double x : values) sum += x * x * x * x;
  return std::sqrt(std::sqrt(sum));
}

}  // namespace

std::vector<int> resident_choices(const Demand& demand, const kernels::Target& target) {
  std::vector<int> choices;
  for (const int spare : {demand.words / 8 + 20, demand.words / 2 + 32}) {
    const auto registers = static_cast<int>(kernels::round_up(demand.words + spare + (demand.f64 ? 12 : 0), 8));
    if (registers > target.max_registers || demand.threads > target.max_threads) break;
    // Registers are handed out a wave at a time, in each quarter of a multiprocessor.
    const int waves = std::min(target.multiprocessor_registers / 4 / (registers * target.wave) * 4,
                               target.multiprocessor_threads / target.wave);
    int resident =
        std::min(most_resident, waves / static_cast<int>(kernels::ceil_quotient(demand.threads, target.wave)));
    while (resident > 0 && demand.shared_bytes > target.shared_bytes_for(resident)) --resident;
    if (resident > 0 && (choices.empty() || resident < choices[0])) choices.push_back(resident);
  }
  return choices;
}

double cycles(const Demand& demand, const kernels::Target& target) {
  const auto& [in, out] = demand.traffic;
  const double rounds = std::ceil(demand.blocks / target.multiprocessors);
  const double resident = std::min<double>(demand.resident, rounds);
  const bool cached = (in.bytes + out.bytes) * demand.blocks < 0.6 * static_cast<double>(target.cache_bytes);
  const double bandwidth =
      target.bytes_per_cycle * (cached ? 1.8 : 1) * rounds * target.multiprocessors / demand.blocks;

  const double memory = (in.bytes * (1 + (in.alignment >= 64 ? 10 : 20) / in.run) +
                         out.bytes * (1 + (out.alignment >= 64 ? 14 : 28) / out.run)) /
                        bandwidth;
  const double link = 6 * (out.sectors - out.bytes / 32) + in.bytes * std::max(1.0, 32 / in.run) / 56 +
                      out.sectors * 0.7 + demand.remote_bytes / (demand.remote_run < 128 ? 8 : 12);
  const double waves_a_cycle = 128.0 / target.wave;
  const double issue =
      std::max(demand.instructions, demand.f64 ? demand.arithmetic * target.f64_slowdown : 0) / waves_a_cycle;
  const double turns = demand.shared_turns + demand.table_turns + in.lines + out.lines;
  const double alone = 1500 + link + std::max(0.8 * issue + 0.6 * turns, 2.6 * demand.path) + 100 * demand.exchanges +
                       (demand.remote_run < 128 ? 3000 : 1500) * demand.remote_exchanges;
  return 4500 + rounds * smooth_maximum({memory, 1.1 * issue, 1.1 * turns, link, alone / resident});
}

}  // namespace whitecap::plan
