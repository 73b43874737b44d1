#include "plan/tiling.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/numbers.hpp"
#include "plan/demand.hpp"
#include "plan/lanes.hpp"
#include "plan/stages.hpp"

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

/// Legs that share their stages, and the recipes for them.
struct Group {
  std::vector<Leg> legs;
  std::vector<Recipe> recipes;
};

std::vector<Group> make_groups(const Sketch& sketch, const kernels::Target& target) {
  std::vector<Group> groups;
  Group plain;
  for (const Leg& leg : sketch.legs)
    (leg.plain() && is_smooth(leg.length) ? plain : groups.emplace_back()).legs.push_back(leg);
  if (!plain.legs.empty()) groups.push_back(std::move(plain));
  const std::int64_t capacity = std::int64_t{target.shared_bytes} * target.max_cluster /
                                (2 * std::int64_t{kernels::size_of(sketch.pass.precision())});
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

class Search {
 public:
  Search(const Sketch& sketch, const kernels::Target& target, const Visit& visit)
      : sketch_(sketch), target_(target), visit_(visit), groups_(make_groups(sketch, target)) {
    order_spectators();
  }

  void run() { try_recipes(base_, 0); }

 private:
  /// Neighbouring blocks take neighbouring memory, which then meets in the cache and in one page of DRAM.
  void order_spectators() {
    base_ = sketch_.pass;
    const std::array strides{gathered_strides(base_.input, sketch_.outer[0]),
                             gathered_strides(base_.output, kernels::adjoint(sketch_.outer[1]))};
    const auto stride = [&](const kernels::Spectator& spectator, int side) {
      const auto found = std::find_if(strides[side].begin(), strides[side].end(),
                                      [&](const Stride& s) { return s.digit == spectator.digit; });
      return found->elements == 0 ? INT64_MAX : found->elements;
    };
    auto& spectators = base_.spectators;
    std::stable_sort(spectators.begin(), spectators.end() - (base_.counted ? 1 : 0), [&](const auto& a, const auto& b) {
      return std::min(stride(a, 0), stride(a, 1)) < std::min(stride(b, 0), stride(b, 1));
    });
    for (int side = 0; side < 2; ++side) {
      for (std::size_t i = 0; i < spectators.size(); ++i) finest_first_[side].push_back(i);
      std::stable_sort(finest_first_[side].begin(), finest_first_[side].end(), [&](std::size_t a, std::size_t b) {
        return stride(spectators[a], side) < stride(spectators[b], side);
      });
    }
  }

  void try_recipes(const Pass& begun, std::size_t group) {
    if (group == groups_.size()) return try_copies(begun);
    for (const Recipe& recipe : groups_[group].recipes) {
      Pass pass = begun;
      append(pass.stages, make_stages(pass.sizes, groups_[group].legs, recipe));
      try_recipes(pass, group + 1);
    }
  }

  /// Where butterflies would meet memory badly, a stage of its own can copy the tile in or out.
  void try_copies(Pass bare) {
    if (sketch_.adjoint) bare.stages = kernels::adjoint(std::move(bare.stages));
    if (sketch_.mirrored) mirror(bare);
    if (bare.stages.empty()) bare.stages.emplace_back();
    choose_twiddle_forms(bare);
    std::array<bool, 2> scattered{};
    for (int copies = 0; copies < 4; ++copies) {
      const bool copy_in = (copies & 1) != 0;
      const bool copy_out = (copies & 2) != 0;
      if ((copy_in && !scattered[0]) || (copy_out && !scattered[1])) continue;
      Pass pass = bare;
      if (copy_in) pass.stages.emplace(pass.stages.begin());
      if (copy_out) pass.stages.emplace_back();
      prepend(pass.stages.front().steps, sketch_.outer[0]);
      append(pass.stages.back().steps, sketch_.outer[1]);
      if (sketch_.filtered && !sketch_.mirrored) pass.stages.back().steps.emplace_back(filter_product(pass));
      assign_lanes(pass);
      const std::array<bool, 2> found = try_widths(pass);
      if (copies == 0) scattered = found;
    }
  }

  /// Widens a tile along one side's finest spectators. False if they cannot make it that much wider.
  bool widen(Pass& pass, int side, std::int64_t width, bool evenly) const {
    for (const std::size_t i : finest_first_[side]) {
      kernels::Spectator& spectator = pass.spectators[i];
      const std::int64_t size = pass.sizes[spectator.digit];
      const std::int64_t taken = evenly ? ceil_quotient(size, ceil_quotient(size, width)) : std::min(size, width);
      spectator.width = std::max(spectator.width, taken);
      if (width <= size) return true;
      width /= size;
    }
    return width == 1;
  }

  /// Returns whether each side's threads met memory much worse than their tile did.
  std::array<bool, 2> try_widths(Pass& pass) {
    const Profile profile(pass);
    const std::array short_run{!pass.input.absent && profile.run(pass, 0) < long_run, profile.run(pass, 1) < long_run};
    std::array<bool, 2> scattered{};
    std::vector<std::vector<std::int64_t>> tried;
    for (const std::int64_t width : widths) {
      bool room = true;
      for (const bool evenly : {false, true}) {
        for (kernels::Spectator& spectator : pass.spectators) spectator.width = 1;
        if (short_run[1]) room = widen(pass, 1, width, evenly);
        if (short_run[0] || !short_run[1]) room = widen(pass, 0, width, evenly);
        std::vector<std::int64_t> all;
        for (const kernels::Spectator& spectator : pass.spectators) all.push_back(spectator.width);
        if (std::count(tried.begin(), tried.end(), all) != 0) continue;
        tried.push_back(std::move(all));

        const Demand demand = profile.tile_demand(pass, target_.wave);
        try_threads(pass, profile, demand);
        try_clusters(pass, profile, demand);
        double shortest = long_run;
        for (int side = 0; side < 2; ++side) {
          const Traffic& traffic = demand.traffic[side];
          scattered[side] = traffic.lines > 2.5 * traffic.bytes / std::min(traffic.run, 128.0) ||
                            (side == 1 && traffic.run >= long_run && traffic.sectors > 1.15 * traffic.bytes / 32);
          shortest = std::min(shortest, traffic.run);
        }
        const double bytes = std::max(demand.traffic[0].bytes, static_cast<double>(demand.shared_bytes));
        room = room && bytes < (shortest < long_run ? target_.shared_bytes * target_.max_cluster : ample_tile_bytes);
      }
      if (!room) break;
    }
    return scattered;
  }

  void try_clusters(Pass& pass, const Profile& profile, const Demand& whole) {
    if (whole.shared_bytes < 3 * std::int64_t{target_.shared_bytes} / 8 || pass.bypassed_values() > 0) return;
    for (pass.cluster = 2; pass.cluster <= target_.max_cluster; pass.cluster *= 2) {
      if (whole.shared_bytes / pass.cluster > target_.shared_bytes / 2) continue;
      for (std::size_t change = 1; change < pass.stages.size(); ++change) {
        if (assign_spreads(pass, change, 64 / pass.input.element_bytes()))
          try_threads(pass, profile, profile.tile_demand(pass, target_.wave));
      }
    }
    pass.cluster = 1;
    for (Stage& stage : pass.stages) stage.spread = kernels::no_digit;
  }

  /// Few large blocks leave memory idle while they compute, unless they fetch for the blocks that follow.
  [[nodiscard]] int lookahead(const Pass& pass, const Demand& demand) const {
    const bool worthwhile =
        target_.dialect == kernels::Dialect::cuda && !pass.input.absent &&
        std::all_of(pass.spectators.begin(), pass.spectators.end(),
                    [&](const kernels::Spectator& s) { return contains(pass.input.address, s.digit); }) &&
        demand.resident <= 2 && demand.blocks * demand.traffic[0].bytes > static_cast<double>(target_.cache_bytes) &&
        !pass.spectators.empty();
    return worthwhile ? std::max(1, target_.multiprocessors / (2 + demand.resident) / pass.cluster) : 0;
  }

  void try_threads(Pass& pass, const Profile& profile, const Demand& tile) {
    if (tile.shared_bytes > target_.shared_bytes) return;
    std::vector<std::int64_t> counts;
    std::int64_t most = 1;
    for (std::size_t s = 0; s < pass.stages.size(); ++s) {
      const std::int64_t sets = pass.lane_count(pass.stages[s]);
      most = std::max(most, sets);
      if (profile.copies(s)) continue;
      const std::int64_t fewest_rounds = ceil_quotient(sets, target_.max_threads);
      counts.push_back(ceil_quotient(sets, fewest_rounds));
      if (sets >= 4 * std::int64_t{target_.wave}) counts.push_back(ceil_quotient(sets, 2 * fewest_rounds));
    }
    if (counts.empty()) counts.push_back(std::min<std::int64_t>(ceil_quotient(most, 4), target_.max_threads));
    std::sort(counts.begin(), counts.end());
    counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
    for (const std::int64_t threads : counts) {
      pass.threads = static_cast<int>(threads);
      Demand demand = tile;
      profile.add_threads(demand, pass, target_.wave);
      for (const int resident : resident_choices(demand, target_)) {
        pass.resident = demand.resident = resident;
        pass.lookahead = lookahead(pass, demand);
        demand.looks_ahead = pass.lookahead > 0;
        visit_(pass, demand);
      }
    }
  }

  const Sketch& sketch_;
  const kernels::Target& target_;
  const Visit& visit_;
  std::vector<Group> groups_;

  Pass base_;
  std::array<std::vector<std::size_t>, 2> finest_first_;  ///< Spectators, by their stride on each side.
};

}  // namespace

void for_each_tiling(const Sketch& sketch, const kernels::Target& target, const Visit& visit) {
  Search(sketch, target, visit).run();
}

}  // namespace whitecap::plan
