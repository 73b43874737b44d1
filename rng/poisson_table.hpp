// A table of a small mean's Poisson counts, which a GPU's block makes for itself. Host and device code.
#pragma once

#include "whitecap/device/poisson.hpp"

namespace whitecap::rng {

/// Words outside the normal's tails fall in segments as they do for that table, by their distance from the nearer end.
/// An entry is what carries a word into its count: (count + 1) 2^32, less the word in which that count ends.
struct PoissonTable {
  /// Below this mean, no two counts end in one segment.
  static constexpr double most_mean = 64;
  static constexpr int shift = Layout<float>::fraction - 3;
  static constexpr u32 first = (Layout<float>::bias + NormalTable<float>::first_octave) << 3;
  static constexpr u32 entries = 2 * (((Layout<float>::bias + 31) << 3) - first + 1);

  static WHITECAP_RNG_INLINE u32 index_of(u32 word) {
    return 2 * ((bits_as<u32>(distance_to_end(word)) >> shift) - first) + (word >> 31);
  }

  /// The word in which each count ends, as far as the tails.
  struct Ends {
    WHITECAP_RNG_INLINE void find(double lambda) {
      PoissonSum sum(lambda);
      u32 found = 0;
      for (u32 end = 0; end < 0xffffc000; sum.step()) {
        words[found++] = end = static_cast<u32>(smaller(sum.sum() * 0x1p32, 0x1p32 - 1));
      }
      count = found;
    }

    u32 words[128];
    u32 count;
  };

  static WHITECAP_RNG_INLINE u64 entry(const Ends& ends, u32 index) {
    const u32 upper = index % 2;
    const auto distance = static_cast<u32>(smaller(bits_as<float>((first + index / 2 + upper) << shift), 0x1p31F));
    // A little before the segment's first word, since rounding moves distances across its ends.
    const u32 start = (upper == 1 ? 0 - distance : distance) - (distance >> 16) - 1;
    u32 count = 0;
    for (u32 step = 64; step > 0; step /= 2) {
      if (count + step <= ends.count && ends.words[count + step - 1] < start) count += step;
    }
    return (u64{count + 1} << 32) - ends.words[count];
  }

  /// False for the word in which a count ends.
  static WHITECAP_RNG_INLINE bool count_of(u32 word, u64 entry, u32& count) {
    count = high_word(entry + word);
    return low_word(entry + word) != 0;
  }
};

}  // namespace whitecap::rng
