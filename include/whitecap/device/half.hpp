// Conversions between f32 and the two 16-bit formats, in integer arithmetic so that every compiler has them.
#pragma once

#include "whitecap/device/portable.hpp"

namespace whitecap::half {

using rng::bits_as;
using rng::u16;
using rng::u32;

WHITECAP_RNG_INLINE float from_bf16(u16 bits) { return bits_as<float>(u32{bits} << 16); }

/// Rounds to nearest even. A NaN stays a NaN.
WHITECAP_RNG_INLINE u16 to_bf16(float value) {
  const auto bits = bits_as<u32>(value);
  return static_cast<u16>((bits & 0x7fffffff) > 0x7f800000 ? bits >> 16 | 0x40
                                                           : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

WHITECAP_RNG_INLINE float from_f16(u16 bits) {
  const u32 size = bits & 0x7fffU;
  u32 wide = (size << 13) + ((127 - 15) << 23);
  if (size >= 0x7c00) wide |= 0x7f800000;
  if (size < 0x400) wide = bits_as<u32>(static_cast<float>(size) * 0x1p-24F);
  return bits_as<float>(wide | (bits & 0x8000U) << 16);
}

/// Rounds to nearest even, and to infinity from 65520 on. A NaN stays a NaN.
WHITECAP_RNG_INLINE u16 to_f16(float value) {
#ifdef __CUDA_ARCH__
  u16 narrow;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow) : "f"(value));
  return narrow;
#else
  const auto bits = bits_as<u32>(value);
  const u32 size = bits & 0x7fffffff;
  u32 narrow = (size - ((127 - 15) << 23) + 0xfff + (size >> 13 & 1)) >> 13;
  // Floats in [0.5, 1) are 2^-24 apart, as f16's subnormals are, so the addition does the rounding.
  if (size < 0x38800000) narrow = bits_as<u32>(bits_as<float>(size) + 0.5F) & 0x7ff;
  if (size >= 0x47800000) narrow = size > 0x7f800000 ? 0x7e00 : 0x7c00;
  return static_cast<u16>(narrow | (bits >> 16 & 0x8000));
#endif
}

}  // namespace whitecap::half
