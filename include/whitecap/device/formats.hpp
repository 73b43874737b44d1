// The four floating-point formats: their layouts, and the values that each holds.
#pragma once

#include "whitecap/device/half.hpp"

namespace whitecap::rng {

/// These have the bits of __half and __nv_bfloat16 or hip_bfloat16.
struct Half {
  u16 bits;
};
struct BFloat16 {
  u16 bits;
};

/// `Real` does a format's arithmetic, `Bits` holds one value, and `digits` counts its significant bits.
template <typename T>
struct Format;

template <typename Type, typename Pattern, int Digits>
struct NativeFormat {
  using Real = Type;
  using Bits = Pattern;
  static constexpr int digits = Digits;
  static WHITECAP_RNG_INLINE Real narrow(Real x) { return x; }
  static WHITECAP_RNG_INLINE Real widen(Real x) { return x; }
};

template <>
struct Format<float> : NativeFormat<float, u32, 24> {};

template <>
struct Format<double> : NativeFormat<double, u64, 53> {};

template <>
struct Format<BFloat16> {
  using Real = float;
  using Bits = u16;
  static constexpr int digits = 8;
  static WHITECAP_RNG_INLINE BFloat16 narrow(float x) { return {half::to_bf16(x)}; }
  static WHITECAP_RNG_INLINE float widen(BFloat16 x) { return half::from_bf16(x.bits); }
};

template <>
struct Format<Half> {
  using Real = float;
  using Bits = u16;
  static constexpr int digits = 11;
  static WHITECAP_RNG_INLINE Half narrow(float x) { return {half::to_f16(x)}; }
  static WHITECAP_RNG_INLINE float widen(Half x) { return half::from_f16(x.bits); }
};

template <typename T>
using RealOf = typename Format<T>::Real;

/// The nearest value of format T, as a Real.
template <typename T>
WHITECAP_RNG_INLINE RealOf<T> rounded_to(double x) {
  return Format<T>::widen(Format<T>::narrow(static_cast<RealOf<T>>(x)));
}

/// The least value of format T above x, which must be one of its values.
template <typename T>
WHITECAP_RNG_INLINE RealOf<T> next_above(RealOf<T> x) {
  using Bits = typename Format<T>::Bits;
  const auto bits = bits_as<Bits>(Format<T>::narrow(x));
  return Format<T>::widen(bits_as<T>(static_cast<Bits>(x == 0 ? 1 : x > 0 ? bits + 1 : bits - 1)));
}

}  // namespace whitecap::rng
