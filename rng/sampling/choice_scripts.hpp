// The scripts of permutations and choices. Host and device code.
#pragma once

#include "rng/sampling/steps.hpp"
#include "rng/script.hpp"

namespace whitecap::rng {

/// The first `count` of a permutation of `size`, in each row.
struct ArrangementScript {
  static constexpr const char* spelling = "ArrangementScript";
  static constexpr bool checked = false;

  u64 size;
  u64 count;
  u64 rows;
  u64* output;

  [[nodiscard]] WHITECAP_RNG_INLINE u64 words() const { return 2 * rows * count; }

  [[nodiscard]] WHITECAP_RNG_INLINE ArrangementScript some(u64 first, u64 own_rows) const {
    return {size, count, own_rows, output + first * count};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE PartSizes parts() const { return {{rows * count * (count < size ? 16 : 8)}}; }

  template <typename Runner>
  WHITECAP_RNG_INLINE void draw(Runner& runner, const Workspace& memory) const {
    const u64 total = rows * count;
    const SwapLists lists{{runner.start(), size, static_cast<u32>(count)},
                          count < size ? memory.part<u64>(0) + total : output,
                          memory.part<u32>(0),
                          memory.part<u32>(0) + total};
    runner.draw_bits(lists.targets, total);
    runner.run(ClearSwaps{lists}, total);
    runner.run(LinkSwaps{lists}, total, 8);
    runner.run(FollowSwaps{lists, output}, total, 8);
  }
};

/// The nodes of a tree of sums over so many numbers, its root included.
WHITECAP_RNG_INLINE u64 nodes_above(u64 count) {
  u64 nodes = 0;
  do {
    nodes += count = divided_up(count, branches);
  } while (count > 1);
  return nodes;
}

/// The checks of a choice by weights. They sum the weights in the workspace's first part.
struct WeightedScript {
  static constexpr bool checked = true;

  Numbers weights;
  u64 size;
  u64 needed;        ///< So many weights must be positive.
  double tolerance;  ///< How far their sum may be from 1.

  [[nodiscard]] WHITECAP_RNG_INLINE u64 tree_bytes() const { return nodes_above(size) * sizeof(WeightSum); }

  [[nodiscard]] WHITECAP_RNG_INLINE const WeightSum* total(const Workspace& memory) const {
    return memory.part<WeightSum>(0) + nodes_above(size) - 1;
  }

  template <typename Runner>
  WHITECAP_RNG_INLINE void prepare(Runner& runner, const Workspace& memory) const {
    const WeightSum* lower = nullptr;
    auto* sums = memory.part<WeightSum>(0);
    u64 count = size;
    WHITECAP_RNG_ROLLED
    do {
      const u64 nodes = divided_up(count, branches);
      runner.run(SumWeights{weights, lower, count, sums}, nodes, branches);
      lower = sums;
      sums += count = nodes;
    } while (count > 1);
  }

  [[nodiscard]] WHITECAP_RNG_INLINE BadWeights test(const Workspace& memory) const {
    return {weights, total(memory), needed, tolerance};
  }

  [[nodiscard]] static WHITECAP_RNG_INLINE u64 tested() { return 1; }
};

/// A choice with replacement. A row is one index.
struct InversionScript : WeightedScript {
  static constexpr const char* spelling = "InversionScript";

  u64 rows;
  u64* output;

  [[nodiscard]] WHITECAP_RNG_INLINE u64 words() const { return 2 * rows; }

  [[nodiscard]] WHITECAP_RNG_INLINE InversionScript some(u64 first, u64 count) const {
    return {*this, count, output + first};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE PartSizes parts() const {
    return {{tree_bytes(), 8 * (size + nodes_above(size)), 4 * cells()}};
  }

  template <typename Runner>
  WHITECAP_RNG_INLINE void draw(Runner& runner, const Workspace& memory) const {
    auto* const sums = memory.part<u64>(1);
    runner.run(ShareOut{weights, total(memory), sums}, size);
    accumulate(runner, sums);
    const Inversion inversion{sums, static_cast<u32>(size - 1), cell_bits(), memory.part<u32>(2)};
    runner.run(MakeGuide{inversion}, cells(), 8);
    runner.draw_bits(output, rows);
    runner.run(Pick{inversion, output}, rows, 4);
  }

  /// Makes the numbers running sums. Their tree follows them in memory.
  template <typename Runner>
  WHITECAP_RNG_INLINE void accumulate(Runner& runner, u64* numbers) const {
    static_assert(branches == 1 << 5);
    const auto count_at = [&](int level) { return ((size - 1) >> 5 * level) + 1; };
    int level = 0;
    WHITECAP_RNG_ROLLED
    for (; count_at(level + 1) > 1; numbers += count_at(level++)) {
      runner.run(Accumulate{numbers, count_at(level), numbers + count_at(level), false}, count_at(level + 1), branches);
    }
    WHITECAP_RNG_ROLLED
    for (;; numbers -= count_at(--level)) {
      runner.run(Accumulate{numbers, count_at(level), numbers + count_at(level), true}, count_at(level + 1), branches);
      if (level == 0) return;
    }
  }

  [[nodiscard]] WHITECAP_RNG_INLINE u32 cell_bits() const {
    u32 bits = 0;
    while (smaller(size, rows) >> bits != 0) ++bits;
    return bits;
  }

  [[nodiscard]] WHITECAP_RNG_INLINE u64 cells() const { return (u64{1} << cell_bits()) + 1; }
};

/// A choice of `needed` indices without replacement. They are one row.
struct RaceScript : WeightedScript {
  static constexpr const char* spelling = "RaceScript";

  u64 rows;
  u64* output;

  [[nodiscard]] WHITECAP_RNG_INLINE u64 words() const { return 2 * rows * size; }
  [[nodiscard]] WHITECAP_RNG_INLINE RaceScript some(u64 /*first*/, u64 count) const { return {*this, count, output}; }

  [[nodiscard]] WHITECAP_RNG_INLINE PartSizes parts() const {
    return {{tree_bytes(), size * sizeof(Arrival), size * sizeof(Arrival)}};
  }

  template <typename Runner>
  WHITECAP_RNG_INLINE void draw(Runner& runner, const Workspace& memory) const {
    Arrival* arrivals = race(runner, memory);
    auto* spare = memory.part<Arrival>(2);
    WHITECAP_RNG_ROLLED
    for (u64 width = 1; width < size; width *= 2) {
      const MergeRuns merge{arrivals, spare, size, width, needed};
      runner.run(merge, divided_up(size, width) * smaller(width, needed));
      spare = arrivals;
      arrivals = merge.to;
    }
    list_winners(runner, memory, arrivals);
  }

  /// The arrivals, in the order of their indices.
  template <typename Runner>
  WHITECAP_RNG_INLINE Arrival* race(Runner& runner, const Workspace& memory) const {
    runner.draw_bits(memory.part<u64>(2), size);
    runner.run(Race{weights, memory.part<u64>(2), memory.part<Arrival>(1)}, size, 8);
    return memory.part<Arrival>(1);
  }

  template <typename Runner>
  WHITECAP_RNG_INLINE void list_winners(Runner& runner, const Workspace& memory, const Arrival* sorted) const {
    runner.run(ListWinners{sorted, total(memory), needed, output}, needed);
  }
};

}  // namespace whitecap::rng
