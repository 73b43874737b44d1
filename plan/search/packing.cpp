#include "plan/search/packing.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include "kernels/fft/butterfly.hpp"
#include "kernels/support/numbers.hpp"
#include "kernels/support/workers.hpp"
#include "plan/algorithms/recipe.hpp"
#include "plan/algorithms/route.hpp"
#include "plan/cost/cost.hpp"

namespace whitecap::plan {
namespace {

constexpr std::size_t beam = 6;
/// A long convolution's outer legs run twice. The first of them loads and stores only the half that is not padding.
constexpr double first_leg_passes = 1.6;
constexpr double impossible = std::numeric_limits<double>::infinity();

/// What is known of a tile before its radices are.
struct Tile {
  double elements = 1;    ///< Complex ones, or pairs of real ones.
  double swelling = 1;    ///< How much Bluestein's padding enlarges it: 1, or up to about 2.
  double arithmetic = 0;  ///< Instructions an element.
  double bits = 0;        ///< Of the lengths whose stages are still to be counted.
  double stages = 0;
  double run = 1;  ///< Contiguous elements that it has without spectators.

  auto operator<=>(const Tile&) const = default;
};

Tile with_leg(Tile tile, std::int64_t length, bool real, bool alone) {
  double bits = 0;
  for (const std::int64_t p : kernels::prime_factors(length)) {
    if (p <= largest_butterfly_prime) {
      tile.arithmetic += p == 2 ? 2.3 : kernels::dft_cost(static_cast<int>(p));
      bits += std::log2(p);
      continue;
    }
    const double swelling = is_smooth(p - 1) ? 1 : real && p == length ? 1.55 : 2.05;
    const double period_bits = std::log2(swelling * static_cast<double>(p));
    tile.swelling = std::max(tile.swelling, swelling);
    tile.arithmetic += swelling * (5.2 * period_bits + 8);
    tile.stages += swelling * (2 * std::ceil(period_bits / 4.8) - 1) + (swelling == 1 ? 3 : 0);
  }
  tile.elements *= static_cast<double>(length);
  if (real && bits > 0) {
    tile.elements /= 2;
    bits -= 1;
  }
  if (alone) {
    tile.stages += std::ceil(bits / 5.01);
  } else {
    tile.bits += bits;
  }
  return tile;
}

class Search {
 public:
  Search(const Problem& problem, const kernels::Target& target)
      : problem_(problem),
        target_(target),
        element_bytes_(2.0 * kernels::size_of(kernels::working_precision(problem.precision))),
        most_elements_(target.shared_bytes * target.max_cluster / element_bytes_) {
    for (const Axis& axis : problem.batch) elements_ *= static_cast<double>(axis.length);
    for (const Axis& axis : problem.axes) {
      dfts_.push_back(dft_of(problem, dfts_.size()));
      elements_ *= static_cast<double>(axis.length);
    }
    if (has_real_signal(problem.kind)) elements_ /= 2;
  }

  std::vector<Packing> run(bool cut_freely) {
    cut_freely_ = cut_freely;
    best_.clear();
    return best(dfts_.size(), 0);
  }

 private:
  using Packings = std::vector<Packing>;

  /// A length that a long Bluestein convolution may have, and the estimates of its passes.
  struct Period {
    struct Leg {
      std::int64_t length = 1;
      double outer = impossible;   ///< As a pass on the way there or back.
      double middle = impossible;  ///< As the middle pass: a DFT, the product and the inverse DFT.
      bool priced = false;
    };
    std::int64_t length = 1;
    std::vector<Leg> legs;
    std::optional<Packings> rest;  ///< The ways to do the slower axes,
    Packings best;                 ///< and the best ways to do this one before them.
  };

  /// A way to finish a convolution, as a list that shares its tail: thousands are made for the few that are kept.
  struct Chain {
    double cycles = 0;
    std::int64_t length = 1;        ///< Of its first leg.
    const Chain* next = nullptr;    ///< Null past the last leg,
    const Packing* rest = nullptr;  ///< where the slower axes follow.
  };
  using Chains = std::vector<Chain>;

  /// A pass over `volume` elements at the best of a few typical widths.
  [[nodiscard]] double estimate(const Tile& tile, double volume) const {
    double least = impossible;
    const double stages = std::max(1.0, tile.stages + std::ceil(tile.bits / 5.01));
    const double instructions = tile.arithmetic + 8 * stages;
    for (double width = 1; width * tile.elements * tile.swelling <= most_elements_; width *= 2) {
      const double run = tile.run * width * element_bytes_;
      for (int cluster = 1; cluster <= target_.max_cluster; cluster *= 2) {
        const double elements = width * tile.elements / cluster;
        const double held = elements * tile.swelling;
        const double bytes = elements * element_bytes_;
        if (cluster > 1 && held * element_bytes_ * cluster < target_.shared_bytes / 3.0) break;
        const double each = std::max(std::min(held, held * element_bytes_ > 65536 && element_bytes_ == 8 ? 32.0 : 16.0),
                                     held / target_.max_threads);
        const Traffic traffic{bytes, run, 128, 0, bytes / std::min(run, 128.0), bytes / std::min(run, 32.0)};
        Demand demand{.blocks = std::ceil(volume / elements),
                      .threads = static_cast<int>(std::ceil(held / each / target_.wave)) * target_.wave,
                      .cluster = cluster,
                      .f64 = element_bytes_ == 16,
                      .words = static_cast<int>(each * element_bytes_ / 4),
                      .shared_bytes = stages == 1 ? 0 : static_cast<std::int64_t>(held * element_bytes_ * 1.03),
                      .instructions = elements * instructions / target_.wave,
                      .arithmetic = elements * (tile.arithmetic + 4 * stages) / target_.wave,
                      .path = each * instructions / tile.swelling,
                      .shared_turns = (stages - 1) * 2.6 * bytes / 128,
                      .remote_bytes = held * element_bytes_ * (1 - 1.0 / cluster),
                      .exchanges = static_cast<int>(stages) - 1,
                      .remote_exchanges = cluster > 1 ? 1 : 0,
                      .looks_ahead = volume * element_bytes_ > static_cast<double>(target_.cache_bytes),
                      .traffic = {traffic, traffic}};
        for (const int resident : resident_choices(demand, target_)) {
          demand.resident = resident;
          least = std::min(least, cycles(demand, target_));
        }
      }
      if ((run >= 256 && width * tile.elements >= 2048) || leaves_idle(volume / (width * tile.elements), target_))
        break;
    }
    return least;
  }

  /// The same over the problem's own elements.
  double estimate(const Tile& tile) {
    const auto [entry, fresh] = estimates_.try_emplace(tile);
    if (fresh) entry->second = estimate(tile, elements_);
    return entry->second;
  }

  /// Whether an axis continues the run that the faster ones, `elements` in all, have begun.
  [[nodiscard]] bool continues_run(std::size_t axis, double elements) const {
    const Axis& a = problem_.axes[axis];
    return static_cast<double>(std::max(std::abs(a.input_stride), std::abs(a.output_stride))) <= 2 * elements + 2;
  }

  static void offer(Packings& best, const std::vector<LegLength>& pass, double cost, const Packings& continuations) {
    for (const Packing& rest : continuations) {
      const double total = cost + rest.cycles;
      if (total == impossible || (best.size() == beam && total >= best.back().cycles)) return;
      const auto place = std::find_if(best.begin(), best.end(), [&](const Packing& p) { return p.cycles > total; });
      Packing& packing = *best.insert(place, {rest.passes, total});
      packing.passes.insert(packing.passes.begin(), pass);
      if (best.size() > beam) best.pop_back();
    }
  }

  const std::vector<std::int64_t>& divisors(std::int64_t n) {
    const auto [entry, fresh] = divisors_.try_emplace(n);
    if (fresh) entry->second = kernels::divisors(n);
    return entry->second;
  }

  /// The best ways to finish when `left` of the axis `done` remains, and all slower ones. Axes go fastest first.
  const Packings& best(std::size_t done, std::int64_t left) {
    if (left <= 1 && done == 0) return finished_;
    const auto [entry, fresh] = best_.try_emplace({done, left <= 1 ? 0 : left});
    if (!fresh) return entry->second;
    const std::size_t axis = left <= 1 ? done - 1 : done;
    std::vector<LegLength> pass;
    extend(entry->second, pass, {}, axis, left <= 1 ? dfts_[axis].length : left);
    if (left <= 1 && !is_smooth(dfts_[axis].length)) {
      for (const Period& period : convolutions(axis)) {
        for (const Packing& packing : period.best) {
          offer(entry->second, packing.passes[0], 0,
                {{{packing.passes.begin() + 1, packing.passes.end()}, packing.cycles}});
        }
      }
    }
    return entry->second;
  }

  /// Tries each leg of `axis` in a pass that already has `tile`. Only plain axes share a pass while they are cut.
  void extend(Packings& found, std::vector<LegLength>& pass, const Tile& tile, std::size_t axis, std::int64_t left) {
    const AxisDft& dft = dfts_[axis];
    const bool begun = left < dft.length;
    const bool plain = !dft.real && problem_.kind != Kind::r2r;
    const bool may_cut =
        (plain || pass.empty()) &&
        (cut_freely_ || begun || (pass.empty() && estimate(with_leg({}, left, dft.real, true)) == impossible));
    for (const std::int64_t length : divisors(left)) {
      if (tile.elements * static_cast<double>(length) > 2 * most_elements_) break;
      if (length < left && (length == 1 || !may_cut)) continue;
      const bool real = dft.real && !begun;
      Tile larger = with_leg(tile, length, real && axis + 1 == dfts_.size(), !plain);
      // A DCT-IV of two values is a DFT of one, but it doubles the tile all the same.
      if (dft.length == 1) larger.elements *= static_cast<double>(problem_.axes[axis].length);
      if (length == dft.length && continues_run(axis, tile.run)) larger.run = larger.elements;
      if (begun) larger.arithmetic += 8;
      // The passes after a real leg carry its two self-mirrored outputs in full.
      const double surplus = real && length < left ? 1 + 4.0 / static_cast<double>(length) : 1;
      pass.push_back({axis, length});
      if (const double cost = estimate(larger); cost < impossible) {
        offer(found, pass, cost * surplus, best(axis, left / length));
        if (length == left && axis > 0 && (plain || !begun))
          extend(found, pass, larger, axis - 1, dfts_[axis - 1].length);
      }
      pass.pop_back();
    }
  }

  /// Searches each period of an axis on a core of its own, since this takes most of an awkward length's planning.
  const std::vector<Period>& convolutions(std::size_t axis) {
    const Packings& rest = best(axis, 0);
    std::vector<Period>& periods = periods_[axis];
    if (periods.empty()) {
      for (const std::int64_t length : chirp_periods(dfts_[axis].length, dfts_[axis].real)) periods.push_back({length});
    }
    if (periods[0].rest == rest) return periods;
    constexpr std::int64_t long_enough_for_a_thread = 1024;
    const std::int64_t grain = dfts_[axis].length < long_enough_for_a_thread ? std::ssize(periods) : 1;
    kernels::parallel_for(std::ssize(periods), grain, [&](std::int64_t begin, std::int64_t end) {
      for (Period& period : std::span(periods).subspan(begin, end - begin)) {
        if (!period.rest) period.legs = legs_of(axis, period.length);
        period.rest = rest;
        period.best = convolve(axis, period, rest);
      }
    });
    return periods;
  }

  [[nodiscard]] std::vector<Period::Leg> legs_of(std::size_t axis, std::int64_t period) const {
    const double volume =
        elements_ * (dfts_[axis].real ? 2 : 1) * static_cast<double>(period) / static_cast<double>(dfts_[axis].length);
    std::vector<Period::Leg> legs;
    for (const std::int64_t length : kernels::divisors(period)) {
      if (length > 1 && length < period && static_cast<double>(length) <= most_elements_) legs.push_back({length});
    }
    const auto price = [&](Period::Leg& leg) {
      if (std::exchange(leg.priced, true)) return;
      Tile outer = with_leg({}, leg.length, false, true);
      Tile middle = outer;
      outer.arithmetic += 8;
      middle.arithmetic = 2 * middle.arithmetic + 5;
      middle.stages = 2 * middle.stages - 1;
      if (continues_run(axis, 1)) middle.run = middle.elements;
      leg.outer = estimate(outer, volume);
      leg.middle = estimate(middle, volume);
    };

    // Pairs of legs, from the most even on, usually fill the beam so well that no other way could enter it.
    const double least = least_cycles(2 * volume * element_bytes_, target_);
    std::vector<double> pairs(beam, impossible);
    const auto add_pair = [&](const Period::Leg& first, const Period::Leg& second) {
      pairs.back() = std::min(pairs.back(), first_leg_passes * first.outer + second.middle);
      std::ranges::sort(pairs);
    };
    for (Period::Leg& longer : legs) {
      if (longer.length * longer.length < period) continue;
      price(longer);
      if (std::min(first_leg_passes * longer.outer + least, first_leg_passes * least + longer.middle) > pairs.back())
        continue;
      Period::Leg& shorter = *std::ranges::find(legs, period / longer.length, &Period::Leg::length);
      price(shorter);
      add_pair(longer, shorter);
      if (&shorter != &longer) add_pair(shorter, longer);
    }
    if ((first_leg_passes + 3) * least <= pairs.back()) std::ranges::for_each(legs, price);
    std::erase_if(legs, [](const Period::Leg& leg) { return !leg.priced; });
    return legs;
  }

  /// The best ways to do a long Bluestein convolution, and then the slower axes.
  static Packings convolve(std::size_t axis, const Period& period, const Packings& rest) {
    // For each divisor of the period, the best ways to finish when that much remains.
    const std::vector<std::int64_t> remainders = kernels::divisors(period.length);
    std::vector<Chains> ways(remainders.size());
    for (const Packing& packing : rest) ways[0].push_back({.cycles = packing.cycles, .rest = &packing});
    for (std::size_t i = 1; i < remainders.size(); ++i) {
      const std::int64_t left = remainders[i];
      Chains& best = ways[i];
      best.reserve(beam + 1);
      std::size_t after = i;
      for (const auto& [length, outer, middle, priced] : period.legs) {
        if (length > left) break;
        while (remainders[after] * length > left) --after;
        if (remainders[after] * length != left) continue;
        const double cost = length == left ? middle : (left == period.length ? first_leg_passes : 2) * outer;
        for (const Chain& next : ways[after]) {
          const double total = cost + next.cycles;
          if (total == impossible || (best.size() == beam && total >= best.back().cycles)) break;
          best.insert(std::ranges::upper_bound(best, total, {}, &Chain::cycles), {total, length, &next});
          if (best.size() > beam) best.pop_back();
        }
      }
    }

    Packings found;
    for (const Chain& first : ways.back()) {
      Packing& packing = found.emplace_back(Packing{.cycles = first.cycles});
      const Chain* link = &first;
      for (; link->next != nullptr; link = link->next) packing.passes.push_back({{axis, link->length}});
      packing.passes.insert(packing.passes.end(), link->rest->passes.begin(), link->rest->passes.end());
    }
    return found;
  }

  const Problem& problem_;
  const kernels::Target& target_;
  bool cut_freely_ = false;
  double element_bytes_;
  double most_elements_;
  double elements_ = 1;
  std::vector<AxisDft> dfts_;
  Packings finished_{{}};
  std::map<std::pair<std::size_t, std::int64_t>, Packings> best_;
  std::map<Tile, double> estimates_;
  std::map<std::size_t, std::vector<Period>> periods_;  ///< Of each axis that has been convolved.
  std::map<std::int64_t, std::vector<std::int64_t>> divisors_;
};

}  // namespace

std::vector<Packing> packings(const Problem& problem, const kernels::Target& target) {
  const kernels::WorkersAwake awake;
  Search search(problem, target);
  std::vector<Packing> all = search.run(true);
  for (Packing& whole : search.run(false)) {
    const auto same = [&](const Packing& other) { return other.passes == whole.passes; };
    if (std::none_of(all.begin(), all.end(), same)) all.push_back(std::move(whole));
  }
  return all;
}

}  // namespace whitecap::plan
