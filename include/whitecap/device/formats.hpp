// The four floating-point formats: their layouts, and rounding to the two of 16 bits.
#pragma once

#include "whitecap/device/portable.hpp"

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

/// Drops the low `count` bits, rounding to nearest even.
WHITECAP_RNG_INLINE u32 round_off(u32 bits, u32 count) {
  return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1)) >> count;
}

template <>
struct Format<BFloat16> {
  using Real = float;
  using Bits = u16;
  static constexpr int digits = 8;
  static WHITECAP_RNG_INLINE BFloat16 narrow(float x) { return {static_cast<u16>(round_off(bits_as<u32>(x), 16))}; }
  static WHITECAP_RNG_INLINE float widen(BFloat16 x) { return bits_as<float>(u32{x.bits} << 16); }
};

template <>
struct Format<Half> {
  using Real = float;
  using Bits = u16;
  static constexpr int digits = 11;
  static constexpr u32 rebias = (127 - 15) << 23;

  static WHITECAP_RNG_INLINE Half narrow(float x) {
#ifdef __CUDA_ARCH__
    Half half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(x));
    return half;
#else
    const float size = magnitude(x);
    // Adding 2^23 leaves a subnormal's count of 2^-24 in the low bits.
    const u32 rounded = size < 0x1p-14F ? bits_as<u32>(fused(size, 0x1p24F, 0x1p23F)) & 0xffff
                                        : smaller(round_off(bits_as<u32>(size) - rebias, 13), 0x7c00U);
    return {static_cast<u16>(rounded | (bits_as<u32>(x) >> 16 & 0x8000))};
#endif
  }

  /// Infinity becomes 65536.
  static WHITECAP_RNG_INLINE float widen(Half x) {
    const u32 size = x.bits & 0x7fffU;
    const float wide = size < 0x400 ? static_cast<float>(size) * 0x1p-24F : bits_as<float>((size << 13) + rebias);
    return x.bits == size ? wide : -wide;
  }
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
