// The few primitives that give the same bits under host compilers, nvcc, hipcc, NVRTC and hiprtc, with no includes.
//
// Code built on them keeps one rule: a product never feeds a plain sum. Contraction then has nothing to fuse.
#pragma once

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define WHITECAP_RNG_INLINE __device__ __forceinline__
#define WHITECAP_RNG_RARE __device__ __attribute__((noinline)) inline
#elif defined(__CUDACC__) || defined(__HIP__)
#define WHITECAP_RNG_INLINE __host__ __device__ inline __attribute__((always_inline))
#define WHITECAP_RNG_RARE __host__ __device__ __attribute__((noinline)) inline
#else
#define WHITECAP_RNG_INLINE inline
#define WHITECAP_RNG_RARE __attribute__((noinline)) inline
#endif

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define WHITECAP_RNG_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define WHITECAP_RNG_UNROLL
#else
#define WHITECAP_RNG_UNROLL _Pragma("GCC unroll 32")
#endif

namespace whitecap::rng {

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using u64 = unsigned long long;
using i64 = long long;

template <typename To, typename From>
WHITECAP_RNG_INLINE To bits_as(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __CUDACC_RTC__
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

/// a b + c, rounded once.
#ifdef __CUDA_ARCH__
WHITECAP_RNG_INLINE float fused(float a, float b, float c) { return __fmaf_rn(a, b, c); }
WHITECAP_RNG_INLINE double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
WHITECAP_RNG_INLINE float magnitude(float x) { return fabsf(x); }
#else
WHITECAP_RNG_INLINE float fused(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WHITECAP_RNG_INLINE double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
WHITECAP_RNG_INLINE float magnitude(float x) { return __builtin_fabsf(x); }
#endif

template <typename T>
WHITECAP_RNG_INLINE T smaller(T a, T b) {
  return a < b ? a : b;
}

template <typename T>
WHITECAP_RNG_INLINE T larger(T a, T b) {
  return a > b ? a : b;
}

#ifdef __CUDA_ARCH__
WHITECAP_RNG_INLINE float smaller(float a, float b) { return fminf(a, b); }
WHITECAP_RNG_INLINE float larger(float a, float b) { return fmaxf(a, b); }
#endif

/// Horner's rule, constant term first.
template <typename Real, typename... Rest>
WHITECAP_RNG_INLINE Real polynomial([[maybe_unused]] Real x, Real constant, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return constant;
  } else {
    return fused(polynomial(x, rest...), x, constant);
  }
}

WHITECAP_RNG_INLINE u32 low_word(u64 x) { return static_cast<u32>(x); }
WHITECAP_RNG_INLINE u32 high_word(u64 x) { return static_cast<u32>(x >> 32); }
WHITECAP_RNG_INLINE u64 joined(u32 low, u32 high) { return u64{high} << 32 | low; }

/// Rounded to nearest.
WHITECAP_RNG_INLINE float to_real(u32 x) { return static_cast<float>(x); }
WHITECAP_RNG_INLINE double to_real(u64 x) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__)
  // Only AVX-512 has the instruction. Each half is placed in a fraction exactly, and their sum rounds once.
  const double high = bits_as<double>(x >> 32 | 0x4530000000000000) - (0x1p84 + 0x1p52);
  return high + bits_as<double>((x & 0xffffffff) | 0x4330000000000000);
#else
  return static_cast<double>(x);
#endif
}

WHITECAP_RNG_INLINE u64 wide_product(u32 a, u32 b) {
#if defined(__CUDA_ARCH__) && defined(WHITECAP_RNG_REPEATED_BLOCKS)
  return joined(a * b, __umulhi(a, b));  // NVRTC merges equal blocks only if they have no assembly.
#elif defined(__CUDA_ARCH__)
  u64 product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));  // Else it becomes a longer 64-bit multiplication.
  return product;
#else
  return u64{a} * b;
#endif
}

}  // namespace whitecap::rng
