// The elementary functions on vectors, to within a few units of the last place.
//
// Each reduces its argument to a short range and sums a Taylor series there. Arguments that would need more care, such
// as infinities, are marked as unusual and left to the C library.
#pragma once

#include "kernels/cpu/vectors/access.hpp"

namespace whitecap::kernels::cpu {
namespace {

constexpr double inverse_factorial(int n) { return n == 0 ? 1 : inverse_factorial(n - 1) / n; }
constexpr double alternating(int k) { return k % 2 == 0 ? 1 : -1; }

// Coefficient k of each series, after its leading terms.
constexpr double of_exp(int k) { return inverse_factorial(k + 2); }
constexpr double of_sin(int k) { return -alternating(k) * inverse_factorial(2 * k + 3); }
constexpr double of_cos(int k) { return -alternating(k) * inverse_factorial(2 * k + 2); }
constexpr double of_atanh(int k) { return 1.0 / (2 * k + 3); }
constexpr double of_atan(int k) { return -alternating(k) / (2 * k + 3); }

template <class T>
struct Elementary {
  using V = Vector<T>;
  using Bits = typename Types<T>::Indices;

  struct Result {
    V value;
    Bits unusual{};  ///< All ones in the lanes whose value is not to be used.
  };

  static constexpr bool wide = sizeof(T) == 8;
  static constexpr int fraction_bits = wide ? 52 : 23;
  static constexpr int bias = wide ? 1023 : 127;
  static constexpr T least_normal = wide ? 0x1p-1022 : 0x1p-126;
  static constexpr T infinity = __builtin_inf();
  static constexpr T huge = wide ? 0x1p1022 : 0x1p126;
  /// Numbers near it are 1 apart, so adding it rounds to an integer, which is then in the sum's last bits.
  static constexpr T rounder = wide ? 0x1.8p52 : 0x1.8p23;
  static constexpr double pi = 3.141592653589793;
  /// The first part is so short that its product with an exponent is exact.
  static constexpr T ln2_high = wide ? 0x1.62e42feep-1 : 0x1.62ep-1;
  static constexpr T ln2_low = wide ? 0x1.a39ef35793c76p-33 : 0x1.0bfbe8e7bcd5ep-15;

  static V all(T x) { return x - V{}; }
  static Bits sign(V x) { return Bits(x) & Bits(-V{}); }
  static V abs(V x) { return V(Bits(x) & ~Bits(-V{})); }
  static V copysign(V x, V y) { return V(Bits(abs(x)) | sign(y)); }
  static V truth(Bits holds) { return V(holds & Bits(all(1))); }
  static Bits outside(V x, T least, T most) { return ~((x >= least) & (x <= most)); }
  /// Without the lower half of its bits, so that the product of two is exact.
  static V upper_half(V x) { return V(Bits(x) & -(1 << (fraction_bits / 2 + 1))); }

  static bool any(Bits lanes_set) {
#if WHITECAP_VECTOR_BYTES == 64
    return _mm512_test_epi32_mask(__m512i(lanes_set), __m512i(lanes_set)) != 0;
#elif WHITECAP_VECTOR_BYTES == 32
    return _mm256_testz_si256(__m256i(lanes_set), __m256i(lanes_set)) == 0;
#else
    const auto halves = Types<double>::Indices(lanes_set);
    return (halves[0] | halves[1]) != 0;
#endif
  }

  template <double (*Coefficient)(int), int Terms, int K = 0>
  static V series(V x) {
    constexpr T coefficient = Coefficient(K);
    if constexpr (K + 1 == Terms) {
      return all(coefficient);
    } else {
      return series<Coefficient, Terms, K + 1>(x) * x + coefficient;
    }
  }

  static V sqrt(V x) {
    T values[lanes<T>];
    store(values, x);
    for (T& value : values) value = wide ? __builtin_sqrt(value) : __builtin_sqrtf(value);
    return load<V>(values);
  }

  static V floor(V x) {
    const V big = copysign(all(rounder / T(1.5)), x);
    const V near = (x + big) - big;
    return abs(x) < abs(big) ? copysign(near - truth(near > x), x) : x;
  }

  /// The quotient is short and the divisor is in halves, so their products are exact. Rounding may have made the
  /// quotient one too large.
  static Result fmod(V x, V y) {
    const V size = abs(y);
    const V quotient = floor(abs(x) / size);
    const V upper = upper_half(size);
    const V rest = (abs(x) - quotient * upper) - quotient * (size - upper);
    return {copysign(rest < 0 ? rest + size : rest, x), outside(quotient, 0, 1 << (fraction_bits / 2)) |
                                                            outside(size, least_normal * rounder, huge) |
                                                            outside(abs(x), 0, huge)};
  }

  static Result hypot(V x, V y) {
    const V square = x * x + y * y;
    return {sqrt(square), outside(square, least_normal * rounder, huge) & ((x != 0) | (y != 0))};
  }

  /// exp(x + tail) = 2^k · (1 + rest)
  struct Exponential {
    explicit Exponential(V x, V tail = V{}) {
      const V rounded = x * T(1.4426950408889634) + rounder;
      const V whole = rounded - rounder;
      const V r = (x - whole * ln2_high) + (tail - whole * ln2_low);
      k = Bits(rounded) - Bits(all(rounder));
      rest = r + r * r * series<of_exp, (wide ? 12 : 6)>(r);
    }

    /// In two steps, so that it overflows and underflows as it should.
    [[nodiscard]] V value() const { return (1 + rest) * two_to(k >> 1) * two_to(k - (k >> 1)); }
    [[nodiscard]] V less_one() const { return rest * two_to(k) + (two_to(k) - 1); }

    Bits k;
    V rest;
  };

  static V two_to(Bits k) { return V((k + bias) << fraction_bits); }
  static constexpr T largest_exponent = wide ? 700 : 87;

  /// A NaN passes.
  static V between(V x, T least, T most) { return x < least ? all(least) : x > most ? all(most) : x; }

  static V exp(V x) { return Exponential(between(x, -largest_exponent * T(1.25), largest_exponent * T(1.25))).value(); }

  static Result expm1(V x) {
    return {copysign(Exponential(between(x, -40, largest_exponent)).less_one(), x), x > largest_exponent};
  }

  static V tanh(V x) {
    const V e = Exponential(between(2 * abs(x), 0, 40)).less_one();
    return copysign(e / (e + 2), x);
  }

  /// With x = 2^e · (1 + f) and s = f / (2 + f), log x = e · log 2 + 2 atanh s, and atanh s = s · (1 + rest).
  struct Logarithm {
    explicit Logarithm(V x) : unusual(outside(x, least_normal, huge)) {
      const Bits k = (Bits(abs(x)) - Bits(all(0.7071067811865476))) >> fraction_bits;
      e = V(k + Bits(all(rounder))) - rounder;
      f = V(Bits(abs(x)) - (k << fraction_bits)) - 1;
      s = f / (2 + f);
      rest = s * s * series<of_atanh, (wide ? 11 : 5)>(s * s);
    }

    /// 2s = f − s·f, and f is exact.
    [[nodiscard]] V plus(V small) const { return e * ln2_high + (f + (e * ln2_low + small - s * (f - 2 * rest))); }

    Bits unusual;
    V e;
    V f;
    V s;
    V rest;
  };

  static Result log(V x) {
    const Logarithm of(x);
    return {x == 0 ? all(-infinity) : of.plus(V{}), of.unusual & (x != 0)};
  }

  /// In another base. A power of the base must give a whole number, so results near one are unusual.
  static Result scaled_log(V x, T factor) {
    const Result natural = log(x);
    const V y = natural.value * factor;
    return {y, natural.unusual | (abs(y - ((y + rounder) - rounder)) < abs(y) * (8 / rounder))};
  }

  static Result log1p(V x) {
    const V sum = 1 + x;
    const Logarithm of(sum);
    return {copysign(of.plus((x - (sum - 1)) / sum), x), of.unusual};
  }

  /// exp(y · log x), where the logarithm and the product are each the sum of a head and a tail.
  static Result pow(V x, V y) {
    const Logarithm of(x);
    const V s = upper_half(of.s);
    const V s_tail = (((of.f - 2 * s) - s * upper_half(of.f)) - s * (of.f - upper_half(of.f))) / (2 + of.f);
    const V small = of.e * ln2_low + 2 * (s_tail + of.s * of.rest);
    const V head = upper_half(of.e * ln2_high + 2 * s + small);
    const V tail = ((of.e * ln2_high - head) + 2 * s) + small;
    const V product = upper_half(y) * head;
    const V rest = (y - upper_half(y)) * head + y * tail;
    const V sum = product + rest;
    const V exponent = between(sum, -largest_exponent, largest_exponent);
    const Bits vanishes = (Bits(x) == 0) & (y > 0);
    return {vanishes ? x : Exponential(exponent, (product - sum) + rest).value(),
            (of.unusual | outside(y, -64, 64) | (exponent != sum)) & ~vanishes};
  }

  /// x less that many quarter turns. The parts of π/2 have 33 bits, so their products with the count are exact.
  static V reduced(V x, V quarters) {
    if constexpr (wide) {
      return x - quarters * 0x1.921fb544p0 - quarters * 0x1.0b4611a6p-34 - quarters * 0x1.3198a2e037073p-69;
    } else {
      using Wide [[gnu::vector_size(2 * vector_bytes)]] = double;
      const Wide count = __builtin_convertvector(quarters, Wide);
      return __builtin_convertvector(
          __builtin_convertvector(x, Wide) - count * 0x1.921fb544p0 - count * 0x1.0b4611a626331p-34, V);
    }
  }

  /// The sine of |x| plus some quarter turns.
  template <int Quarters>
  static Result sine(V x) {
    const V rounded = abs(x) * T(2 / pi) + rounder;
    const V r = reduced(abs(x), rounded - rounder);
    const V square = r * r;
    const Bits quarter = Bits(rounded) + Quarters;
    const V value = (quarter & 1) == 0 ? r + r * square * series<of_sin, (wide ? 8 : 4)>(square)
                                       : 1 + square * series<of_cos, (wide ? 8 : 5)>(square);
    return {V(Bits(value) ^ sign(V(quarter << (8 * sizeof(T) - 2))) ^ (Quarters == 0 ? sign(x) : Bits{})),
            outside(x, -0x1p20, 0x1p20)};
  }

  /// The angle from the nearest of an axis and a diagonal has a tangent of at most √2 − 1.
  static Result atan2(V y, V x) {
    const Bits steep = abs(y) > abs(x);
    const V most = steep ? abs(y) : abs(x);
    const V least = steep ? abs(x) : abs(y);
    const Bits diagonal = least > most * T(0.41421356237309503);
    const V t = (diagonal ? least - most : least) / (diagonal ? least + most : most == 0 ? all(1) : most);
    V angle = truth(diagonal) * T(pi / 4) + (t + t * t * t * series<of_atan, (wide ? 20 : 8)>(t * t));
    angle = steep ? T(pi / 2) - angle : angle;
    return {copysign(Bits(x) < 0 ? T(pi) - angle : angle, y), outside(most + least, 0, huge)};
  }
};

}  // namespace
}  // namespace whitecap::kernels::cpu
