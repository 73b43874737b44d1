// cuRAND's and rocRAND's output formulas, and one lane's share of a fill in their orderings. Host and device code.
//
// Their generators deal units of work round-robin to a fixed number of lanes, and lane t reads stream t.
#pragma once

#include "rng/origin.hpp"
#include "whitecap/device/functions.hpp"

namespace whitecap::rng {

enum class VendorOutput : u8 { words, uniform, normal };

/// Consecutive lanes that stand at the same word of their streams.
struct LaneRun {
  u64 position;
  u32 begin;  ///< Counted from the lane that takes the fill's first unit.
};

/// The part of a fill that lanes [runs[0].begin, end) make. Each lane's rounds are cut into pieces.
struct VendorFill {
  static constexpr int max_runs = 64;

  void* output;
  u64 count;
  u32 skipped;  ///< The first unit's values that an earlier fill gave out.
  u32 lanes;
  u32 first_lane;
  u32 end;
  u32 slots;  ///< The threads that share a lane.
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

  [[nodiscard]] WHITECAP_RNG_INLINE u32 first_slot() const { return runs[0].begin * slots; }
  [[nodiscard]] WHITECAP_RNG_INLINE u32 slot_count() const { return end * slots - first_slot(); }
};

/// The vendors' conversions of raw words, for XORWOW and Philox or for MRG32k3a.
template <bool Mrg>
struct VendorFormulas {
  static constexpr double mrg_norm = 2.3283065498378288e-10;

  bool rocrand;

  [[nodiscard]] WHITECAP_RNG_INLINE u32 word(u32 raw) const {
    if constexpr (!Mrg) return raw;
    return low_word(static_cast<u64>((raw - (rocrand ? 1 : 0)) * (rocrand ? 1.000000048661607 : 1.000000048662)));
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

/// What a lane makes in one turn is a unit: a value, a pair of normal values, or with Philox four values of any kind.
/// A thread makes a slot, which is the unit or, to keep each store to 16 bytes, half of it.
template <typename Engine, VendorOutput Output, typename T>
struct VendorSlot {
  static constexpr bool philox = Engine::id == Philox::id;
  static constexpr bool mrg = Engine::id == Mrg32k3a::id;
  static constexpr int words_per_value = mrg ? 1 : sizeof(T) / 4;
  static constexpr int per_unit = philox ? words_per_value : 1;
  static constexpr int values = philox ? 4 / per_unit : Output == VendorOutput::normal ? 2 : 1;
  static constexpr int words = values * words_per_value;

  struct alignas(values * sizeof(T)) Values {
    T at[values];
  };

  static WHITECAP_RNG_INLINE Values convert(const u32* raw, const VendorFill& fill) {
    const VendorFormulas<mrg> formulas{fill.rocrand};
    Values slot;
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < values; ++i) {
      if constexpr (Output == VendorOutput::words) slot.at[i] = formulas.word(raw[i]);
      if constexpr (Output == VendorOutput::uniform) formulas.uniform(raw + i * words_per_value, slot.at[i]);
      if constexpr (Output == VendorOutput::normal) formulas.for_normal(raw + i * words_per_value, slot.at[i]);
    }
    if constexpr (Output == VendorOutput::normal) {
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < values; i += 2) {
        const T radius = square_root(fused(T{-2}, logarithm(slot.at[i]), T{0}));
        const SineCosine<T> angle = sine_cosine(slot.at[i + 1]);
        slot.at[i] = radius * angle.sine;
        slot.at[i + 1] = radius * angle.cosine;
      }
    }
    if constexpr (Output != VendorOutput::words) {
      WHITECAP_RNG_UNROLL
      for (T& value : slot.at) value = fused(value, static_cast<T>(fill.scale), static_cast<T>(fill.shift));
      if (Output == VendorOutput::normal && fill.exponentiate) {
        WHITECAP_RNG_UNROLL
        for (T& value : slot.at) value = exponential(value);
      }
    }
    return slot;
  }
};

/// Reads the words of a lane's slot in successive rounds, from the one at `position`.
template <typename Engine, typename Slot>
class LaneReader {
 public:
  WHITECAP_RNG_INLINE LaneReader(const VendorFill& fill, const JumpTable* table, u32 lane, u64 position, u64 round)
      : engine_(bits_as<Engine>(fill.state)) {
    jump_by(engine_, table->streams, lane);
    jump_by(engine_, table->words, position - fill.base + round * Slot::words);
  }

  [[nodiscard]] static WHITECAP_RNG_INLINE bool simple(u32 /*rounds*/) { return true; }

  template <bool Simple>
  WHITECAP_RNG_INLINE Words read() {
    Words raw{};
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < Slot::words; ++i) {
      if constexpr (Slot::mrg) {
        raw.at[i] = engine_.raw();
      } else {
        raw.at[i] = engine_();
      }
    }
    return raw;
  }

 private:
  Engine engine_;
};

/// rocRAND's Philox has no lanes: its units follow each other in stream 0.
template <typename Slot>
class LaneReader<Philox, Slot> {
 public:
  WHITECAP_RNG_INLINE LaneReader(const VendorFill& fill, const JumpTable* /*table*/, u32 lane, u64 position, u64 round)
      : keys_(fill.keys),
        stream_(fill.rocrand ? 0 : lane),
        phase_(position % 4),
        step_((fill.rocrand ? fill.lanes : 1) * Slot::per_unit),
        counter_(position / 4 + (fill.rocrand ? lane * Slot::per_unit : 0) + round * step_) {}

  /// Whether each of so many reads is one whole block, and none changes the counter's high word.
  [[nodiscard]] WHITECAP_RNG_INLINE bool simple(u32 rounds) const {
    return phase_ == 0 && high_word(counter_ + u64{rounds} * step_) == high_word(counter_);
  }

  template <bool Simple>
  WHITECAP_RNG_INLINE Words read() {
    Words raw = philox_block(keys_, counter_, stream_);
    if (!Simple && phase_ != 0) raw = straddling(raw, philox_block(keys_, counter_ + 1, stream_), phase_);
    counter_ = Simple ? joined(low_word(counter_) + step_, high_word(counter_)) : counter_ + step_;
    return raw;
  }

 private:
  const RoundKeys& keys_;
  u32 stream_;
  u32 phase_;
  u32 step_;
  u64 counter_;
};

/// Makes one piece of a slot. Slots count from the fill's first unit.
template <typename Engine, VendorOutput Output, typename T>
WHITECAP_RNG_INLINE void fill_lane(const VendorFill& fill, const JumpTable* table, u32 slot, u64 piece) {
  using Slot = VendorSlot<Engine, Output, T>;
  using Values = typename Slot::Values;
  const u64 round = piece * fill.rounds_per_piece;
  const u32 stride = fill.lanes * Slot::per_unit * Slot::values;
  // Indices count from the first unit's first value, so the output holds [skipped, end).
  const u64 end = fill.skipped + fill.count;
  u64 index = round * stride + slot * Slot::values;
  if (index >= end) return;

  const u32 turn = slot / Slot::per_unit;
  int run = fill.run_count - 1;
  while (fill.runs[run].begin > turn) --run;
  const u32 lane = fill.first_lane + turn;
  LaneReader<Engine, Slot> reader(fill, table, lane < fill.lanes ? lane : lane - fill.lanes,
                                  fill.runs[run].position + slot % Slot::per_unit * Slot::words, round);
  T* const output = static_cast<T*>(fill.output);
  const u64 last = index + u64{stride} * (fill.rounds_per_piece - 1);
  const bool aligned = (reinterpret_cast<u64>(output) - fill.skipped * sizeof(T)) % alignof(Values) == 0;
  if (aligned && index >= fill.skipped && last + Slot::values <= end && reader.simple(fill.rounds_per_piece)) {
    T* next = output + (index - fill.skipped);
    for (u32 left = fill.rounds_per_piece; left != 0; --left, next += stride) {
      *reinterpret_cast<Values*>(next) = Slot::convert(reader.template read<true>().at, fill);
    }
    return;
  }
  for (; index <= last && index < end; index += stride) {
    const Values values = Slot::convert(reader.template read<false>().at, fill);
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < Slot::values; ++i) {
      if (index + i - fill.skipped < fill.count) output[index + i - fill.skipped] = values.at[i];
    }
  }
}

}  // namespace whitecap::rng
