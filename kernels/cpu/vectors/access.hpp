// Ways to reach a vector's worth of numbers in memory.
#pragma once

#if WHITECAP_VECTOR_BYTES > 16
#include <immintrin.h>
#endif

#include "kernels/cpu/vectors/vector.hpp"
#include "whitecap/device/half.hpp"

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

template <class Number, int Count>
struct Several {
  typedef Number Vector __attribute__((vector_size(Count * sizeof(Number))));  // GCC drops it from an alias.
};

/// That many integers, widened to 32 bits unless they have more. Compilers have one instruction for that.
template <class Stored, int Count>
auto load_integers(const std::byte* from) {
  const auto stored = load<typename Several<Stored, Count>::Vector>(from);
  if constexpr (sizeof(Stored) >= 4) {
    return stored;
  } else {
    return __builtin_convertvector(stored, typename Several<std::int32_t, Count>::Vector);
  }
}

template <class T, class Stored>
Vector<T> from_integers(const std::byte* from) {
  return __builtin_convertvector(load_integers<Stored, lanes<T>>(from), Vector<T>);
}

/// As Partial, for numbers that are stored in another format.
template <class T>
struct Converted {
  Converted(Storage format, std::int64_t count)
      : storage(format), size(format == Storage::i8 ? 1 : 2), bytes(clamped(count, lanes<T>) * size) {}
  Storage storage;
  int size;
  int bytes;

  [[gnu::noinline, gnu::flatten]] Vector<T> read(const std::byte* from) const {
    std::byte padded[2 * lanes<T>]{};
    if (bytes < size * lanes<T>) from = static_cast<std::byte*>(__builtin_memcpy(padded, from, bytes));
    if (storage == Storage::i8) return from_integers<T, std::int8_t>(from);
    if (storage == Storage::i16) return from_integers<T, std::int16_t>(from);
    if constexpr (sizeof(T) == 4) {
      if (storage == Storage::bf16) return Vector<T>(load_integers<std::uint16_t, lanes<T>>(from) << 16);
    }
#if WHITECAP_VECTOR_BYTES == 64
    if constexpr (sizeof(T) == 4) return _mm512_maskz_cvtph_ps(0xffff, load<__m256i>(from));
#elif WHITECAP_VECTOR_BYTES == 32
    if constexpr (sizeof(T) == 4) return _mm256_cvtph_ps(load<__m128i>(from));
#endif
    T values[lanes<T>];
    for (int lane = 0; lane < lanes<T>; ++lane) {
      const auto bits = load<std::uint16_t>(from + 2 * lane);
      values[lane] = storage == Storage::bf16 ? half::from_bf16(bits) : half::from_f16(bits);
    }
    return load<Vector<T>>(values);
  }

  /// Only f32 is stored in 16 bits.
  [[gnu::noinline, gnu::flatten]] void write(std::byte* to, Vector<T> values) const {
    if constexpr (sizeof(T) == 4) {
      T wide[lanes<T>];
      std::uint16_t narrow[lanes<T>];
      store(wide, values);
      if (storage == Storage::bf16) {
        for (int lane = 0; lane < lanes<T>; ++lane) narrow[lane] = half::to_bf16(wide[lane]);
      } else {
#if WHITECAP_VECTOR_BYTES == 64
        store(narrow, _mm512_maskz_cvtps_ph(0xffff, values, _MM_FROUND_TO_NEAREST_INT));
#elif WHITECAP_VECTOR_BYTES == 32
        store(narrow, _mm256_cvtps_ph(values, _MM_FROUND_TO_NEAREST_INT));
#else
        for (int lane = 0; lane < lanes<T>; ++lane) narrow[lane] = half::to_f16(wide[lane]);
#endif
      }
      if (bytes == sizeof narrow) {
        __builtin_memcpy(to, narrow, sizeof narrow);
      } else {
        __builtin_memcpy(to, narrow, bytes);
      }
    }
  }
};

}  // namespace
}  // namespace whitecap::kernels::cpu
