// The benchmark's inputs, and how it reads results. This text is compiled for the CPU with the benchmark, and for a GPU
// at run time.
#ifndef WHITECAP_BENCH_VALUES_HPP
#define WHITECAP_BENCH_VALUES_HPP

#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
#define WHITECAP_VALUES __device__ inline
#else
#include <cmath>
#define WHITECAP_VALUES inline
#endif

namespace whitecap::bench {

using Count = unsigned long long;

/// As whitecap_precision, whose header a GPU's compiler does not see.
enum class Format : unsigned char { f32, f64, f16, bf16 };

/// The bits after the point in a 16-bit format.
WHITECAP_VALUES int fraction_bits(Format format) { return format == Format::f16 ? 10 : 7; }

/// Writes noise from SplitMix64's finaliser of the index: on [-1, 1), or in 16 bits with a magnitude on [1/2, 1).
WHITECAP_VALUES void put_noise(void* array, Count i, Format format) {
  Count bits = (i + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  bits ^= bits >> 31;
  const double value = static_cast<double>(static_cast<long long>(bits)) / 9223372036854775808.0;
  if (format == Format::f64) {
    static_cast<double*>(array)[i] = value;
  } else if (format == Format::f32) {
    static_cast<float*>(array)[i] = static_cast<float>(value);
  } else {
    static_cast<unsigned short*>(array)[i] =
        format == Format::f16 ? (bits & 0x83ff) | 0x3800 : (bits & 0x807f) | 0x3f00;
  }
}

/// A 16-bit infinity or NaN reads as a number beyond the format's range.
WHITECAP_VALUES double element(const void* array, Count i, Format format) {
  if (format == Format::f64) return static_cast<const double*>(array)[i];
  if (format == Format::f32) return static_cast<const float*>(array)[i];
  const int bits = static_cast<const unsigned short*>(array)[i];
  const int point = fraction_bits(format);
  const int exponent = (bits & 0x7fff) >> point;
  const int significand = (bits & ((1 << point) - 1)) + (exponent > 0 ? 1 << point : 0);
  return ldexp((bits & 0x8000) != 0 ? -1.0 * significand : 1.0 * significand,
               (exponent > 0 ? exponent : 1) - (0x3fff >> point) - point);
}

}  // namespace whitecap::bench

#endif
