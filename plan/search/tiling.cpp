#include "plan/search/tiling.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <optional>
#include <span>

#include "kernels/support/numbers.hpp"
#include "kernels/support/workers.hpp"
#include "plan/algorithms/stages.hpp"
#include "plan/cost/demand.hpp"
#include "plan/search/lanes.hpp"

namespace whitecap::plan {
namespace {

using kernels::ceil_quotient;
using kernels::Pass;
using kernels::Stage;
using Visit = std::function<void(const Pass&, const Demand&)>;

constexpr std::array<std::int64_t, 19> widths{1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 128, 256, 512, 1024};
constexpr double long_run = 256;
constexpr std::int64_t ample_tile_bytes = 32 << 10;
constexpr std::size_t most_combinations = 48;
/// How long before its loads a tile is prefetched.
constexpr double lookahead_cycles = 3000;

/// Legs that share their stages, and the recipes for them.
struct Group {
  std::vector<Leg> legs;
  std::vector<Recipe> recipes;
};

std::vector<Group> make_groups(const UntiledPass& untiled, const kernels::Target& target) {
  std::vector<Group> groups;
  Group plain;
  for (const Leg& leg : untiled.legs)
    (leg.plain() && is_smooth(leg.length) ? plain : groups.emplace_back()).legs.push_back(leg);
  if (!plain.legs.empty()) groups.push_back(std::move(plain));
  const std::int64_t capacity = std::int64_t{target.shared_bytes} * target.max_cluster /
                                (2 * std::int64_t{kernels::size_of(untiled.pass.precision())});
  const auto each = static_cast<std::size_t>(
      std::pow(most_combinations + 1, 1.0 / static_cast<double>(std::max<std::size_t>(groups.size(), 1))));
  for (Group& group : groups) {
    std::int64_t length = 1;
    for (const Leg& leg : group.legs) length *= leg.length;
    group.recipes = recipes(length, group.legs[0].real, capacity);
    if (group.recipes.size() > each) group.recipes.resize(each);
  }
  return groups;
}

/// Small tables stay in the first-level cache, where reading a root is cheaper and more exact than making it.
void choose_twiddle_forms(Pass& pass) {
  constexpr std::int64_t small_table_bytes = 2 << 10;
  for (Stage& stage : pass.stages) {
    for (Step& step : stage.steps) {
      if (auto* twiddle = std::get_if<kernels::Twiddle>(&step)) {
        const std::int64_t rows = kernels::extent(twiddle->a, pass.sizes);
        const std::int64_t bytes =
            rows * kernels::extent(twiddle->b, pass.sizes) * 2 * kernels::size_of(pass.precision());
        // The factors would stay in registers, of which a large prime's butterfly leaves none.
        const bool large_prime =
            rows > 16 && rows <= largest_butterfly_prime && kernels::prime_factors(rows).size() == 1;
        twiddle->factored = rows > 4 && bytes > small_table_bytes && !large_prime;
      }
    }
  }
}

double bytes_of(const Demand& tile) { return std::max(tile.traffic[0].bytes, static_cast<double>(tile.shared_bytes)); }

/// Whether a side's threads meet memory much worse than their tile does.
bool is_scattered(const Traffic& traffic, bool stores) {
  return traffic.lines > 2.5 * traffic.bytes / std::min(traffic.run, 128.0) ||
         (stores && traffic.run >= long_run && traffic.sectors > 1.15 * traffic.bytes / 32);
}

/// What all the tilings of an untiled pass have in common. Each choice of a recipe for every group starts a family of
/// them.
struct Families {
  Families(const UntiledPass& given, const kernels::Target& target)
      : untiled(given), groups(make_groups(given, target)), base(given.pass) {
    base.backwards = base.backwards && gains_by_reversal(target);
    order_spectators();
    for (const Group& group : groups) count *= group.recipes.size();
  }

  /// A family's pass, with the stages of its recipes alone.
  [[nodiscard]] Pass bare(std::size_t family) const {
    Pass pass = base;
    std::size_t later = count;
    for (const auto& [legs, recipes] : groups) {
      later /= recipes.size();
      append(pass.stages, make_stages(pass.sizes, legs, recipes[family / later % recipes.size()]));
    }
    if (untiled.adjoint) pass.stages = kernels::adjoint(std::move(pass.stages));
    if (!untiled.maps_between.empty()) run_to_and_fro(pass.stages, untiled.maps_between);
    if (pass.stages.empty()) pass.stages.emplace_back();
    choose_twiddle_forms(pass);
    return pass;
  }

  const UntiledPass& untiled;
  std::vector<Group> groups;
  std::size_t count = 1;
  Pass base;
  std::array<std::vector<std::size_t>, 2> finest_first;  ///< Spectators, by their stride on each side.

 private:
  /// Neighbouring blocks take neighbouring memory, which then meets in the cache and in one page of DRAM.
  void order_spectators() {
    const std::array strides{gathered_strides(base.input, untiled.outer[0]),
                             scattered_strides(base.output, untiled.outer[1])};
    const auto stride = [&](const kernels::Spectator& spectator, int side) {
      const auto found = std::find_if(strides[side].begin(), strides[side].end(),
                                      [&](const Stride& s) { return s.digit == spectator.digit; });
      return found->elements == 0 ? INT64_MAX : found->elements;
    };
    auto& spectators = base.spectators;
    std::stable_sort(spectators.begin(), spectators.end() - (base.counted ? 1 : 0), [&](const auto& a, const auto& b) {
      return std::min(stride(a, 0), stride(a, 1)) < std::min(stride(b, 0), stride(b, 1));
    });
    for (int side = 0; side < 2; ++side) {
      for (std::size_t i = 0; i < spectators.size(); ++i) finest_first[side].push_back(i);
      std::stable_sort(finest_first[side].begin(), finest_first[side].end(), [&](std::size_t a, std::size_t b) {
        return stride(spectators[a], side) < stride(spectators[b], side);
      });
    }
  }
};

/// The search within one family. It passes over tiles that are sure to take more cycles than `ceiling`.
class Search {
 public:
  Search(const Families& families, const kernels::Target& target, const Visit& visit,
         const std::atomic<double>& ceiling)
      : families_(families), untiled_(families.untiled), target_(target), visit_(visit), ceiling_(ceiling) {}

  /// Where butterflies would meet memory badly, a stage of its own can copy the tile in or out.
  void run(std::size_t family) {
    const auto [in, out] = try_copies(family, false, false);
    if (in) try_copies(family, true, false);
    if (out) try_copies(family, false, true);
    if (in && out) try_copies(family, true, true);
  }

 private:
  /// Returns whether each side of the widest tile is scattered.
  std::array<bool, 2> try_copies(std::size_t family, bool copy_in, bool copy_out) {
    Pass pass = families_.bare(family);
    if (copy_in) pass.stages.emplace(pass.stages.begin());
    if (copy_out) pass.stages.emplace_back();
    prepend(pass.stages.front().steps, untiled_.outer[0]);
    append(pass.stages.back().steps, untiled_.outer[1]);
    assign_lanes(pass);
    const StageCounts stage_counts(pass);
    try_widths(pass, stage_counts);
    const auto [loads, stores] = tile_demand(pass, stage_counts).traffic;
    return {is_scattered(loads, false), is_scattered(stores, true)};
  }

  [[nodiscard]] Demand tile_demand(const Pass& pass, const StageCounts& stage_counts) const {
    Demand demand = stage_counts.tile_size(pass);
    stage_counts.add_accesses(demand, pass, target_.wave);
    return demand;
  }

  /// Widens a tile along one side's finest spectators. False if they cannot make it that much wider.
  bool widen(Pass& pass, int side, std::int64_t width, bool evenly) const {
    for (const std::size_t i : families_.finest_first[side]) {
      kernels::Spectator& spectator = pass.spectators[i];
      const std::int64_t size = pass.sizes[spectator.digit];
      const std::int64_t taken = evenly ? ceil_quotient(size, ceil_quotient(size, width)) : std::min(size, width);
      spectator.width = std::max(spectator.width, taken);
      if (width <= size) return true;
      width /= size;
    }
    return width == 1;
  }

  /// Leaves the pass with the last widths that it tried.
  void try_widths(Pass& pass, const StageCounts& stage_counts) {
    const std::array short_run{stage_counts.run(pass, 0) < long_run, stage_counts.run(pass, 1) < long_run};
    std::vector<std::vector<kernels::Spectator>> tried;
    const auto is_current = [&](const std::vector<kernels::Spectator>& other) {
      return std::ranges::equal(other, pass.spectators, {}, &kernels::Spectator::width, &kernels::Spectator::width);
    };
    for (const std::int64_t width : widths) {
      bool room = true;
      for (const bool evenly : {false, true}) {
        for (kernels::Spectator& spectator : pass.spectators) spectator.width = 1;
        if (short_run[1]) room = widen(pass, 1, width, evenly);
        if (short_run[0] || !short_run[1]) room = widen(pass, 0, width, evenly);
        if (std::any_of(tried.rbegin(), tried.rend(), is_current)) continue;
        tried.push_back(pass.spectators);

        Demand demand = stage_counts.tile_size(pass);
        if (is_promising(pass, stage_counts, demand, 1)) {
          stage_counts.add_accesses(demand, pass, target_.wave);
          if (is_promising(pass, stage_counts, demand, 1)) try_threads(pass, stage_counts, demand);
        }
        try_clusters(pass, stage_counts, demand);
        const double shortest = std::min(demand.traffic[0].run, demand.traffic[1].run);
        const double bytes = bytes_of(demand);
        room = room && !leaves_idle(demand.blocks, target_) &&
               bytes < (shortest < long_run ? target_.shared_bytes * target_.max_cluster : ample_tile_bytes);
      }
      if (!room) break;
    }
    pass.spectators = std::move(tried.back());
  }

  [[nodiscard]] bool is_promising(const Pass& pass, const StageCounts& stage_counts, const Demand& whole,
                                  int cluster) const {
    constexpr double rounding = 1 - 1e-9;
    return whole.shared_bytes / cluster <= target_.shared_bytes &&
           rounding * least_cycles(stage_counts.least_demand(whole, pass, cluster, target_), target_) <= ceiling_;
  }

  void try_clusters(Pass& pass, const StageCounts& stage_counts, const Demand& whole) {
    if (whole.shared_bytes < 3 * std::int64_t{target_.shared_bytes} / 8 || pass.bypassed_values() > 0 || pass.reduces())
      return;
    for (int cluster = 2; cluster <= target_.max_cluster; ++cluster) {
      const auto divides = [&](Digit digit) { return pass.tile_size(digit) % cluster == 0; };
      if (!std::has_single_bit(static_cast<unsigned>(cluster)) && std::ranges::none_of(pass.stages[0].lanes, divides))
        continue;
      // Blocks have a multiprocessor each only if no larger cluster would let them share one.
      const int sharers = cluster < target_.max_cluster ? 2 : 1;
      if (whole.shared_bytes / cluster > target_.shared_bytes / sharers ||
          !is_promising(pass, stage_counts, whole, cluster))
        continue;
      pass.cluster = cluster;
      for (std::size_t change = 1; change < pass.stages.size(); ++change) {
        if (assign_spreads(pass, change, 64 / pass.input.element_bytes()))
          try_threads(pass, stage_counts, tile_demand(pass, stage_counts));
      }
      pass.cluster = 1;
      for (Stage& stage : pass.stages) stage.spread = kernels::no_digit;
    }
  }

  /// Blocks that fetch for later ones keep memory busy while they compute, and ask for it in order.
  [[nodiscard]] int lookahead(const Pass& pass, const Demand& tile) const {
    const auto cache = static_cast<double>(target_.cache_bytes);
    const auto is_read = [&](const kernels::Spectator& s) { return contains(pass.input.address, s.digit); };
    if (target_.dialect != kernels::Dialect::cuda || tile.blocks * tile.traffic[0].bytes <= cache ||
        pass.spectators.empty() || !std::ranges::all_of(pass.spectators, is_read))
      return 0;
    const double bytes = std::min(lookahead_cycles * target_.multiprocessors * target_.bytes_per_cycle, cache / 4);
    return std::max(1, static_cast<int>(bytes / std::max(tile.traffic[0].bytes, 1024.0)) / pass.cluster);
  }

  void try_threads(Pass& pass, const StageCounts& stage_counts, const Demand& tile) {
    if (tile.shared_bytes > target_.shared_bytes) return;
    std::vector<std::int64_t> counts;
    std::int64_t most = 1;
    for (std::size_t s = 0; s < pass.stages.size(); ++s) {
      const std::int64_t sets = pass.lane_count(pass.stages[s]);
      most = std::max(most, sets);
      if (stage_counts.copies(s)) continue;
      const std::int64_t fewest_rounds = ceil_quotient(sets, target_.max_threads);
      counts.push_back(ceil_quotient(sets, fewest_rounds));
      if (sets >= 4 * std::int64_t{target_.wave}) counts.push_back(ceil_quotient(sets, 2 * fewest_rounds));
    }
    // Where a tile twice as wide would run in the same one wave, and still fill the card, it is no slower.
    const bool may_double =
        2 * bytes_of(tile) <= static_cast<double>(std::min<std::int64_t>(ample_tile_bytes, target_.shared_bytes));
    if (2 * most <= target_.wave && may_double && tile.blocks >= 4 * target_.multiprocessors) return;
    if (counts.empty()) counts.push_back(std::min<std::int64_t>(ceil_quotient(most, 4), target_.max_threads));
    std::sort(counts.begin(), counts.end());
    counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
    pass.lookahead = lookahead(pass, tile);
    for (const std::int64_t threads : counts) {
      pass.threads = static_cast<int>(threads);
      pass.stages[0].run = stage_counts.run_of_neighbours(pass);
      Demand demand = tile;
      demand.looks_ahead = pass.lookahead > 0;
      stage_counts.add_threads(demand, pass, target_.wave);
      for (const int resident : resident_choices(demand, target_)) {
        pass.resident = demand.resident = resident;
        visit_(pass, demand);
      }
    }
  }

  const Families& families_;
  const UntiledPass& untiled_;
  const kernels::Target& target_;
  const Visit& visit_;
  const std::atomic<double>& ceiling_;
};

}  // namespace

void for_each_tiling(const UntiledPass& untiled, const kernels::Target& target, const Visit& visit) {
  const Families families(untiled, target);
  const std::atomic<double> no_ceiling = Tiling().cycles;
  for (std::size_t family = 0; family < families.count; ++family)
    Search(families, target, visit, no_ceiling).run(family);
}

// Which tiles are passed over depends on the order in which threads finish. The result does not, since none of them
// could have been as cheap as the cheapest.
std::vector<Tiling> cheapest_tilings(const std::vector<const UntiledPass*>& untiled_passes,
                                     const kernels::Target& target) {
  struct Job {
    std::size_t untiled;
    std::size_t family;
    Tiling best;
  };
  const kernels::WorkersAwake awake;
  std::vector<std::optional<Families>> families(untiled_passes.size());
  kernels::parallel_for(std::ssize(families), 1, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t s = begin; s < end; ++s) families[s].emplace(*untiled_passes[s], target);
  });
  std::vector<std::atomic<double>> ceilings(untiled_passes.size());
  std::vector<Job> jobs;
  for (std::size_t s = 0; s < untiled_passes.size(); ++s) {
    ceilings[s] = Tiling().cycles;
    for (std::size_t family = 0; family < families[s]->count; ++family) jobs.push_back({s, family});
  }

  kernels::parallel_for(std::ssize(jobs), 1, [&](std::int64_t begin, std::int64_t end) {
    for (Job& job : std::span(jobs).subspan(begin, end - begin)) {
      std::atomic<double>& ceiling = ceilings[job.untiled];
      const Visit keep_cheapest = [&](const Pass& pass, const Demand& demand) {
        const double cost = cycles(demand, target);
        if (cost > ceiling || cost >= job.best.cycles) return;
        job.best = {pass, cost};
        ceiling = cost;
      };
      Search(*families[job.untiled], target, keep_cheapest, ceiling).run(job.family);
    }
  });

  std::vector<Tiling> cheapest(untiled_passes.size());
  for (Job& job : jobs) {
    if (job.best.cycles < cheapest[job.untiled].cycles) cheapest[job.untiled] = std::move(job.best);
  }
  return cheapest;
}

}  // namespace whitecap::plan
