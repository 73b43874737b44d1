// Ways to reach a vector's worth of numbers in memory.
#pragma once

#if WHITECAP_VECTOR_BYTES > 16
#include <immintrin.h>
#endif

#include "kernels/cpu/vectors/vector.hpp"

namespace whitecap::kernels::cpu {
namespace {

template <class T>
struct Whole {
  static constexpr int size = sizeof(T);
  Whole(Storage /*storage*/, std::int64_t /*count*/) {}
  Vector<T> read(const std::byte* from) const { return load<Vector<T>>(from); }
  void write(std::byte* to, Vector<T> values) const { store(to, values); }
};

constexpr int clamped(std::int64_t count, int most) { return count < 0 ? 0 : count < most ? count : most; }

/// Touches only the first `count` numbers, and reads the others as zeros.
template <class T>
struct Partial {
  static constexpr int size = sizeof(T);
  Partial(Storage /*storage*/, std::int64_t count) : words(clamped(count, lanes<T>) * size / 4) {}
  int words;

#if WHITECAP_VECTOR_BYTES == 64
  __mmask16 mask = (1U << words) - 1;
  Vector<T> read(const std::byte* from) const { return Vector<T>(_mm512_maskz_loadu_ps(mask, from)); }
  void write(std::byte* to, Vector<T> values) const { _mm512_mask_storeu_ps(to, mask, __m512(values)); }
#elif WHITECAP_VECTOR_BYTES == 32
  __m256i mask = __m256i(Types<float>::Indices{0, 1, 2, 3, 4, 5, 6, 7} < words);
  Vector<T> read(const std::byte* from) const {
    return Vector<T>(_mm256_maskload_ps(reinterpret_cast<const float*>(from), mask));
  }
  void write(std::byte* to, Vector<T> values) const {
    _mm256_maskstore_ps(reinterpret_cast<float*>(to), mask, __m256(values));
  }
#else
  Vector<T> read(const std::byte* from) const {
    Vector<T> values{};
#pragma GCC unroll 4
    for (int lane = 0; lane < lanes<T>; ++lane) {
      if (lane * size / 4 < words) values[lane] = load<T>(from + lane * size);
    }
    return values;
  }
  void write(std::byte* to, Vector<T> values) const {
#pragma GCC unroll 4
    for (int lane = 0; lane < lanes<T>; ++lane) {
      if (lane * size / 4 < words) store<T>(to + lane * size, values[lane]);
    }
  }
#endif
};

}  // namespace
}  // namespace whitecap::kernels::cpu
