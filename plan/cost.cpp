#include "plan/cost.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/numbers.hpp"

namespace whitecap::plan {
namespace {

constexpr int most_resident = 32;

// PARAMETERS
constexpr double bw = 16.4;
constexpr double cached = 1.12;
constexpr double ri = 4.29;
constexpr double ro = 4.3;
constexpr double mi = 22.6;
constexpr double mo = 23.1;
constexpr double partial = 7.11;
constexpr double lnk_s = 0.0321;
constexpr double rem = 14.4;
constexpr double remt = 11.7;
constexpr double issue = 0.905;
constexpr double f64 = 1.3;
constexpr double idle = 0.161;
constexpr double turn = 0.854;
constexpr double lines = 0.754;
constexpr double tturn = 2.43;
constexpr double lat = 21.4;
constexpr double a_link = 0.401;
constexpr double a_issue = 0.161;
constexpr double a_turn = 0.652;
constexpr double path = 0.676;
constexpr double exch = 40.1;
constexpr double rexch = 3.91e+03;
constexpr double late = 2.02e+03;
constexpr double look = 0.602;
constexpr double launch = 6000;
constexpr double sa = 1.2;
constexpr double sb = 24.3;
constexpr double sc = 1.38;
constexpr double ic = 0.000116;
constexpr double cl = 0.0951;
constexpr double blk = 63.4;
constexpr double a_mem = 0.5;
constexpr double guard = 0.425;
constexpr double fresh = 0.0361;
constexpr double page = 22.8;
constexpr double wd = 0.0313;
constexpr double lnk_o = 0.0281;
constexpr double scat = 3.28;
// END

double smooth_maximum(std::initializer_list<double> values) {
  double sum = 0;
  for (const double x : values) sum += x * x * x;
  return std::cbrt(sum);
}

int waves_of(const Demand& demand, const kernels::Target& target) {
  return static_cast<int>(kernels::ceil_quotient(demand.threads, target.wave));
}

}  // namespace

std::vector<int> resident_choices(const Demand& demand, const kernels::Target& target) {
  std::vector<int> choices;
  for (const int spare : {demand.words / 4 + 20, demand.words / 2 + 32}) {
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

double cycles(const Demand& d, const kernels::Target& target) {
  const auto& [in, out] = d.traffic;
  const double rounds = std::ceil(d.blocks / target.multiprocessors);
  const double res = std::min<double>(d.resident, rounds);
  const bool in_cache = (in.bytes + out.bytes) * d.blocks < 0.6 * static_cast<double>(target.cache_bytes);
  const double bandwidth =
      target.bytes_per_cycle * bw / 16 * (in_cache ? cached : 1) * rounds * target.multiprocessors / d.blocks;
  const double memory = (in.bytes * (1 + (ri + mi * (1 - in.alignment / 128)) / in.run) +
                         out.bytes * (1 + (ro + mo * (1 - out.alignment / 128)) / out.run) +
                         partial * std::max(0.0, out.sectors - out.bytes / 32) + fresh * d.fresh_table_bytes +
                         page * (in.pages + out.pages)) /
                        bandwidth;
  const double link = in.sectors * lnk_s + out.sectors * lnk_o + scat * std::max(0.0, out.sectors - out.bytes / 24) +
                      d.remote_bytes * (1 / rem + (d.remote_run < 128 ? 1 / remt : 0));
  const int waves = waves_of(d, target);
  const double cap = std::min<double>(target.max_registers, target.multiprocessor_registers / 4 / target.wave /
                                                                kernels::ceil_quotient(waves * d.resident, 4) / 8 * 8);
  const double spill = std::max(0.0, d.words * sa + sb - cap) * waves * (d.exchanges + 1) * sc;
  const double work = std::max(d.instructions - idle * d.idle + guard * d.guarded,
                               d.f64 ? d.arithmetic * target.f64_slowdown * f64 : 0) *
                      target.wave / 128 * (1 + ic * d.path);
  const double turns = d.shared_turns + tturn * d.table_turns + lines * (in.lines + out.lines) + spill;
  const double alone = (lat + a_mem * memory) * (d.looks_ahead ? look : 1) + a_link * link + a_issue * work +
                       a_turn * turns + path * d.path + exch * d.exchanges + rexch * d.remote_exchanges +
                       late * d.late_remote_exchanges;
  const double lost = 1 + cl * std::log2(d.cluster);
  return launch + (1 + wd * d.words * d.words / 16384) * rounds *
                      smooth_maximum({memory, issue * work * lost, turn * turns * lost, link, alone * lost / res, blk});
}

}  // namespace whitecap::plan
