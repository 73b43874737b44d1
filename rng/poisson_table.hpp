// A table of a small mean's Poisson counts, which a GPU's block makes for itself. Host and device code.
#pragma once

#include "whitecap/device/poisson.hpp"

namespace whitecap::rng {

/// The same counts as Poisson's, for a mean that has a table.
template <typename T>
struct SmallPoisson : Poisson<T> {};

/// The word in which each count ends.
struct PoissonEnds {
  static constexpr u32 capacity = 512;

  /// Past this many counts, the mass left is below a word's.
  static WHITECAP_RNG_INLINE u32 needed(double lambda) {
    return static_cast<u32>(fused(7.0, square_root(lambda + 3), lambda));
  }

  /// `ratios` holds lambda / 1, lambda / 2 and so on, so that this serial loop need not divide.
  WHITECAP_RNG_INLINE void find(double lambda, const double* ratios) {
    PoissonSum sum(lambda);
    const u32 counts = needed(lambda);
    for (u32 count = 0; count < counts; sum.step(ratios[count++])) {
      words[count] = static_cast<u32>(smaller(sum.sum() * 0x1p32, 0x1p32 - 1));
    }
    last = counts - 1;
  }

  /// False for a word in which a count ends, or past the last.
  WHITECAP_RNG_INLINE bool count_of(u32 word, u32& count) const {
    count = 0;
    for (u32 step = capacity / 2; step > 0; step /= 2) {
      if (count + step <= last && words[count + step - 1] < word) count += step;
    }
    return word < words[count];
  }

  u32 words[capacity];
  u32 last;
};

/// Words outside the normal's tails fall in segments as they do for that table, by their distance from the nearer end.
/// An entry is what carries a word into its count: (count + 1) 2^32, less the word in which that count ends.
struct PoissonTable {
  /// Below this mean, no two counts end in one segment.
  static constexpr double most_mean = 256;
  static constexpr int shift = segment_shift<float>;
  static constexpr u32 entries = 2 * NormalTable<float>::segments;

  static WHITECAP_RNG_INLINE u32 index_of(u32 word) {
    return 2 * ((bits_as<u32>(distance_to_end(word)) >> shift) - first_segment<float>)+(word >> 31);
  }

  static WHITECAP_RNG_INLINE u64 entry(const PoissonEnds& ends, u32 index) {
    const u32 upper = index % 2;
    const float edge = bits_as<float>((first_segment<float> + index / 2 + upper) << shift);
    const auto distance = static_cast<u32>(smaller(edge, 0x1p31F));
    // A little before the segment's first word, since rounding moves distances across its ends.
    u32 count = 0;
    ends.count_of((upper == 1 ? 0 - distance : distance) - (distance >> 16) - 1, count);
    return (u64{count + 1} << 32) - ends.words[count];
  }

  /// False for the word in which a count ends.
  static WHITECAP_RNG_INLINE bool count_of(u32 word, u64 entry, u32& count) {
    count = high_word(entry + word);
    return low_word(entry + word) != 0;
  }
};

}  // namespace whitecap::rng
