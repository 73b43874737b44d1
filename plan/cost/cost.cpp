// The fractional constants here are one fit to tilings timed on an H200. They trade off against each other, so each
// means less alone than its name suggests.
#include "plan/cost/cost.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan {
namespace {

using kernels::Target;

constexpr int most_resident = 32;
/// The host's time for a launch, which is longer than the device's.
constexpr double launch_cycles = 6000;
/// How soon after one another a multiprocessor can start blocks.
constexpr double block_cycles = 80;

constexpr double cache_weight = 0.94;

/// Resources overlap, but never perfectly: the cubes of their times add.
double cube(double x) { return x * x * x; }

int waves_of(const Demand& demand, const Target& target) {
  return static_cast<int>(kernels::ceil_quotient(demand.threads, target.wave));
}

/// A side's bytes, and more for each run, more still if it ends within a line, and for each page.
double effective_bytes(const Traffic& traffic, double a_run, double a_ragged_run) {
  return traffic.bytes * (1 + (a_run + a_ragged_run * (1 - traffic.alignment / 128)) / traffic.run) +
         25 * traffic.pages;
}

/// A block's time in memory, if `sharers` multiprocessors are at work.
double memory_cycles(const Demand& demand, const Target& target, double sharers) {
  const auto& [in, out] = demand.traffic;
  const bool cached = (in.bytes + out.bytes) * demand.blocks < 0.6 * static_cast<double>(target.cache_bytes);
  // A sector written in parts costs more the longer they are apart, and most if other blocks write the rest.
  const double partial = std::max(0.0, out.sectors - out.bytes / 32) * (1 + std::min(demand.path, 2500.0) / 1600);
  const double bytes = effective_bytes(in, 6.3, 25) + effective_bytes(out, 7.9, 4.3) + 9.3 * partial +
                       (out.alignment < 32 ? 22 * out.bytes / out.run : 0) + (out.run < 32 ? 72 * out.sectors : 0) +
                       0.014 * demand.fresh_table_bytes;
  return bytes * sharers / (target.multiprocessors * target.bytes_per_cycle * 1.07 * (cached ? 1.3 : 1));
}

/// On NVIDIA cards loads in flight wait in the first-level cache, which has only what shared memory leaves it.
double slowdown_of_loads(const Demand& demand, const Target& target) {
  if (target.dialect != kernels::Dialect::cuda) return 1;
  const auto& [in, out] = demand.traffic;
  const std::int64_t left =
      target.multiprocessor_shared_bytes + (28 << 10) - demand.resident * (demand.shared_bytes + 1024);
  const double shortage = 65536 / static_cast<double>(left);
  return 1 + 0.21 * shortage * shortage * in.bytes / (in.bytes + out.bytes);
}

/// On a multiprocessor's link to the rest of the chip, which only scattered stores and clusters keep busy.
double link_cycles(const Demand& demand) {
  const Traffic& out = demand.traffic[1];
  return 1.28 * std::max(0.0, out.sectors - out.bytes / 24) +
         demand.remote_bytes * (0.085 + 0.7 / std::min(demand.remote_run, 128.0));
}

/// Long code also misses the instruction cache.
double issue_cycles(const Demand& demand, const Target& target) {
  const double wide = demand.f64 ? 1.09 * demand.arithmetic * target.f64_slowdown : 0;
  const double drawing = demand.drawn * (demand.f64 ? 310 : 25);
  return std::max(demand.instructions + drawing + 0.24 * demand.guarded, wide) * target.wave / 128 *
         (1 + demand.path / 15000);
}

/// In shared memory and the first-level cache.
double access_cycles(const Demand& demand) {
  return demand.shared_turns + 0.64 * demand.table_turns + 0.82 * (demand.traffic[0].lines + demand.traffic[1].lines);
}

/// The same with the registers that spill there.
double cache_cycles(const Demand& demand, const Target& target) {
  const int waves = waves_of(demand, target);
  const std::int64_t in_a_quarter = kernels::ceil_quotient(std::int64_t{waves} * demand.resident, 4) * target.wave;
  const std::int64_t registers =
      std::min<std::int64_t>(target.max_registers, target.multiprocessor_registers / 4 / in_a_quarter / 8 * 8);
  const double lacking = std::max(0.0, 1.17 * demand.words + 23 - static_cast<double>(registers));
  return access_cycles(demand) + 7.5 * lacking * waves * (demand.exchanges + 1);
}

/// At a block's barriers. A cluster's blocks drift apart only on a busy device.
double waiting_cycles(const Demand& demand, const Target& target, double rounds) {
  return 190 * demand.exchanges * std::sqrt(waves_of(demand, target)) +
         (2800 * demand.remote_exchanges + 2300 * demand.late_remote_exchanges) * std::min(1.0, rounds / 2);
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
  return launch_cycles +
         rounds * std::cbrt(cube(memory) + cube(link_cycles(tile)) + cube(cache_weight * access_cycles(tile)));
}

double least_cycles(double bytes, const Target& target) {
  return launch_cycles + memory_cycles({.traffic = {Traffic{bytes}}}, target, 1);
}

double cycles(const Demand& demand, const Target& target) {
  const double rounds = std::ceil(demand.blocks / target.multiprocessors);
  const double memory = memory_cycles(demand, target, demand.blocks / rounds) * slowdown_of_loads(demand, target);
  const double link = link_cycles(demand);
  const double issue = issue_cycles(demand, target);
  const double cache = cache_cycles(demand, target);
  const double lifetime = (demand.looks_ahead ? 0.23 : 0.37) * memory + 0.96 * link + 0.49 * issue + 0.25 * cache +
                          (demand.f64 ? 2.4 : 1.14) * demand.path + waiting_cycles(demand, target, rounds);
  // Clusters of large blocks leave some multiprocessors' places empty.
  const double crowding = 1 + (demand.cluster > 1 ? 0.084 * demand.threads / 512 : 0);
  const double busiest =
      cube(0.99 * issue) + cube(cache_weight * cache) + cube(lifetime / std::min<double>(demand.resident, rounds));
  const double large_threads = 1 + 0.033 * demand.words * demand.words / (128 * 128);
  // The last blocks have nothing to overlap with.
  const double tail = 0.29 * lifetime * std::min(1.0, (rounds - 1) / demand.resident);
  return launch_cycles + tail +
         rounds * large_threads * std::cbrt(cube(memory) + cube(link) + cube(crowding) * busiest + cube(block_cycles));
}

}  // namespace whitecap::plan
