// The CPU's loops over many values of one distribution. Each calls the definition's own pieces, in loops without
// branches that the compiler can vectorise, and leaves the few values in doubt to the definition itself.
#pragma once

#include <span>

#include "rng/cpu/fill.hpp"
#include "rng/cpu/words.hpp"
#include "rng/poisson_table.hpp"
#include "whitecap/device/rejection.hpp"

namespace whitecap::rng {

/// The normal quantiles of `input(i)`, or some finite number for bits in the tails. Gathering is slow, so the table's
/// entries are first copied to where vectors can load them.
template <typename Real, typename Input>
void central_normals(const Input& input, u64 count, Real* __restrict normals) {
  constexpr u64 most = 64;
  constexpr int chunks = NormalTable<Real>::chunks;
  for (u64 first = 0; first < count; first += most) {
    const u64 length = smaller(most, count - first);
    u32 starts[most];
    alignas(64) Chunk<Real> entries[chunks][most];
    for (u64 i = 0; i < length; ++i) {
      starts[i] = larger(segment_start(input(first + i)), first_segment<Real> << segment_shift<Real>);
    }
    for (u64 i = 0; i < length; ++i) {
      WHITECAP_RNG_UNROLL
      for (int c = 0; c < chunks; ++c) entries[c][i] = table_chunk<Real>(starts[i], c);
    }
    for (u64 i = 0; i < length; ++i) {
      normals[first + i] = tabulated_quantile(input(first + i), [&](u32 /*start*/, int c) { return entries[c][i]; });
    }
  }
}

/// As a site, a normal value that has been worked out already.
template <typename Real>
struct KnownNormal {
  Real z;
};

template <typename Input, typename Real>
Real standard_normal(Input /*bits*/, const KnownNormal<Real>& known) {
  return known.z;
}

template <typename AnyDistribution>
Site site_of(const Site& first, u64 value) {
  return {first.seed, first.stream, first.offset + value * AnyDistribution::words, first.domain};
}

/// `guess(i, value)` writes value i, and returns whether it is in doubt. It is not called for a lone value.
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
  u32 places[cpu_run];
  u64 found = 0;
  for (u64 i = 0; i < count; found += doubts[i++]) places[found] = i;  // A branch here would often be mispredicted.
  for (const u32 i : std::span(places, found)) {
    values[i] = distribution(input_of<AnyDistribution>(words, i), site_of<AnyDistribution>(site, i));
  }
}

template <typename AnyDistribution, typename T>
void batch(const AnyDistribution distribution, const u32* __restrict words, const Site& site, u64 count,
           T* __restrict values) {
  const auto input = [&](u64 i) { return input_of<AnyDistribution>(words, i); };
  if constexpr (AnyDistribution::from_normal) {
    T normals[cpu_run];
    if (count > 1) central_normals(input, count, normals);
    guess_then_settle(distribution, words, site, count, values, [&](u64 i, T& value) {
      value = distribution(input(i), KnownNormal<T>{normals[i]});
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
  // A word takes the first side draw to extend it. The test takes the next, and the boost the one after.
  constexpr int test = Gamma<T>::words == 1 ? 1 : 0;
  u64 side[4][cpu_run];
  double normals[cpu_run];
  double boosts[cpu_run];
  const auto bits = [&](u64 i) -> u64 {
    return test == 1 ? joined(low_word(side[0][i]), words[i]) : input_of<Gamma<T>>(words, i);
  };
  if (count > 1) {
    side_blocks(site, Gamma<T>::words, count, 0, side[0], side[1]);
    if (gamma.boosted()) {
      if (test == 1) side_blocks(site, 1, count, 1, side[2], side[3]);
      for (u64 i = 0; i < count; ++i) boosts[i] = gamma.boost(side[test + 1][i]);
    } else {
      for (u64 i = 0; i < count; ++i) boosts[i] = 1;
    }
    central_normals(bits, count, normals);
  }
  guess_then_settle(gamma, words, site, count, values, [&](u64 i, T& value) {
    value = gamma.scaled(gamma.core(normals[i]) * boosts[i]);
    const bool accepted = gamma.surely_accepts(normals[i], open_unit(side[test][i]));
    return in_tails(bits(i)) || !accepted;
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
  const auto word = [&](u64 i) { return leading_word(input_of<Poisson<T>>(words, i)); };
  u32 counts[cpu_run];
  u32 doubts[cpu_run];
  if (tabulated) {
    for (u64 i = 0; i < count; ++i) counts[i] = PoissonTable::index_of(in_tails(word(i)) ? ~0U / 2 : word(i));
    for (u64 i = 0; i < count; ++i) doubts[i] = !PoissonTable::count_of(word(i), entries[counts[i]], counts[i]);
  } else if (count > 1) {
    float normals[cpu_run];
    central_normals(word, count, normals);
    for (u64 i = 0; i < count; ++i) doubts[i] = !poisson.estimate(normals[i], counts[i]);
  }
  guess_then_settle(poisson, words, site, count, values, [&](u64 i, T& value) {
    value = counts[i];
    const bool unsettled = doubts[i] != 0;
    return in_tails(word(i)) || unsettled;
  });
}

}  // namespace whitecap::rng
