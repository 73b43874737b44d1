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

/// cuRAND takes a normal value from a coordinate's first 32 bits for f32, or 53 for f64, so its tails end sooner.
template <typename FromNormal>
struct CutShort : FromNormal {
  WHITECAP_RNG_INLINE typename FromNormal::Value operator()(typename FromNormal::Input bits,
                                                            const SobolCell& cell) const {
    constexpr u64 half = u64{1} << (sizeof bits == 4 ? 31 : 10);
    return FromNormal::operator()(bits, SobolCell{(cell.middle & (0 - half)) | half, true});
  }
};

/// The table of direction numbers has bands of so many dimensions. A wave then reads neighbours, and a thread finds all
/// of its dimension's at constant distances.
constexpr u64 direction_band = 32;

/// After a dimension's 64 numbers comes its coordinate of point 0.
constexpr u32 shift_number = 64;

/// From a number's low word to its high one, which 32-bit points never read.
constexpr u64 high_words = (shift_number + 1) * direction_band;

/// The place of a number's low word.
WHITECAP_RNG_INLINE u64 direction_place(u32 dimension, u64 k) {
  return dimension / direction_band * 2 * high_words + k * direction_band + dimension % direction_band;
}

template <typename Word>
WHITECAP_RNG_INLINE Word direction_at(const u32* place) {
  return static_cast<Word>(joined(place[0], sizeof(Word) == 8 ? place[high_words] : 0));
}

/// Where slabs lie around the points of `width` dimensions.
struct SobolFrame {
  u32 lead;  ///< The first slab begins so many elements early,
  u32 back;  ///< which is in the `back`th point before the first.
  u64 slabs;
  u64 whole_slabs;  ///< Those that end no later than the points do.
};

/// A block, and how it is shared out. Memory is cut into slabs of 2^lane_bits points by `width` dimensions. An index
/// takes the same few elements of `run` slabs in turn.
struct SobolWork {
  const u32* directions;  ///< With their bits reversed. See direction_place.
  u32 first_dimension;
  u32 dimensions;
  u32 width;  ///< 1, or all the dimensions.
  u32 lane_bits;
  u32 run;   ///< A multiple of 8.
  u32 line;  ///< Slabs begin at multiples of so many elements, a power of two. It is 1 unless a slab is contiguous.
  bool scrambled;
  u64 seed;
  u64 first_point;
  u64 points;
  u64 tiles;  ///< Of `run` slabs.
  void* output;
  i64 point_stride;
  i64 dimension_stride;
  SobolFrame frame;  ///< Of the first dimensions. It serves for all, unless a GPU takes them one at a time.

  /// For `across` dimensions that begin so many values into the output.
  [[nodiscard]] WHITECAP_RNG_INLINE SobolFrame frame_at(i64 corner, u32 across, u64 value_bytes) const {
    const auto lead = static_cast<u32>(bits_as<u64>(output) / value_bytes + corner) & (line - 1);
    const u32 back = (lead + across - 1) / across;
    return {lead, back, (points + back + (u64{1} << lane_bits) - 1) >> lane_bits,
            (points * across + lead) / across >> lane_bits};
  }
};

/// One dimension's direction numbers. They and the coordinates have their bits reversed, as the hash wants them.
template <typename Word>
class Directions {
 public:
  Directions() = default;
  WHITECAP_RNG_INLINE Directions(const u32* table, u32 dimension) : numbers_(table + direction_place(dimension, 0)) {}

  WHITECAP_RNG_INLINE Word operator[](u32 k) const { return direction_at<Word>(numbers_ + k * direction_band); }

  [[nodiscard]] WHITECAP_RNG_INLINE Word coordinate(Word point) const {
    Word x = (*this)[shift_number];
    const u32* next = numbers_;
    // No load waits for another.
    for (Word gray = point ^ point >> 1; gray != 0; gray >>= 16, next += 16 * direction_band) {
      WHITECAP_RNG_UNROLL
      for (u64 k = 0; k < 16; ++k) x ^= (gray >> k & 1) != 0 ? direction_at<Word>(next + k * direction_band) : 0;
    }
    return x;
  }

  /// That of the bit which a count carried into, to reach `point`. Past the last point the count starts again.
  [[nodiscard]] WHITECAP_RNG_INLINE Word carried_into(Word point) const {
    point |= Word{1} << (8 * sizeof(Word) - 1);
#ifdef __CUDA_ARCH__
    return (*this)[(sizeof point == 4 ? __ffs(static_cast<int>(point)) : __ffsll(static_cast<i64>(point))) - 1];
#else
    return (*this)[__builtin_ctzll(point)];
#endif
  }

 private:
  const u32* numbers_;
};

/// Adding 2^lane_bits to a point changes two bits of its Gray code: the one below that, and the one that the addition
/// carries into. So a coordinate costs one exclusive or, and in an aligned group of eight turns all but the last change
/// are known beforehand.
///
/// A GPU's thread takes one dimension. `AlongPoints`, it may take `Pack` neighbouring points and store them with one
/// instruction. A store to part of a sector makes the cache read the rest from memory. So slabs follow the
/// addresses and not the points, and an element may be one turn ahead of its slab.
template <typename Word, typename AnyDistribution, u32 Pack = 1, bool AlongPoints = false>
struct SobolFill : SobolWork {
  using Value = typename AnyDistribution::Value;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ > 900
  static constexpr int resident_blocks = 2;  // Normal values would spill with more.
#else
  static constexpr int resident_blocks = 4;
#endif
  static_assert(AlongPoints || Pack == 1);

  struct alignas(Pack * sizeof(Value)) Values {
    Value at[Pack];
  };

  AnyDistribution distribution;

  WHITECAP_RNG_INLINE void operator()(u64 index) const { scrambled ? fill<true>(index) : fill<false>(index); }

  template <bool Scrambled>
  WHITECAP_RNG_INLINE void fill(u64 index) const {
    const u32 across = AlongPoints ? 1 : width;
    const u32 lanes = 1U << lane_bits;
    const u32 packs = (across << lane_bits) / Pack;
    const u64 run_number = index / packs;
    const auto first_column = static_cast<u32>(across == dimensions ? 0 : run_number / tiles);
    const u64 tile = run_number - first_column * tiles;

    const i64 corner = first_column * dimension_stride;
    const SobolFrame own = AlongPoints ? frame_at(corner, 1, sizeof(Value)) : frame;
    const u32 lead = own.lead;
    const u32 back = own.back;
    const auto earliest = static_cast<Word>(first_point - back);
    const Word start = earliest >> lane_bits << lane_bits;
    const u64 skipped = (start >> lane_bits) % 8;  // Tiles begin with groups of eight turns.
    const u64 begin = tile == 0 ? 0 : tile * run - skipped;
    const u64 end = smaller((tile + 1) * run - skipped, own.slabs);
    if (begin >= end) return;
    Word point = start + static_cast<Word>(begin << lane_bits);

    const u32 place_in_slab = static_cast<u32>(index - run_number * packs) * Pack;
    u32 row = (place_in_slab + back * across - lead) / across;
    const u32 column = place_in_slab + back * across - lead - row * across;
    i64 place = corner + static_cast<i64>((begin << lane_bits) + row - back) * point_stride + column * dimension_stride;
    const i64 step = point_stride * lanes;
    row += static_cast<u32>(earliest - start);

    const u32 dimension = first_dimension + first_column + column;
    const Directions<Word> numbers(directions, dimension);
    const Word below = lane_bits == 0 ? 0 : numbers[lane_bits - 1];
    const OwenHash<Word> hash(seed, dimension);
    // For a carry into each of the three lowest bits of the turn, then for the next other carry.
    Word changes[4] = {below ^ numbers[lane_bits], below ^ numbers[lane_bits + 1], below ^ numbers[lane_bits + 2]};
    Word x[Pack];
    Word ahead[Pack];
    WHITECAP_RNG_UNROLL
    for (u32 e = 0; e < Pack; ++e, ++row) {
      x[e] =
          e == 0 ? numbers.coordinate(point + (row & (lanes - 1))) : x[e - 1] ^ numbers.carried_into(row | lanes / 2);
      ahead[e] = row >= lanes ? ~Word{0} : 0;
    }

    const auto next_values = [&](int carry) {
      Values values;
      WHITECAP_RNG_UNROLL
      for (u32 e = 0; e < Pack; ++e) {
        const Word change = changes[carry];
        const Word own_x = x[e] ^ (change & ahead[e]);
        values.at[e] = sobol_value(reversed_bits(Scrambled ? hash(own_x) : own_x), distribution);
        x[e] ^= change;
      }
      return values;
    };
    // The carry out of a group of turns is loaded a group ahead, because a load waits long behind so many stores.
    const auto carry_out_of_group = [&] { return numbers.carried_into((point | ((Word{8} << lane_bits) - 1)) + 1); };
    Word coming = carry_out_of_group();
    const auto advance = [&](u32 by) {
      point += static_cast<Word>(by) << lane_bits;
      if (Pack == 1 && (by == 8 || (point >> lane_bits) % 8 == 0)) {
        changes[3] = below ^ coming;
        coming = carry_out_of_group();
      } else {
        // A pack has no registers to spare for `below` and `coming`.
        changes[3] = (Pack > 1 ? numbers[lane_bits - 1] : below) ^ numbers.carried_into(point);
      }
    };

    const u64 elements = points * across;
    // Every thread of a slab takes the same branches, so that neighbours' stores fill their sectors together.
    const u64 whole_end = smaller(end, own.whole_slabs);
    // Turns count from the tile's first. In 64 bits they would make a GPU spill registers.
    const auto turns = static_cast<u32>(end - begin);
    const auto whole_turns = static_cast<u32>(larger(whole_end, begin) - begin);
    const u32 first_whole = begin == 0 && lead != 0 ? 1 : 0;
    const u64 first_position = (begin * across << lane_bits) + place_in_slab - lead;
    for (u32 turn = 0; turn < turns;) {
      if ((point >> lane_bits) % 8 == 0 && turn >= first_whole && turn + 8 <= whole_turns) {
        advance(8);
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#pragma unroll
#endif
        for (int i = 0; i < 8; ++i, place += step) {
          store(place, next_values(i % 2 == 0 ? 0 : i % 4 == 1 ? 1 : i == 3 ? 2 : 3));
        }
        turn += 8;
      } else {
        advance(1);
        const Values values = next_values(3);
        const u64 position = first_position + (u64{turn} * across << lane_bits);
        if (position < elements && position + Pack <= elements) {
          store(place, values);
        } else {
          WHITECAP_RNG_UNROLL
          for (u32 e = 0; e < Pack; ++e) {
            if (position + e < elements) static_cast<Value*>(output)[place + e] = values.at[e];
          }
        }
        place += step;
        ++turn;
      }
    }
  }

  WHITECAP_RNG_INLINE void store(i64 place, const Values& values) const {
    Value* const first = static_cast<Value*>(output) + place;
#ifdef __CUDA_ARCH__
    // A streaming store is up to a tenth quicker when there are many dimensions.
    if constexpr (Pack == 1) {
      __stcs(first, values.at[0]);
    } else {
      __stcs(reinterpret_cast<uint4*>(first), bits_as<uint4>(values));
    }
#else
    *reinterpret_cast<Values*>(first) = values;
#endif
  }
};

}  // namespace whitecap::rng
