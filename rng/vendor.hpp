// cuRAND's and rocRAND's output formulas, and one lane's share of a fill in their orderings. Host and device code.
//
// Their generators deal units of work round-robin to a fixed number of lanes, and lane t reads stream t.
#pragma once

#include "rng/origin.hpp"

namespace whitecap::rng {

enum class VendorOutput : u8 { words, uniform, normal };

/// Consecutive lanes that stand at the same word of their streams.
struct LaneRun {
  u64 position;
  u32 begin;  ///< Counted from the lane that takes the fill's first unit.
};

/// The part of a fill that lanes [runs[0].begin, end) make. A lane's units are `rounds`, cut into pieces.
struct VendorFill {
  static constexpr int max_runs = 64;

  void* output;
  u64 count;
  u32 skipped;  ///< The first unit's values that an earlier fill gave out.
  u32 lanes;
  u32 first_lane;
  u32 end;
  u32 rounds_per_piece;
  int run_count;
  RoundKeys keys;
  EngineState state;  ///< Of stream 0 at word `base`.
  u64 base;
  double shift;
  double scale;
  bool exponentiate;
  bool rocrand;
  LaneRun runs[max_runs];
};

/// The vendors' conversions of raw words, for XORWOW and Philox or for MRG32k3a.
template <bool Mrg>
struct VendorFormulas {
  static constexpr double mrg_norm = 2.3283065498378288e-10;

  bool rocrand;

  [[nodiscard]] WHITECAP_RNG_INLINE u32 word(u32 raw) const {
    if constexpr (!Mrg) return raw;
    return low_word(static_cast<u64>(rocrand ? (raw - 1) * 1.000000048661607 : raw * 1.000000048662));
  }

  WHITECAP_RNG_INLINE void uniform(const u32* raw, float& u) const {
    if constexpr (Mrg) {
      u = static_cast<float>(raw[0] * mrg_norm);
    } else {
      u = fused(static_cast<float>(raw[0]), 0x1p-32F, rocrand ? 0x1p-32F : 0x1p-33F);
    }
  }

  WHITECAP_RNG_INLINE void uniform(const u32* raw, double& u) const {
    if constexpr (Mrg) {
      u = raw[0] * mrg_norm;
    } else {
      u = from_53_bits(rocrand ? joined(raw[0], raw[1] >> 11) : raw[0] ^ u64{raw[1]} << 21);
    }
  }

  /// The uniform values that Box-Muller starts from.
  WHITECAP_RNG_INLINE void for_normal(const u32* raw, float& u) const { uniform(raw, u); }

  WHITECAP_RNG_INLINE void for_normal(const u32* raw, double& u) const {
    if constexpr (Mrg) {
      uniform(raw, u);
      if (rocrand) u = static_cast<float>(u);
    } else {
      u = from_53_bits(raw[0] ^ u64{raw[1]} << 21);
    }
  }

  [[nodiscard]] WHITECAP_RNG_INLINE double from_53_bits(u64 bits) const {
    return fused(static_cast<double>(bits), 0x1p-53, rocrand ? 0x1p-53 : 0x1p-54);
  }
};

/// What a lane makes in one turn: a value, a pair of normal values, or with Philox four values of any kind.
template <typename Engine, VendorOutput Output, typename T>
struct VendorUnit {
  static constexpr bool mrg = Engine::id == Mrg32k3a::id;
  static constexpr int values = is_philox<Engine> ? 4 : Output == VendorOutput::normal ? 2 : 1;
  static constexpr int words_per_value = mrg ? 1 : sizeof(T) / 4;
  static constexpr int words = values * words_per_value;

  struct alignas(values * sizeof(T) < 16 ? values * sizeof(T) : 16) Values {
    T at[values];
  };

  static WHITECAP_RNG_INLINE Values convert(const u32 (&raw)[words], const VendorFill& fill) {
    const VendorFormulas<mrg> formulas{fill.rocrand};
    Values unit;
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < values; ++i) {
      if constexpr (Output == VendorOutput::words) unit.at[i] = formulas.word(raw[i]);
      if constexpr (Output == VendorOutput::uniform) formulas.uniform(raw + i * words_per_value, unit.at[i]);
      if constexpr (Output == VendorOutput::normal) formulas.for_normal(raw + i * words_per_value, unit.at[i]);
    }
    if constexpr (Output == VendorOutput::normal) {
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < values; i += 2) {
        const T radius = square_root(fused(T{-2}, logarithm(unit.at[i]), T{0}));
        const SineCosine<T> angle = sine_cosine(unit.at[i + 1]);
        unit.at[i] = radius * angle.sine;
        unit.at[i + 1] = radius * angle.cosine;
      }
    }
    if constexpr (Output != VendorOutput::words) {
      WHITECAP_RNG_UNROLL
      for (T& value : unit.at) value = fused(value, static_cast<T>(fill.scale), static_cast<T>(fill.shift));
      if (Output == VendorOutput::normal && fill.exponentiate) {
        WHITECAP_RNG_UNROLL
        for (T& value : unit.at) value = exponential(value);
      }
    }
    return unit;
  }
};

/// Reads the words of a lane's successive units.
template <typename Engine, int Count>
class LaneReader {
 public:
  WHITECAP_RNG_INLINE LaneReader(const VendorFill& fill, const JumpTable* table, u32 lane, u64 position, u64 round)
      : engine_(bits_as<Engine>(fill.state)) {
    jump_by(engine_, table->streams, lane);
    jump_by(engine_, table->words, position - fill.base + round * Count);
  }

  WHITECAP_RNG_INLINE void read(u32 (&raw)[Count]) {
    WHITECAP_RNG_UNROLL
    for (u32& word : raw) {
      if constexpr (Engine::id == Mrg32k3a::id) {
        word = engine_.raw();
      } else {
        word = engine_();
      }
    }
  }

 private:
  Engine engine_;
};

/// rocRAND's Philox has no lanes: its units follow each other in stream 0.
template <int Count>
class LaneReader<Philox, Count> {
 public:
  WHITECAP_RNG_INLINE LaneReader(const VendorFill& fill, const JumpTable* /*table*/, u32 lane, u64 position, u64 round)
      : keys_(fill.keys),
        stream_(fill.rocrand ? 0 : lane),
        step_(fill.rocrand ? fill.lanes * Count : Count),
        offset_(position + (fill.rocrand ? lane * Count : 0) + round * step_) {}

  WHITECAP_RNG_INLINE void read(u32 (&raw)[Count]) {
    WHITECAP_RNG_UNROLL
    for (int block = 0; block < Count; block += 4) {
      const Words words = philox_words(keys_, stream_, offset_ + block);
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < 4; ++i) raw[block + i] = words.at[i];
    }
    offset_ += step_;
  }

 private:
  const RoundKeys& keys_;
  u32 stream_;
  u32 step_;
  u64 offset_;
};

/// Makes one piece of the lane that takes the fill's unit `turn`.
template <typename Engine, VendorOutput Output, typename T>
WHITECAP_RNG_INLINE void fill_lane(const VendorFill& fill, const JumpTable* table, u32 turn, u64 piece) {
  using Unit = VendorUnit<Engine, Output, T>;
  using Values = typename Unit::Values;
  const u64 round = piece * fill.rounds_per_piece;
  const u64 stride = u64{fill.lanes} * Unit::values;
  // Indices count from the first unit's first value, so the output holds [skipped, end).
  const u64 end = fill.skipped + fill.count;
  u64 index = round * stride + turn * Unit::values;
  if (index >= end) return;

  int run = fill.run_count - 1;
  while (fill.runs[run].begin > turn) --run;
  const u32 lane = fill.first_lane + turn;
  LaneReader<Engine, Unit::words> reader(fill, table, lane < fill.lanes ? lane : lane - fill.lanes,
                                         fill.runs[run].position, round);
  u32 raw[Unit::words];
  T* const output = static_cast<T*>(fill.output);
  const u64 stop = smaller(end, index + stride * fill.rounds_per_piece);
  const bool aligned = (reinterpret_cast<u64>(output) - fill.skipped * sizeof(T)) % alignof(Values) == 0;
  for (; index < stop; index += stride) {
    reader.read(raw);
    const Values unit = Unit::convert(raw, fill);
    if (Unit::values == 1 || (aligned && index >= fill.skipped && index + Unit::values <= end)) {
      *reinterpret_cast<Values*>(output + (index - fill.skipped)) = unit;
    } else {
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < Unit::values; ++i) {
        if (index + i - fill.skipped < fill.count) output[index + i - fill.skipped] = unit.at[i];
      }
    }
  }
}

}  // namespace whitecap::rng
