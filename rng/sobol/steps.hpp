// The step that fills a block of Sobol points. Host and device code.
#pragma once

#include "rng/vendor.hpp"
#include "whitecap/device/sobol.hpp"

namespace whitecap::rng {

/// The vendors' formulas for a uniform value from a coordinate.
template <typename T>
struct VendorSobolUniform : Distribution<T> {
  VendorFormulas<false> formulas;
  bool wide;  ///< Whether coordinates have 64 bits.
  T shift;
  T scale;

  WHITECAP_RNG_INLINE T operator()(typename VendorSobolUniform::Input bits, const SobolCell& /*cell*/) const {
    T unit = 0;
    if constexpr (sizeof(T) == 4) {
      formulas.uniform(&bits, unit);
    } else {
      unit = wide ? formulas.from_53_bits(bits >> 11) : fused(to_real(bits), 0x1p-64, 0x1p-32);
    }
    return fused(unit, scale, shift);
  }
};

/// The table of direction numbers has bands of so many dimensions. A wave then reads neighbours, and a thread finds all
/// of its dimension's at constant distances.
constexpr u64 direction_band = 32;

/// The place of a number's low word. Its high word is 64 numbers later, where 32-bit points never read.
WHITECAP_RNG_INLINE u64 direction_place(u32 dimension, u64 k) {
  return (dimension / direction_band * 128 + k) * direction_band + dimension % direction_band;
}

template <typename Word>
WHITECAP_RNG_INLINE Word direction_at(const u32* place) {
  return static_cast<Word>(joined(place[0], sizeof(Word) == 8 ? place[64 * direction_band] : 0));
}

/// A block, and how it is shared out. Each index takes one dimension of `run` points that are 2^lane_bits apart.
struct SobolWork {
  const u32* directions;  ///< With their bits reversed. See direction_place.
  u32 first_dimension;
  u32 dimensions;
  u32 lane_bits;
  u32 run;
  bool scrambled;
  bool dimension_fastest;  ///< Whether neighbouring indices take neighbouring dimensions, and not points.
  u64 seed;
  u64 first_point;
  u64 points;
  u64 tiles;  ///< Of run 2^lane_bits points.
  void* output;
  i64 point_stride;
  i64 dimension_stride;
};

/// Coordinates are kept with their bits reversed, as the hash wants them.
template <typename Word, typename AnyDistribution>
struct SobolFill : SobolWork {
  AnyDistribution distribution;

  WHITECAP_RNG_INLINE void operator()(u64 index) const { scrambled ? fill<true>(index) : fill<false>(index); }

  template <bool Scrambled>
  WHITECAP_RNG_INLINE void fill(u64 index) const {
    const u64 line = dimension_fastest ? index / dimensions : index;
    const u64 tile = dimension_fastest ? line >> lane_bits : (line >> lane_bits) % tiles;
    const auto column = static_cast<u32>(dimension_fastest ? index - line * dimensions : (line >> lane_bits) / tiles);
    // A dimension's points may start anywhere in a cache line. Turning the lanes round puts the waves on whole lines.
    using Value = typename AnyDistribution::Value;
    const u64 start = bits_as<u64>(output) / sizeof(Value) + column * static_cast<u64>(dimension_stride);
    const u64 lane = dimension_fastest ? line : line - start % 64;
    const u64 row = (tile * run << lane_bits) + (lane & ((u64{1} << lane_bits) - 1));
    if (row >= points) return;

    const u32* const numbers = directions + direction_place(first_dimension + column, 0);
    const auto direction = [&](u32 k) { return direction_at<Word>(numbers + k * direction_band); };
    const auto point = static_cast<Word>(first_point + row);
    Word x = 0;
    // No load waits for another.
    for (Word gray = point ^ point >> 1, first = 0; gray != 0; gray >>= 16, first += 16) {
      const u32* const next = numbers + first * direction_band;
      WHITECAP_RNG_UNROLL
      for (u64 k = 0; k < 16; ++k) x ^= (gray >> k & 1) != 0 ? direction_at<Word>(next + k * direction_band) : 0;
    }

    const OwenHash<Word> hash(seed, first_dimension + column);
    i64 place = static_cast<i64>(row) * point_stride + column * dimension_stride;
    const i64 step = point_stride * (i64{1} << lane_bits);
    const auto write = [&](Word change) {
      Value* const element = static_cast<Value*>(output) + place;
      const Value value = sobol_value(reversed_bits(Scrambled ? hash(x) : x), distribution);
#ifdef __CUDA_ARCH__
      __stcs(element, value);  // A streaming store is up to a tenth quicker when there are many dimensions.
#else
      *element = value;
#endif
      x ^= change;
      place += step;
    };

    // Adding 2^lane_bits to a point changes two bits of its Gray code: the one below that, and the one that the
    // addition carries into. In an aligned group of eight the carries are known beforehand.
    const Word below = lane_bits == 0 ? 0 : direction(lane_bits - 1);
    const Word changes[3] = {below ^ direction(lane_bits), below ^ direction(lane_bits + 1),
                             below ^ direction(lane_bits + 2)};
    Word turn = point >> lane_bits;
    auto left = static_cast<u32>(smaller<u64>(run, ((points - row - 1) >> lane_bits) + 1));
    const auto advance = [&](u32 made) {
      turn += made;
      left -= made;
      return left == 0 ? 0 : below ^ direction(lane_bits + trailing_zeros(turn));
    };
    while (left > 0) {
      if (turn % 8 != 0 || left < 8) {
        write(advance(1));
      } else {
        const Word last = advance(8);  // Loaded before the stores, to hide the wait.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#pragma unroll
#endif
        for (int i = 0; i < 8; ++i) write(i == 7 ? last : changes[i % 2 == 0 ? 0 : i == 3 ? 2 : 1]);
      }
    }
  }

  static WHITECAP_RNG_INLINE u32 trailing_zeros(Word x) {
#ifdef __CUDA_ARCH__
    return (sizeof x == 4 ? __ffs(static_cast<int>(x)) : __ffsll(static_cast<i64>(x))) - 1;
#else
    return __builtin_ctzll(x);
#endif
  }
};

}  // namespace whitecap::rng
