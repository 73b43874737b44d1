// The engines' own words by way of f64 arithmetic, for NVIDIA cards that have it at half the rate of f32. There an
// f64 product is quicker than the high half of an integer one, and the f64 units are otherwise idle. Host and device
// code.
//
// An integer below 2^53, read as a double, is that many times 2^-1074, and all doubles so small are whole multiples of
// it. So nothing is converted, sums are exact, and a product that is rounded down is the floor of the real one.
#pragma once

#include "rng/dense.hpp"
#include "rng/origin.hpp"

namespace whitecap::rng {

WHITECAP_RNG_INLINE double as_multiple(u64 integer) { return bits_as<double>(integer); }
WHITECAP_RNG_INLINE u32 word_in(double multiple) { return low_word(bits_as<u64>(multiple)); }

/// A host must set its rounding mode to downward. Only the tests run this there.
WHITECAP_RNG_INLINE double floor_of_product(double multiple, double factor) {
#ifdef __CUDA_ARCH__
  return __dmul_rd(multiple, factor);
#else
  return multiple * factor;
#endif
}

/// The integer with its low word changed by an exclusive or.
WHITECAP_RNG_INLINE u64 with_flips(u64 integer, u32 first, u32 second) {
#ifdef __CUDA_ARCH__
  // Written so, the word stays in its register, beside the high word that is already 0.
  asm("{.reg .b32 a, b; mov.b64 {a, b}, %0; lop3.b32 a, %1, %2, a, 0x96; mov.b64 %0, {a, b};}"
      : "+l"(integer)
      : "r"(first), "r"(second));
  return integer;
#else
  return integer ^ first ^ second;
#endif
}

/// Philox's blocks for counters that differ only in their first word. What the other three words give the first rounds
/// is folded into those rounds' keys. Every thread of a wave must make one.
class PhiloxInF64 {
 public:
  WHITECAP_RNG_INLINE PhiloxInF64(const RoundKeys& keys, u32 second_word, u64 stream) : keys_(keys) {
    const u64 q = wide_product(low_word(stream), second_multiplier);
    const u64 p = wide_product(high_word(q) ^ second_word ^ keys.halves[0][0], first_multiplier);
    keys_.halves[0][1] = kept(keys.halves[0][1] ^ high_word(stream));
    keys_.halves[1][0] = kept(keys.halves[1][0] ^ low_word(q));
    keys_.halves[1][1] = kept(keys.halves[1][1] ^ high_word(p));
    keys_.halves[2][1] = kept(keys.halves[2][1] ^ low_word(p));
  }

  WHITECAP_RNG_INLINE Words operator()(u32 first_word) const {
    const u64 product = wide_product(first_word, first_multiplier);
    // The words that are multiplied stay in 64 bits, so that no high word need be cleared.
    u64 multiplied[2] = {0, high_word(product) ^ keys_.halves[0][1]};
    u32 others[2] = {0, low_word(product)};
    WHITECAP_RNG_UNROLL
    for (u32 round = 1; round < 10; ++round) {
      const u64 before[2] = {multiplied[0], multiplied[1]};
      WHITECAP_RNG_UNROLL
      for (u32 i = 0; i < 2; ++i) {
        const u32 multiplier = i == 1 ? first_multiplier : second_multiplier;
        if (round == i) {  // Its product is in the keys.
          multiplied[i] = others[i] ^ keys_.halves[round][i];
        } else {
          const double high = floor_of_product(as_multiple(before[1 - i]), multiplier * 0x1p-32);
          multiplied[i] = with_flips(bits_as<u64>(high), others[i], keys_.halves[round][i]);
        }
        others[i] = low_word(before[1 - i]) * multiplier;
      }
    }
    return {{low_word(multiplied[0]), others[0], low_word(multiplied[1]), others[1]}};
  }

 private:
  RoundKeys keys_;
};

/// Continues an Mrg32k3a.
class Mrg32k3aInF64 {
 public:
  WHITECAP_RNG_INLINE explicit Mrg32k3aInF64(const Mrg32k3a& engine)
      : x_{as_multiple(engine.x.s0), as_multiple(engine.x.s1), as_multiple(engine.x.s2)},
        y_{as_multiple(engine.y.s0), as_multiple(engine.y.s1), as_multiple(engine.y.s2)} {}

  /// The reciprocals are rounded up, by so little that no quotient of these sums is wrong, with one exception. A
  /// negative multiple of the first modulus leaves that modulus instead of 0, which serves as well.
  WHITECAP_RNG_INLINE u32 operator()() {
    constexpr u32 m1 = Mrg32k3a::First::modulus;
    constexpr u32 m2 = Mrg32k3a::Second::modulus;
    const u32 x = push(x_, fused(x_[1], 1403580.0, x_[0] * -810728.0), m1, 0x1.000000d10000bp-32);
    const double positive = fused(y_[0], -1370589.0, as_multiple(u64{1370589} * m2));
    const u32 y = push(y_, fused(y_[2], 527612.0, positive), m2, 0x1.000059451f212p-32);
    // As Mrg32k3a::spread.
    return word_in(floor_of_product(as_multiple(x - y + (x > y ? 0 : m1) - 1), 1 + 210 * 0x1p-32));
  }

 private:
  static WHITECAP_RNG_INLINE u32 push(double (&terms)[3], double sum, double modulus, double reciprocal) {
    terms[0] = terms[1];
    terms[1] = terms[2];
    terms[2] = fused(floor_of_product(sum, reciprocal), -modulus, sum);
    return word_in(terms[2]);
  }

  double x_[3];
  double y_[3];
};

/// The form of a linear engine that is quickest where f64 is.
template <typename Engine>
WHITECAP_RNG_INLINE Engine in_f64(const Engine& engine) {
  return engine;
}

WHITECAP_RNG_INLINE Mrg32k3aInF64 in_f64(const Mrg32k3a& engine) { return Mrg32k3aInF64(engine); }

}  // namespace whitecap::rng
