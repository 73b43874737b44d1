// MRG32k3a (L'Ecuyer, 1999): the difference of two recurrences of order three. Streams are 2^76 words apart.
#pragma once

#include "whitecap/device/recurrence.hpp"

namespace whitecap::rng {

/// Three terms of s[n + 3] = A2 s[n + 2] + A1 s[n + 1] - A0 s[n] modulo 2^32 - Deficit, oldest first. The same three
/// numbers also serve as the coefficients of a jump, lowest degree first.
template <u32 Deficit, u32 A0, u32 A1, u32 A2>
struct Residues {
  static constexpr u32 modulus = 0 - Deficit;

  u32 s0, s1, s2;

  /// Keeps the residue and shrinks the number, because 2^32 is congruent to Deficit.
  static WHITECAP_RNG_INLINE u64 fold(u64 x) { return u64{high_word(x)} * Deficit + low_word(x); }

  /// For x whose high word times Deficit is below 2^31.
  static WHITECAP_RNG_INLINE u32 finish(u64 x) {
    const u32 excess = high_word(x) * Deficit;
    const u32 sum = low_word(x) + excess;
    return sum + Deficit < excess + Deficit ? sum + Deficit : sum;
  }

  static WHITECAP_RNG_INLINE u32 reduce(u64 x) { return finish(fold(x)); }

  [[nodiscard]] WHITECAP_RNG_INLINE Residues stepped() const {
    const u64 sum = u64{A2} * s2 + u64{A1} * s1 + u64{A0} * (modulus - s0);
    return {s1, s2, Deficit < 512 ? finish(sum) : reduce(sum)};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE Residues times_x() const {
    return {reduce(u64{modulus - A0} * s2), reduce(u64{A1} * s2 + s0), reduce(u64{A2} * s2 + s1)};
  }

  /// s0 a + s1 b + s2 c.
  [[nodiscard]] WHITECAP_RNG_INLINE Residues combine(Residues a, Residues b, Residues c) const {
    return {dot(a.s0, b.s0, c.s0), dot(a.s1, b.s1, c.s1), dot(a.s2, b.s2, c.s2)};
  }

  [[nodiscard]] WHITECAP_RNG_INLINE u32 dot(u32 a, u32 b, u32 c) const {
    return finish(fold(u64{s0} * a) + fold(u64{s1} * b) + fold(u64{s2} * c));
  }

  [[nodiscard]] WHITECAP_RNG_INLINE Residues times(Residues p) const {
    return combine(p, p.times_x(), p.times_x().times_x());
  }

  [[nodiscard]] WHITECAP_RNG_INLINE Residues applied_to(Residues state) const {
    return combine(state, state.stepped(), state.stepped().stepped());
  }

  /// Never zero, so no seed is degenerate.
  static WHITECAP_RNG_INLINE u32 nonzero(u32 word) { return word % (modulus - 1) + 1; }
};

struct Mrg32k3a {
  static constexpr u32 id = 2;
  static constexpr const char* name = "mrg32k3a";
  static constexpr bool counter_based = false;
  static constexpr u32 words_a_jump = 512;  ///< So many words are worth a jump to them.

  using First = Residues<209, 810728, 1403580, 0>;
  using Second = Residues<22853, 1370589, 0, 527612>;

  struct Jump {
    First x;
    Second y;

    static WHITECAP_RNG_INLINE Jump word() { return {{0, 1, 0}, {0, 1, 0}}; }
    static WHITECAP_RNG_INLINE Jump stream() {
      return {{82758667, 1871391091, 4127413238}, {1511326704, 3759209742, 1610795712}};
    }
    [[nodiscard]] WHITECAP_RNG_INLINE Jump then(Jump other) const { return {x.times(other.x), y.times(other.y)}; }
  };

  First x;
  Second y;

  Mrg32k3a() = default;

  WHITECAP_RNG_INLINE Mrg32k3a(u64 seed, u64 stream, u64 offset) {
    const u64 a = hash_seed(seed, 0);
    const u64 b = hash_seed(seed, 1);
    const u64 c = hash_seed(seed, 2);
    x = {First::nonzero(low_word(a)), First::nonzero(low_word(b)), First::nonzero(low_word(c))};
    y = {Second::nonzero(high_word(a)), Second::nonzero(high_word(b)), Second::nonzero(high_word(c))};
    move_to(*this, stream, offset);
  }

  /// L'Ecuyer's output, from 1 to the first modulus.
  WHITECAP_RNG_INLINE u32 raw() {
    x = x.stepped();
    y = y.stepped();
    return x.s2 - y.s2 + (x.s2 > y.s2 ? 0 : First::modulus);
  }

  /// The raw values miss 209 words at the ends, which would cut a tail short. This spaces the gaps evenly instead.
  static WHITECAP_RNG_INLINE u32 spread(u32 raw) { return raw - 1 + high_word(u64{raw - 1} * 210); }

  WHITECAP_RNG_INLINE u32 operator()() { return spread(raw()); }

  WHITECAP_RNG_INLINE void discard(u64 words) { jump_repeatedly(*this, Jump::word(), words); }

  WHITECAP_RNG_INLINE void jump(const Jump& jump) {
    x = jump.x.applied_to(x);
    y = jump.y.applied_to(y);
  }
};

}  // namespace whitecap::rng
