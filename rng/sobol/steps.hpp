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

/// A block, and how it is shared out. Each index takes one dimension of `run` points that are 2^lane_bits apart.
struct SobolWork {
  const u64* directions;  ///< With their bits reversed. Row k has number k of each dimension.
  u32 row_length;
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

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u64 line = dimension_fastest ? index / dimensions : index;
    const u64 tile = dimension_fastest ? line >> lane_bits : (line >> lane_bits) % tiles;
    const auto column = static_cast<u32>(dimension_fastest ? index - line * dimensions : (line >> lane_bits) / tiles);
    const u64 row = (tile * run << lane_bits) + (line & ((u64{1} << lane_bits) - 1));
    if (row >= points) return;

    const auto direction = [&](u32 k) {
      return static_cast<Word>(directions[k * row_length + first_dimension + column]);
    };
    const auto point = static_cast<Word>(first_point + row);
    Word x = 0;
    for (Word gray = point ^ point >> 1; gray != 0; gray &= gray - 1) x ^= direction(trailing_zeros(gray));

    const OwenHash<Word> hash(seed, first_dimension + column);
    auto* place = static_cast<typename AnyDistribution::Value*>(output) + static_cast<i64>(row) * point_stride +
                  column * dimension_stride;
    const i64 step = point_stride * (i64{1} << lane_bits);
    const auto write = [&](i64 ahead) {
      place[ahead * step] = sobol_value(reversed_bits(scrambled ? hash(x) : x), distribution);
    };

    // Adding 2^lane_bits to a point changes two bits of its Gray code: the one below that, and the one that the
    // addition carries into. In an aligned group of eight the carries are known beforehand.
    const Word below = lane_bits == 0 ? 0 : direction(lane_bits - 1);
    const Word changes[3] = {below ^ direction(lane_bits), below ^ direction(lane_bits + 1),
                             below ^ direction(lane_bits + 2)};
    const Word fourth = direction(lane_bits + 3);
    Word turn = point >> lane_bits;
    for (auto left = static_cast<u32>(smaller<u64>(run, ((points - row - 1) >> lane_bits) + 1));;) {
      const u32 made = turn % 8 == 0 && left >= 8 ? 8 : 1;
      turn += made;
      left -= made;
      // Loaded before the stores, to hide the wait.
      const Word carry = left == 0 || turn % 16 == 8 ? fourth : direction(lane_bits + trailing_zeros(turn));
      if (made == 8) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#pragma unroll
#endif
        for (int i = 0; i < 7; ++i) {
          write(i);
          x ^= changes[i % 2 == 0 ? 0 : i == 3 ? 2 : 1];
        }
      }
      write(made - 1);
      if (left == 0) return;
      place += made * step;
      x ^= below ^ carry;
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
