#include "plan/cost.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/numbers.hpp"

namespace whitecap::plan {
namespace {

constexpr int most_resident = 32;

// PARAMETERS
constexpr double bw = 16.5;
constexpr double cached = 1.07;
constexpr double ri = 6.28;
constexpr double ro = 5.43;
constexpr double mi = 21.2;
constexpr double mo = 21.8;
constexpr double partial = 11;
constexpr double lnk_s = 0.0355;
constexpr double rem = 15.4;
constexpr double remt = 10.9;
constexpr double issue = 0.967;
constexpr double f64 = 1.26;
constexpr double turn = 0.853;
constexpr double lines = 0.803;
constexpr double tturn = 2.29;
constexpr double lat = 24;
constexpr double a_link = 0.347;
constexpr double a_issue = 0.261;
constexpr double a_turn = 0.595;
constexpr double path = 0.823;
constexpr double exch = 47.4;
constexpr double rexch = 4.18e+03;
constexpr double late = 2e+03;
constexpr double look = 0.583;
constexpr double launch = 6000;
constexpr double sa = 1.18;
constexpr double sb = 23.9;
constexpr double sc = 9.94;
constexpr double ic = 8.11e-05;
constexpr double cl = 0.0937;
constexpr double blk = 91.3;
constexpr double a_mem = 0.439;
constexpr double guard = 0.423;
constexpr double fresh = 0.0509;
constexpr double page = 23.6;
constexpr double wd = 0.0358;
constexpr double lnk_o = 0.0311;
constexpr double scat = 3.15;
constexpr double quiet = 0.0536;
constexpr double busy = 4.54;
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
  const double work =
      std::max(d.instructions + guard * d.guarded, d.f64 ? d.arithmetic * target.f64_slowdown * f64 : 0) * target.wave /
      128 * (1 + ic * d.path);
  const double turns = d.shared_turns + tturn * d.table_turns + lines * (in.lines + out.lines) + spill;
  const double alone =
      (lat + a_mem * memory) * (d.looks_ahead ? look : 1) + a_link * link + a_issue * work + a_turn * turns +
      path * d.path + exch * d.exchanges +
      (rexch * d.remote_exchanges + late * d.late_remote_exchanges) * std::min(1.0, quiet + rounds / busy);
  const double lost = 1 + cl * std::log2(d.cluster);
  return launch + (1 + wd * d.words * d.words / 16384) * rounds *
                      smooth_maximum({memory, issue * work * lost, turn * turns * lost, link, alone * lost / res, blk});
}

}  // namespace whitecap::plan
