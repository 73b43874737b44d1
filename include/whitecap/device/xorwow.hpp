// XORWOW (Marsaglia, 2003): a 160-bit xorshift recurrence plus a counter. Streams are 2^67 words apart.
#pragma once

#include "whitecap/device/recurrence.hpp"

namespace whitecap::rng {

struct Xorwow {
  static constexpr u32 id = 1;
  static constexpr const char* name = "xorwow";
  static constexpr bool counter_based = false;
  static constexpr u32 words_a_jump = 1024;  ///< So many words are worth a jump to them.
  static constexpr u32 increment = 362437;

  struct Jump {
    u32 terms[5];  ///< A polynomial over GF(2), lowest degree first.
    u32 steps;     ///< Modulo 2^32, for the counter.

    static WHITECAP_RNG_INLINE Jump word() { return {{2, 0, 0, 0, 0}, 1}; }
    static WHITECAP_RNG_INLINE Jump stream() {
      return {{0x26294934, 0x77bbc248, 0x1a87dad0, 0x930052d4, 0x947e6dd2}, 0};
    }

    [[nodiscard]] WHITECAP_RNG_INLINE Jump then(Jump other) const {
      Jump product{{}, steps + other.steps};
      combine(other.terms, product.terms, [](u32(&p)[5]) {
        // Times x. The characteristic polynomial is x^160 plus these terms.
        const u32 carry = 0 - (p[4] >> 31);
        p[4] = (p[4] << 1 | p[3] >> 31) ^ (carry & 0x00000f0e);
        p[3] = (p[3] << 1 | p[2] >> 31) ^ (carry & 0x0f3c0035);
        p[2] = (p[2] << 1 | p[1] >> 31) ^ (carry & 0x00062121);
        p[1] = (p[1] << 1 | p[0] >> 31) ^ (carry & 0x08610030);
        p[0] = p[0] << 1 ^ (carry & 0x00060001);
      });
      return product;
    }

    /// Steps `state` 160 times, and adds to `sum` each state whose term is set.
    template <typename Step>
    WHITECAP_RNG_INLINE void combine(u32 (&state)[5], u32 (&sum)[5], Step step) const {
      Jump rest = *this;
      for (int word = 0; word < 5; ++word) {
        WHITECAP_RNG_UNROLL
        for (int bit = 0; bit < 32; ++bit) {
          const u32 mask = static_cast<int>(rest.terms[0] << (31 - bit)) >> 31;
          WHITECAP_RNG_UNROLL
          for (int i = 0; i < 5; ++i) sum[i] ^= state[i] & mask;
          step(state);
        }
        rest = {{rest.terms[1], rest.terms[2], rest.terms[3], rest.terms[4], 0}, 0};
      }
    }
  };

  u32 v[5];
  u32 counter;

  Xorwow() = default;

  /// Two outputs of a bijection cannot both be 0, so no seed gives the all-zero state.
  WHITECAP_RNG_INLINE Xorwow(u64 seed, u64 stream, u64 offset) {
    const u64 a = hash_seed(seed, 0);
    const u64 b = hash_seed(seed, 1);
    const u64 c = hash_seed(seed, 2);
    v[0] = low_word(a);
    v[1] = high_word(a);
    v[2] = low_word(b);
    v[3] = high_word(b);
    v[4] = low_word(c);
    counter = high_word(c);
    move_to(*this, stream, offset);
  }

  WHITECAP_RNG_INLINE u32 operator()() {
    xorshift(v);
    counter += increment;
    return v[4] + counter;
  }

  WHITECAP_RNG_INLINE void discard(u64 words) { jump_repeatedly(*this, Jump::word(), words); }

  WHITECAP_RNG_INLINE void jump(const Jump& jump) {
    u32 sum[5] = {};
    jump.combine(v, sum, [](u32(&state)[5]) { xorshift(state); });
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < 5; ++i) v[i] = sum[i];
    counter += jump.steps * increment;
  }

 private:
  static WHITECAP_RNG_INLINE void xorshift(u32 (&state)[5]) {
    const u32 t = state[0] ^ state[0] >> 2;
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < 4; ++i) state[i] = state[i + 1];
    state[4] ^= state[4] << 4 ^ t ^ t << 1;
  }
};

}  // namespace whitecap::rng
