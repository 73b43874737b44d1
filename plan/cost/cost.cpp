#include "plan/cost/cost.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan {
namespace {

using kernels::Target;

constexpr int most_resident = 32;
/// The host's time for a launch, which is longer than the device's.
constexpr double launch_cycles = 6000;

/// Resources overlap, but never perfectly: the cubes of their times add.
double cube(double x) { return x * x * x; }

/// Of a positive number, to 14 digits. The C library's would take a tenth of a search.
double cube_root(double x) {
  // A third of the exponent, and then Halley's iteration.
  constexpr std::uint64_t bias = std::uint64_t{715'094'163} << 32;
  auto root = std::bit_cast<double>(std::bit_cast<std::uint64_t>(x) / 3 + bias);
  for (int step = 0; step < 2; ++step) root *= (cube(root) + 2 * x) / (2 * cube(root) + x);
  return root;
}

int waves_of(const Demand& demand, const Target& target) {
  return static_cast<int>(kernels::ceil_quotient(demand.threads, target.wave));
}

/// The most blocks that one multiprocessor runs. A cluster stays within one group of multiprocessors, so large ones
/// leave some unused. That shows only in a short grid: in a long one the weight `cluster_crowding` stands for it.
double rounds_of(const Demand& demand, const Target& target) {
  const bool short_grid = demand.cluster > 2 && demand.blocks <= 2 * target.multiprocessors;
  return std::ceil(demand.blocks / (short_grid ? 10.0 / 11 * target.multiprocessors : target.multiprocessors));
}

/// A side's bytes, and more for each run, more still if it ends within a line, and for each page.
double effective_bytes(const Traffic& traffic, double a_run, double a_ragged_run, const Weights& w) {
  return traffic.bytes * (1 + (a_run + a_ragged_run * (1 - traffic.alignment / 128)) / traffic.run) +
         w.page * traffic.pages;
}

bool is_cached(const Demand& demand, const Target& target, const Weights& w) {
  const auto& [in, out] = demand.traffic;
  return (in.bytes + out.bytes) * demand.blocks < w.cached_share * static_cast<double>(target.cache_bytes);
}

/// A block's time in memory, if `sharers` multiprocessors are at work.
double memory_cycles(const Demand& demand, const Target& target, double sharers, const Weights& w) {
  const auto& [in, out] = demand.traffic;
  // A sector written in parts costs more the longer they are apart, and most if other blocks write the rest.
  const double partial =
      std::max(0.0, out.sectors - out.bytes / 32) * (1 + std::min(demand.path, 2500.0) / w.partial_path);
  const double bytes = effective_bytes(in, w.load_run, w.ragged_load_run, w) +
                       effective_bytes(out, w.store_run, w.ragged_store_run, w) + w.partial_sector * partial +
                       (out.alignment < 32 ? w.shared_sector * out.bytes / out.run : 0) +
                       (out.run < 32 ? w.short_run_sector * out.sectors : 0) + w.fresh_table * demand.fresh_table_bytes;
  return bytes * sharers /
         (target.multiprocessors * target.bytes_per_cycle * w.bandwidth *
          (is_cached(demand, target, w) ? w.cached_bandwidth : 1));
}

/// On NVIDIA cards loads in flight wait in the first-level cache, which has only what shared memory leaves it.
double slowdown_of_loads(const Demand& demand, const Target& target, const Weights& w) {
  if (target.dialect != kernels::Dialect::cuda) return 1;
  const auto& [in, out] = demand.traffic;
  const std::int64_t left =
      target.multiprocessor_shared_bytes + (28 << 10) - demand.resident * (demand.shared_bytes + 1024);
  const double shortage = 65536 / static_cast<double>(left);
  return 1 + w.load_shortage * shortage * shortage * in.bytes / std::max(1.0, in.bytes + out.bytes);
}

/// On a multiprocessor's link to the rest of the chip, which only scattered stores and clusters keep busy.
double link_cycles(const Demand& demand, const Weights& w) {
  const Traffic& out = demand.traffic[1];
  return w.scattered_sector * std::max(0.0, out.sectors - out.bytes / 24) +
         demand.remote_bytes * (w.remote_byte + w.remote_run / std::min(demand.remote_run, 128.0));
}

/// Long code also misses the instruction cache.
double issue_cycles(const Demand& demand, const Target& target, const Weights& w) {
  const double wide = demand.f64 ? w.f64_operation * demand.arithmetic * target.f64_slowdown : 0;
  return std::max(demand.instructions + (w.map_instruction - 1) * demand.mapping + w.guarded * demand.guarded, wide) *
         target.wave / 128 * (1 + demand.path / w.long_code);
}

/// In shared memory and the first-level cache.
double access_cycles(const Demand& demand, const Weights& w) {
  return demand.shared_turns + w.table_turn * demand.table_turns +
         w.line * (demand.traffic[0].lines + demand.traffic[1].lines);
}

/// The same with a last wave's idle threads, and the registers that spill there.
double cache_cycles(const Demand& demand, const Target& target, const Weights& w) {
  const int waves = waves_of(demand, target);
  const std::int64_t in_a_quarter = kernels::ceil_quotient(std::int64_t{waves} * demand.resident, 4) * target.wave;
  const std::int64_t registers =
      std::min<std::int64_t>(target.max_registers, target.multiprocessor_registers / 4 / in_a_quarter / 8 * 8);
  const double for_maps = demand.mapped ? w.map_spare_registers + w.late_word * demand.late_words : 0;
  const double a_word = w.register_per_word + (demand.tabulated ? w.table_register : 0);
  const double lacking =
      std::max(0.0, a_word * demand.words + w.spare_registers + for_maps - static_cast<double>(registers));
  const double idle = static_cast<double>(waves * target.wave) / demand.threads - 1;
  return access_cycles(demand, w) * (1 + w.idle_thread * idle) + w.spill * lacking * waves * (demand.exchanges + 1);
}

/// At a block's barriers. A cluster's blocks drift apart only on a busy device, and less with no others beside them.
double waiting_cycles(const Demand& demand, const Target& target, double rounds, const Weights& w) {
  const double an_exchange = w.barrier + (demand.tabulated ? w.table_wait : 0);
  return w.late_load * demand.late_loads + an_exchange * demand.exchanges * std::sqrt(waves_of(demand, target)) +
         (w.remote_barrier * demand.remote_exchanges + w.late_remote_barrier * demand.late_remote_exchanges) *
             std::min(demand.resident == 1 ? 0.5 : 1.0, rounds / 2);
}

/// With `roomy`, resident blocks cost no cache and no registers, so that more of them never take longer.
double overlapped_cycles(const Demand& demand, const Target& target, const Weights& w, bool roomy) {
  const double rounds = rounds_of(demand, target);
  const double memory =
      memory_cycles(demand, target, demand.blocks / rounds, w) * (roomy ? 1 : slowdown_of_loads(demand, target, w));
  const double link = link_cycles(demand, w);
  const double issue = issue_cycles(demand, target, w);
  const double cache = roomy ? access_cycles(demand, w) : cache_cycles(demand, target, w);
  const double latency = demand.looks_ahead             ? w.prefetched_latency
                         : is_cached(demand, target, w) ? w.cached_latency
                                                        : w.memory_latency;
  const double lifetime = latency * memory + w.link_latency * link + w.issue_latency * issue + w.cache_latency * cache +
                          (demand.f64 ? w.f64_path : w.f32_path) * demand.path +
                          waiting_cycles(demand, target, rounds, w);
  const double crowding = 1 + (demand.cluster > 1 ? w.cluster_crowding * demand.threads / 512 : 0);
  const double busiest =
      cube(w.issue * issue) + cube(w.cache * cache) + cube(lifetime / std::min<double>(demand.resident, rounds));
  const double large_threads = 1 + w.large_threads * demand.words * demand.words / (128 * 128);
  const double tail = w.tail * lifetime * std::min(1.0, (rounds - 1) / demand.resident);
  return launch_cycles + tail +
         rounds * large_threads * cube_root(cube(memory) + cube(link) + cube(crowding) * busiest + cube(w.block));
}

}  // namespace

Residents resident_choices(const Demand& demand, const Target& target) {
  Residents choices;
  if (demand.shared_bytes > target.shared_bytes) return choices;
  int most = target.multiprocessor_shared_bytes / std::max(1, static_cast<int>(demand.shared_bytes));
  most = std::min(most, most_resident);
  while (most > 0 && demand.shared_bytes > target.shared_bytes_for(most)) --most;
  // AMD's compiler loads a sequence's entries whole stages ahead, and spills if that leaves nothing over.
  const bool crowded = demand.tabulated && target.dialect == kernels::Dialect::hip;
  const int words = crowded ? std::max(demand.words, std::min(demand.words * 27 / 20, most_words)) : demand.words;
  for (const int spare : {words / 8 + 24, words / 2 + 32, demand.mapped || demand.tabulated ? words / 2 + 56 : 0}) {
    if (spare == 0) break;
    const auto registers = static_cast<int>(kernels::round_up(words + spare + (demand.f64 ? 12 : 0), 8));
    if (registers > target.max_registers || demand.threads > target.max_threads) break;
    // Registers are handed out a wave at a time, in each quarter of a multiprocessor.
    const int waves = std::min(target.multiprocessor_registers / 4 / (registers * target.wave) * 4,
                               target.multiprocessor_threads / target.wave);
    const int resident = std::min(most, waves / waves_of(demand, target));
    if (resident > 0 && (choices.count == 0 || resident < choices.end()[-1])) choices.all[choices.count++] = resident;
  }
  return choices;
}

const Weights& weights_for(const Demand& demand) { return demand.mapped ? pipeline_weights : transform_weights; }

double cycles(const Demand& demand, const Target& target) { return cycles(demand, target, weights_for(demand)); }

double least_cycles(const Demand& tile, const Target& target) {
  return overlapped_cycles(tile, target, weights_for(tile), true);
}

double least_cycles(double bytes, const Target& target) {
  return launch_cycles + memory_cycles({.traffic = {Traffic{bytes}}}, target, 1, pipeline_weights);
}

double cycles(const Demand& demand, const Target& target, const Weights& w) {
  return overlapped_cycles(demand, target, w, false);
}

}  // namespace whitecap::plan
