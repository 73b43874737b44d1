// Conversions between f32 and the two 16-bit formats, in integer arithmetic so that every compiler has them.
#pragma once

#include <bit>
#include <cstdint>

namespace whitecap::kernels {

inline float from_bf16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

/// Rounds to nearest even. A NaN stays a NaN.
inline std::uint16_t to_bf16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if ((bits & 0x7fffffff) > 0x7f800000) return static_cast<std::uint16_t>(bits >> 16 | 0x40);
  return static_cast<std::uint16_t>((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

inline float from_f16(std::uint16_t bits) {
  const std::uint32_t magnitude = bits & 0x7fffU;
  std::uint32_t wide = (magnitude << 13) + ((127 - 15) << 23);
  if (magnitude >= 0x7c00) wide |= 0x7f800000;
  if (magnitude < 0x400) wide = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return std::bit_cast<float>(wide | (bits & 0x8000U) << 16);
}

/// Rounds to nearest even, and to infinity from 65520 on. A NaN stays a NaN.
inline std::uint16_t to_f16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7fffffff;
  std::uint32_t narrow = (magnitude - ((127 - 15) << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  // Floats in [0.5, 1) are 2^-24 apart, as f16's subnormals are, so the addition does the rounding.
  if (magnitude < 0x38800000) narrow = std::bit_cast<std::uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff;
  if (magnitude >= 0x47800000) narrow = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
  return static_cast<std::uint16_t>(narrow | (bits >> 16 & 0x8000));
}

}  // namespace whitecap::kernels
