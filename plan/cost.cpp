// The fractional constants here are one least-squares fit to tilings timed on an H200. They trade off against each
// other, so each means less alone than its name suggests.
#include "plan/cost.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/numbers.hpp"

namespace whitecap::plan {
namespace {

using kernels::Target;

constexpr int most_resident = 32;
/// The host's time for a launch, which is longer than the device's.
constexpr double launch_cycles = 6000;
/// How soon after one another a multiprocessor can start blocks.
constexpr double block_cycles = 80;

constexpr double cache_weight = 0.94;

/// Resources overlap, but never perfectly.
double smooth_maximum(std::initializer_list<double> values) {
  double sum = 0;
  for (const double x : values) sum += x * x * x;
  return std::cbrt(sum);
}

int waves_of(const Demand& demand, const Target& target) {
  return static_cast<int>(kernels::ceil_quotient(demand.threads, target.wave));
}

/// A side's bytes, and more for each run, more still if it ends within a line, and for each page.
double effective_bytes(const Traffic& traffic, double a_run, double a_ragged_run) {
  return traffic.bytes * (1 + (a_run + a_ragged_run * (1 - traffic.alignment / 128)) / traffic.run) +
         21 * traffic.pages;
}

/// A block's time in memory, if `sharers` multiprocessors are at work.
double memory_cycles(const Demand& demand, const Target& target, double sharers) {
  const auto& [in, out] = demand.traffic;
  const bool cached = (in.bytes + out.bytes) * demand.blocks < 0.6 * static_cast<double>(target.cache_bytes);
  const double partial_sectors = std::max(0.0, out.sectors - out.bytes / 32);
  const double bytes = effective_bytes(in, 5.2, 23) + effective_bytes(out, 7.1, 17) + 15 * partial_sectors +
                       0.042 * demand.fresh_table_bytes;
  return bytes * sharers / (target.multiprocessors * target.bytes_per_cycle * (cached ? 1.2 : 1.03));
}

/// On a multiprocessor's link to the rest of the chip, which only scattered stores and clusters keep busy.
double link_cycles(const Demand& demand) {
  const Traffic& out = demand.traffic[1];
  return 2.3 * std::max(0.0, out.sectors - out.bytes / 24) +
         demand.remote_bytes * (demand.remote_run < 128 ? 0.151 : 0.08);
}

/// Long code also misses the instruction cache.
double issue_cycles(const Demand& demand, const Target& target) {
  const double wide = demand.f64 ? 1.26 * demand.arithmetic * target.f64_slowdown : 0;
  return std::max(demand.instructions + 0.34 * demand.guarded, wide) * target.wave / 128 * (1 + demand.path / 8900);
}

/// In shared memory and the first-level cache.
double access_cycles(const Demand& demand) {
  return demand.shared_turns + 2 * demand.table_turns + 0.64 * (demand.traffic[0].lines + demand.traffic[1].lines);
}

/// The same with the registers that spill there.
double cache_cycles(const Demand& demand, const Target& target) {
  const int waves = waves_of(demand, target);
  const std::int64_t in_a_quarter = kernels::ceil_quotient(std::int64_t{waves} * demand.resident, 4) * target.wave;
  const std::int64_t registers =
      std::min<std::int64_t>(target.max_registers, target.multiprocessor_registers / 4 / in_a_quarter / 8 * 8);
  const double lacking = std::max(0.0, 1.18 * demand.words + 24 - static_cast<double>(registers));
  return access_cycles(demand) + 8.2 * lacking * waves * (demand.exchanges + 1);
}

}  // namespace

std::vector<int> resident_choices(const Demand& demand, const Target& target) {
  std::vector<int> choices;
  for (const int spare : {demand.words / 8 + 24, demand.words / 2 + 32}) {
    const auto registers = static_cast<int>(kernels::round_up(demand.words + spare + (demand.f64 ? 12 : 0), 8));
    if (registers > target.max_registers || demand.threads > target.max_threads) break;
    // Registers are handed out a wave at a time, in each quarter of a multiprocessor.
    const int waves = std::min(target.multiprocessor_registers / 4 / (registers * target.wave) * 4,
                               target.multiprocessor_threads / target.wave);
    int resident = std::min(most_resident, waves / waves_of(demand, target));
    while (resident > 0 && demand.shared_bytes > target.shared_bytes_for(resident)) --resident;
    if (resident > 0 && (choices.empty() || resident < choices[0])) choices.push_back(resident);
  }
  return choices;
}

double least_cycles(const Demand& tile, const Target& target) {
  const double rounds = std::ceil(tile.blocks / target.multiprocessors);
  const double memory = memory_cycles(tile, target, tile.blocks / rounds);
  return launch_cycles + rounds * smooth_maximum({memory, link_cycles(tile), cache_weight * access_cycles(tile)});
}

double cycles(const Demand& demand, const Target& target) {
  const double rounds = std::ceil(demand.blocks / target.multiprocessors);
  const double memory = memory_cycles(demand, target, demand.blocks / rounds);
  const double link = link_cycles(demand);
  const double issue = issue_cycles(demand, target);
  const double cache = cache_cycles(demand, target);
  // A cluster's blocks drift apart only on a busy device.
  const double waiting =
      (3100.0 * demand.remote_exchanges + 1500.0 * demand.late_remote_exchanges) * std::min(1.0, rounds / 2);
  const double lifetime = (demand.looks_ahead ? 0.29 : 0.54) * memory + 0.62 * link + 0.23 * issue + 0.6 * cache +
                          0.82 * demand.path + waiting;
  // Clusters leave some multiprocessors' places empty.
  const double crowding = 1 + 0.097 * std::log2(demand.cluster);
  const double busiest =
      smooth_maximum({0.93 * issue, cache_weight * cache, lifetime / std::min<double>(demand.resident, rounds)});
  const double large_threads = 1 + 0.034 * demand.words * demand.words / (128 * 128);
  return launch_cycles + rounds * large_threads * smooth_maximum({memory, link, crowding * busiest, block_cycles});
}

}  // namespace whitecap::plan
