// The steps of permutations and choices. Host and device code.
#pragma once

#include "rng/parameters.hpp"
#include "rng/steps.hpp"
#include "whitecap/device/law.hpp"
#include "whitecap/device/rejection.hpp"

namespace whitecap::rng {

/// Fisher and Yates's shuffle of `size` indices in each of some rows, stopped after `count` swaps. Swap j exchanges
/// position j with its target, a position from j on.
struct Swaps {
  Start start;
  u64 size;
  u32 count;

  /// From the bits of swap `index`, counted through all the rows.
  [[nodiscard]] WHITECAP_RNG_INLINE u64 target(u64 bits, u64 index, u32 j) const {
    const u64 left = size - j;
    // This is Integers' value too, and nearly always spares its division.
    if (bits * left >= left) return j + high_product(bits, left);
    return Integers<u64>(j, size - 1)(bits, start.after(2 * index));
  }
};

/// One whole row's swaps in turn.
struct SwapInTurn {
  static constexpr const char* spelling = "SwapInTurn";

  Swaps swaps;
  const u64* bits;
  u64* output;

  WHITECAP_RNG_INLINE void operator()(u64 row) const {
    const u64 first = row * swaps.count;
    u64* const items = output + first;
    for (u32 j = 0; j < swaps.count; ++j) items[j] = j;
    for (u32 j = 0; j < swaps.count; ++j) {
      const u64 target = swaps.target(bits[first + j], first + j, j);
      const u64 item = items[target];
      items[target] = items[j];
      items[j] = item;
    }
  }
};

/// The same swaps all at once. Each swap takes what the last earlier swap with the same target left there, so swaps
/// are kept in a list for each target, latest first. Targets that are equal modulo `count` share a list. A link is a
/// swap's index plus 1, and 0 ends a list.
struct SwapLists {
  Swaps swaps;
  u64* targets;  ///< At first, the swaps' bits.
  u32* heads;
  u32* links;

  [[nodiscard]] WHITECAP_RNG_INLINE u32* head(u32 first, u64 target) const {
    return heads + first + (target < swaps.count ? target : target % swaps.count);
  }
};

struct ClearSwaps : SwapLists {
  static constexpr const char* spelling = "ClearSwaps";

  WHITECAP_RNG_INLINE void operator()(u64 index) const { heads[index] = links[index] = 0; }
};

struct LinkSwaps : SwapLists {
  static constexpr const char* spelling = "LinkSwaps";

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u32 j = low_word(index) % swaps.count;
    const u64 target = targets[index] = swaps.target(targets[index], index, j);
    // The later of two swaps keeps a place in the list and the earlier moves on, so any timing gives the same list.
    u32* place = head(low_word(index) - j, target);
    for (u32 moving = low_word(index) + 1; moving != 0;) {
      const u32 held = raise_to(place, moving);
      place = links + larger(held, moving) - 1;
      moving = smaller(held, moving);
    }
  }
};

struct FollowSwaps : SwapLists {
  static constexpr const char* spelling = "FollowSwaps";

  u64* output;  ///< May be `targets` if no list is shared.

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u32 first = low_word(index) / swaps.count * swaps.count;
    const bool shared = swaps.count < swaps.size;
    u64 position = targets[index];
    for (u32 link = links[index]; link != 0;) {
      if (shared && targets[link - 1] != position) {
        link = links[link - 1];
      } else {
        // That swap left what its own position held, which only swaps before it can have changed.
        position = link - 1 - first;
        link = *head(first, position);
      }
    }
    output[index] = position;
  }
};

/// Copies items of so many Units each, in the order that `indices` names or else in their own.
template <typename Unit>
struct Gather {
  static constexpr const char* spelling = sizeof(Unit) == 8   ? "Gather<u64>"
                                          : sizeof(Unit) == 4 ? "Gather<u32>"
                                                              : "Gather<u8>";

  const Unit* from;
  Unit* to;
  const u64* indices;
  u64 units;

  WHITECAP_RNG_INLINE void operator()(u64 i) const {
    to[i] = from[indices == nullptr ? i : indices[i / units] * units + i % units];
  }
};

/// Sums are made in a tree with this many branches a node, so their order is the same on every device.
constexpr u64 branches = 32;

/// Of some weights.
struct WeightSum {
  double sum;
  u64 positive;  ///< How many are.
  u64 bad;       ///< The complement of the first index whose weight is negative or not finite, or 0.

  [[nodiscard]] WHITECAP_RNG_INLINE bool serves(u64 needed) const {
    return bad == 0 && positive >= needed && sum <= largest_of(Type::f64);
  }
};

struct SumWeights {
  static constexpr const char* spelling = "SumWeights";

  Numbers weights;
  const WeightSum* lower;  ///< Null at the tree's first level.
  u64 count;
  WeightSum* sums;

  WHITECAP_RNG_INLINE void operator()(u64 node) const {
    WeightSum total{};
    for (u64 i = node * branches; i < smaller(count, (node + 1) * branches); ++i) {
      const WeightSum part = lower != nullptr ? lower[i] : leaf(i);
      total = {total.sum + part.sum, total.positive + part.positive, larger(total.bad, part.bad)};
    }
    sums[node] = total;
  }

  [[nodiscard]] WHITECAP_RNG_INLINE WeightSum leaf(u64 i) const {
    const double weight = weights.real(static_cast<i64>(i));
    return {weight, weight > 0 ? 1U : 0U, weight >= 0 && weight <= largest_of(Type::f64) ? 0 : ~i};
  }
};

/// Has one index.
struct BadWeights {
  static constexpr const char* spelling = "BadWeights";

  struct Evidence {
    WeightSum total;
    double bad_weight;
  };

  Numbers weights;
  const WeightSum* total;
  u64 needed;
  double tolerance;  ///< How far the sum may be from 1.

  WHITECAP_RNG_INLINE bool operator()(u64 /*index*/, Evidence& evidence) const {
    evidence = {*total, total->bad != 0 ? weights.real(static_cast<i64>(~total->bad)) : 0};
    return !total->serves(needed) || larger(total->sum - 1, 1 - total->sum) > tolerance;
  }
};

/// Each weight as a whole number of 2^-63 of their sum. Running sums of those are exact.
struct ShareOut {
  static constexpr const char* spelling = "ShareOut";

  Numbers weights;
  const WeightSum* total;
  u64* shares;

  WHITECAP_RNG_INLINE void operator()(u64 i) const {
    shares[i] = total->serves(1) ? static_cast<u64>(weights.real(static_cast<i64>(i)) / total->sum * 0x1p63) : 0;
  }
};

/// One level of a running sum. On the way up it sums each node's numbers. On the way down, where the nodes' sums have
/// become running ones, it makes the numbers so too.
struct Accumulate {
  static constexpr const char* spelling = "Accumulate";

  u64* numbers;
  u64 count;
  u64* sums;
  bool down;

  WHITECAP_RNG_INLINE void operator()(u64 node) const {
    u64 sum = down && node > 0 ? sums[node - 1] : 0;
    u64* const own = numbers + node * branches;
    const u64 length = smaller(branches, count - node * branches);
    u64 held[branches];  // All the loads come first, so that a GPU waits for memory once.
    WHITECAP_RNG_UNROLL
    for (u64 i = 0; i < branches; ++i) held[i] = i < length ? own[i] : 0;
    WHITECAP_RNG_UNROLL
    for (u64 i = 0; i < branches; ++i) {
      sum += held[i];
      if (down && i < length) own[i] = sum;
    }
    if (!down) sums[node] = sum;
  }
};

/// Inverts the running sums of the shares. A guide (Chen and Asau, 1974) says where each cell of the bits begins.
struct Inversion {
  const u64* sums;
  u32 last;  ///< Index.
  u32 cell_bits;
  u32* guide;

  /// The first index in [low, high] whose running sum is beyond the bits.
  [[nodiscard]] WHITECAP_RNG_INLINE u32 find(u64 bits, u32 low, u32 high) const {
    const u64 point = high_product(bits, sums[last]);
    while (low < high) {
      const u32 middle = low + (high - low) / 2;
      if (sums[middle] > point) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
};

struct MakeGuide : Inversion {
  static constexpr const char* spelling = "MakeGuide";

  WHITECAP_RNG_INLINE void operator()(u64 cell) const {
    guide[cell] = cell >> cell_bits != 0 ? last : find(cell << (64 - cell_bits), 0, last);
  }
};

struct Pick : Inversion {
  static constexpr const char* spelling = "Pick";

  u64* output;  ///< At first, the bits.

  WHITECAP_RNG_INLINE void operator()(u64 i) const {
    const u64 bits = output[i];
    const u64 cell = bits >> (64 - cell_bits);
    output[i] = sums[last] == 0 ? ~u64{0} : find(bits, guide[cell], guide[cell + 1]);
  }
};

/// Drawing without replacement is a race of exponential clocks, each at its weight's rate (Efraimidis and Spirakis,
/// 2006). This is the logarithm of the time at which one rings.
struct alignas(16) Arrival {
  double time;
  u64 index;

  WHITECAP_RNG_INLINE bool operator<(const Arrival& other) const {
    return time < other.time || (time == other.time && index < other.index);
  }
};

struct Race {
  static constexpr const char* spelling = "Race";

  Numbers weights;
  const u64* bits;
  Arrival* arrivals;

  WHITECAP_RNG_INLINE void operator()(u64 i) const {
    const double weight = weights.real(static_cast<i64>(i));
    const bool tiny = weight < 0x1p-1000;
    Reduced<double> rate = reduced(tiny ? weight * 0x1p100 : weight);
    if (tiny) rate.exponent -= 100;
    arrivals[i] = {weight > 0 ? logarithm(rising_exponential(bits[i])) - logarithm(rate) : 1e300, i};
  }
};

/// Merges sorted runs that start `width` apart, in pairs. Only the first `kept` of any run matter.
struct MergeRuns {
  static constexpr const char* spelling = "MergeRuns";

  const Arrival* from;
  Arrival* to;
  u64 count;
  u64 width;
  u64 kept;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u64 length = smaller(width, kept);
    const u64 run = index / length;
    const u64 place = index % length;
    if (run * width + place >= count) return;
    const Arrival own = from[run * width + place];
    const u64 other = (run ^ 1) * width;
    u64 low = 0;
    for (u64 high = other < count ? smaller(length, count - other) : 0; low < high;) {
      const u64 middle = (low + high) / 2;
      if (from[other + middle] < own) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (place + low < kept) to[run / 2 * 2 * width + place + low] = own;
  }
};

struct ListWinners {
  static constexpr const char* spelling = "ListWinners";

  const Arrival* arrivals;
  const WeightSum* total;
  u64 count;
  u64* output;

  WHITECAP_RNG_INLINE void operator()(u64 i) const { output[i] = total->serves(count) ? arrivals[i].index : ~u64{0}; }
};

}  // namespace whitecap::rng
