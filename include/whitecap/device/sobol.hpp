// Sobol's points (1967) in Gray-code order, and Owen's scrambling of them by a hash (Burley, 2020).
//
//     whitecap::rng::Sobol<whitecap::rng::u32> sobol(directions, seed, dimension);
//     const float z = sobol(point, whitecap::rng::Normal<float>());
#pragma once

#include "whitecap/device/direct.hpp"

namespace whitecap::rng {

WHITECAP_RNG_INLINE u32 reversed_bits(u32 x) {
#if defined(__CUDA_ARCH__)
  return __brev(x);
#elif defined(__clang__)
  return __builtin_bitreverse32(x);
#else
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
  return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24;
#endif
}

WHITECAP_RNG_INLINE u64 reversed_bits(u64 x) { return joined(reversed_bits(high_word(x)), reversed_bits(low_word(x))); }

/// Flips each bit by a hash of the bits below it. On a coordinate's reversed bits, that is Owen's scrambling. The low
/// 32 bits of the 64-bit hash are the 32-bit hash, whose steps and constants are Vegdahl's (2021).
template <typename Word>
class OwenHash {
 public:
  OwenHash() = default;
  WHITECAP_RNG_INLINE OwenHash(u64 seed, u32 dimension) {
    // No generator of the same seed has a reason to be in this stream.
    const Words key = philox_block(seed, dimension, 0x4f77656e536f626f);
    factor_ = static_cast<Word>(joined(key.at[2], key.at[3]) | 1);
    addend_ = static_cast<Word>(joined(key.at[0], key.at[1])) * factor_;
  }

  WHITECAP_RNG_INLINE Word operator()(Word x) const {
    x ^= x * static_cast<Word>(0x9e3779b93d20adea);
    x = x * factor_ + addend_;
    x ^= x * static_cast<Word>(0xbf58476d05526c56);
    return x ^ x * static_cast<Word>(0x94d049bb53a22864);
  }

 private:
  Word addend_;
  Word factor_;
};

/// As a site, a coordinate's cell: what lies below a word is its middle, and not a side draw.
struct SobolCell {
  u64 middle;
  bool coarse;  ///< The cell is wide, so `middle` is exact. That of a 64-bit coordinate is 1/2 more.
};

WHITECAP_RNG_RARE double coarse_tail_quantile(u64 middle) {
  const u64 distance = static_cast<i64>(middle) < 0 ? 0 - middle : middle;
  return mirrored(lower_tail_quantile(to_real(distance) * 0x1p-32), middle);
}

WHITECAP_RNG_INLINE float standard_normal(u32 word, const SobolCell& cell) {
  return in_tails(word) ? static_cast<float>(tail_quantile(cell.middle)) : tabulated_quantile(word);
}

WHITECAP_RNG_INLINE double standard_normal(u64 /*bits*/, const SobolCell& cell) {
  return cell.coarse && in_tails(cell.middle) ? coarse_tail_quantile(cell.middle) : normal_quantile(cell.middle);
}

/// A coordinate of 32 or 64 bits as a value of Bits, Uniform, Normal or LogNormal.
template <typename Word, typename AnyDistribution>
WHITECAP_RNG_INLINE typename AnyDistribution::Value sobol_value(Word coordinate, const AnyDistribution& distribution) {
  const u64 bits = u64{coordinate} << (64 - 8 * sizeof(Word));
  return distribution(static_cast<typename AnyDistribution::Input>(bits >> (64 - AnyDistribution::input_bits)),
                      SobolCell{sizeof(Word) == 4 ? bits | 0x80000000 : bits, sizeof(Word) == 4});
}

/// One dimension of the sequence of u32 or u64 coordinates. `directions` points to that dimension's 64 numbers from
/// whitecap_sobol_directions, in memory that the caller's code can read.
template <typename Word, typename Direction = u64>
class Sobol {
 public:
  WHITECAP_RNG_INLINE explicit Sobol(const Direction* directions) : directions_(directions), hash_(0, 0) {}

  /// Scrambled.
  WHITECAP_RNG_INLINE Sobol(const Direction* directions, u64 seed, u32 dimension)
      : directions_(directions), hash_(seed, dimension), scrambled_(true) {}

  [[nodiscard]] WHITECAP_RNG_INLINE Word coordinate(Word point) const {
    static_assert(sizeof(Direction) == 8);
    u64 sum = 0;
    const Direction* direction = directions_;
    for (Word gray = point ^ point >> 1; gray != 0; gray /= 2, ++direction) sum ^= gray % 2 == 1 ? *direction : 0;
    const auto plain = static_cast<Word>(sum >> (64 - 8 * sizeof(Word)));
    return scrambled_ ? reversed_bits(hash_(reversed_bits(plain))) : plain;
  }

  template <typename AnyDistribution>
  WHITECAP_RNG_INLINE typename AnyDistribution::Value operator()(Word point,
                                                                 const AnyDistribution& distribution) const {
    return sobol_value(coordinate(point), distribution);
  }

 private:
  const Direction* directions_;
  OwenHash<Word> hash_;
  bool scrambled_ = false;
};

}  // namespace whitecap::rng
