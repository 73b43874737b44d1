// The CPU's loops over many values of one distribution. Each calls the definition's own pieces, in loops without
// branches that the compiler can vectorise, and leaves the few values in doubt to the definition itself.
#pragma once

#include "rng/cpu/fill.hpp"
#include "rng/poisson_table.hpp"
#include "whitecap/device/rejection.hpp"

namespace whitecap::rng {

/// As a site, it stands for any outside the normal's tails. Bits in the tails give some finite value.
struct AnyCentralSite {};

template <typename Input>
auto standard_normal(Input bits, const AnyCentralSite& /*site*/) {
  return tabulated_quantile(in_tails(bits) ? ~Input{0} / 2 : bits);
}

template <typename AnyDistribution>
Site site_of(const Site& first, u64 value) {
  return {first.seed, first.stream, first.offset + value * AnyDistribution::words, first.domain};
}

/// `guess(i, value)` writes value i, and returns whether it is in doubt. For very few values it is not worth calling.
template <typename AnyDistribution, typename Guess>
void guess_then_settle(const AnyDistribution& distribution, const u32* words, const Site& site, u64 count,
                       typename AnyDistribution::Value* __restrict values, const Guess& guess) {
  // As wide as the input, so that one vector of each makes an iteration.
  typename AnyDistribution::Input doubts[cpu_run];
  typename AnyDistribution::Input any = 0;
  if (count == 1) {
    any = doubts[0] = 1;
  } else {
    for (u64 i = 0; i < count; ++i) any |= doubts[i] = guess(i, values[i]) ? 1 : 0;
  }
  if (any == 0) return;
  for (u64 i = 0; i < count; ++i) {
    if (doubts[i] != 0)
      values[i] = distribution(input_of<AnyDistribution>(words, i), site_of<AnyDistribution>(site, i));
  }
}

template <typename AnyDistribution, typename T>
void batch(const AnyDistribution distribution, const u32* __restrict words, const Site& site, u64 count,
           T* __restrict values) {
  const auto input = [&](u64 i) { return input_of<AnyDistribution>(words, i); };
  if constexpr (AnyDistribution::from_normal) {
    guess_then_settle(distribution, words, site, count, values, [&](u64 i, T& value) {
      value = distribution(input(i), AnyCentralSite());
      return in_tails(input(i));
    });
  } else if constexpr (requires { distribution.in_doubt(0); }) {
    guess_then_settle(distribution, words, site, count, values, [&](u64 i, T& value) {
      value = distribution.undoubted(input(i));
      return distribution.in_doubt(input(i));
    });
  } else {
    for (u64 i = 0; i < count; ++i) values[i] = distribution(input(i), site);
  }
}

/// Settles a value whose first normal the squeeze accepts.
template <typename T>
void batch(const Gamma<T> gamma, const u32* __restrict words, const Site& site, u64 count, T* __restrict values) {
  u64 bits[cpu_run];
  u64 tests[cpu_run];
  double normals[cpu_run];
  double boosts[cpu_run];
  if (count > 1) {
    const Site first = site;
    for (u64 i = 0; i < count; ++i) {
      SideDraws side(site_of<Gamma<T>>(first, i));
      bits[i] = side.extend(input_of<Gamma<T>>(words, i));
      tests[i] = side();
      boosts[i] = 1;
    }
    for (u64 i = 0; i < (gamma.boosted() ? count : 0); ++i) {
      SideDraws side(site_of<Gamma<T>>(first, i));
      side.extend(input_of<Gamma<T>>(words, i));
      side();
      boosts[i] = gamma.boost(side());
    }
    for (u64 i = 0; i < count; ++i) normals[i] = standard_normal(bits[i], AnyCentralSite());
  }
  guess_then_settle(gamma, words, site, count, values, [&](u64 i, T& value) {
    value = gamma.scaled(gamma.core(normals[i]) * boosts[i]);
    const bool accepted = gamma.surely_accepts(normals[i], open_unit(tests[i]));
    return in_tails(bits[i]) || !accepted;
  });
}

/// The table of the small mean that this thread drew from last.
struct PoissonCounts {
  double lambda = -1;
  u64 entries[PoissonTable::entries]{};

  [[gnu::noinline]] static const PoissonCounts& of(double mean) {
    thread_local PoissonCounts last;
    if (last.lambda == mean) return last;
    double ratios[PoissonEnds::capacity];
    for (u32 i = 0; i < PoissonEnds::needed(mean); ++i) ratios[i] = mean / (i + 1);
    PoissonEnds ends;
    ends.find(mean, ratios);
    for (u32 i = 0; i < PoissonTable::entries; ++i) last.entries[i] = PoissonTable::entry(ends, i);
    last.lambda = mean;
    return last;
  }
};

template <typename T>
void batch(const Poisson<T> poisson, const u32* __restrict words, const Site& site, u64 count, T* __restrict values) {
  // A table takes about as long to make as a whole piece takes without one.
  const bool tabulated = poisson.lambda < PoissonTable::most_mean && count == cpu_run;
  const u64* const entries = tabulated ? PoissonCounts::of(poisson.lambda).entries : nullptr;
  u32 counts[cpu_run];
  u32 doubts[cpu_run];
  const auto guess = [&](const auto& settles) {
    for (u64 i = 0; i < count; ++i) {
      const u32 word = leading_word(input_of<Poisson<T>>(words, i));
      const bool settled = settles(in_tails(word) ? ~0U / 2 : word, counts[i]);
      doubts[i] = in_tails(word) || !settled;
    }
  };
  if (tabulated) {
    guess([&](u32 word, u32& k) { return PoissonTable::count_of(word, entries[PoissonTable::index_of(word)], k); });
  } else if (count > 1) {
    guess([&](u32 word, u32& k) { return poisson.estimate(tabulated_quantile(word), k); });
  }
  guess_then_settle(poisson, words, site, count, values, [&](u64 i, T& value) {
    value = counts[i];
    return doubts[i] != 0;
  });
}

}  // namespace whitecap::rng
