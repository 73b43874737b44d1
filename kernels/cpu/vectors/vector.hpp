// Vectors of WHITECAP_VECTOR_BYTES bytes, in the compilers' portable notation.
//
// This folder is compiled once for each instruction set. All that it defines has internal linkage, and it calls no
// library templates: the linker would keep one copy of each, which might be one that this processor cannot run.
#pragma once

#include "kernels/cpu/codelets.hpp"

namespace whitecap::kernels::cpu {
namespace {

constexpr int vector_bytes = WHITECAP_VECTOR_BYTES;
constexpr int row_bytes = 2 * vector_bytes;

template <class T>
constexpr int lanes = vector_bytes / sizeof(T);

template <class T>
struct Types;
template <>
struct Types<float> {
  using Vector [[gnu::vector_size(vector_bytes)]] = float;
  using Indices [[gnu::vector_size(vector_bytes)]] = std::int32_t;
};
template <>
struct Types<double> {
  using Vector [[gnu::vector_size(vector_bytes)]] = double;
  using Indices [[gnu::vector_size(vector_bytes)]] = std::int64_t;
};
template <class T>
using Vector = typename Types<T>::Vector;

template <class V>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  V value;
};

/// A vector or a number, from any address.
template <class V>
[[gnu::always_inline]] inline V load(const void* from) {
  return static_cast<const Unaligned<V>*>(from)->value;
}

template <class V>
[[gnu::always_inline]] inline void store(void* to, V value) {
  static_cast<Unaligned<V>*>(to)->value = value;
}

/// Calls `work(i, fetch(i))` for each i below `count`, fetching for four at a time.
///
/// It is for stores whose addresses come from a table. Many virtual machines forbid a load to pass a store whose
/// address is unknown, so fetching each address after the last store would take ten cycles apiece.
template <class Fetch, class Work>
[[gnu::always_inline]] inline void in_fours(std::int64_t count, Fetch fetch, Work work) {
  std::int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    const decltype(fetch(i)) fetched[]{fetch(i), fetch(i + 1), fetch(i + 2), fetch(i + 3)};
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) work(i + k, fetched[k]);
  }
#pragma GCC unroll 1
  for (; i < count; ++i) work(i, fetch(i));
}

template <class T, int (*Source)(int lane, int lanes), int... Lane>
[[gnu::always_inline]] inline Vector<T> shuffle(Vector<T> a, Vector<T> b) {
  if constexpr (sizeof...(Lane) < lanes<T>) {
    return shuffle<T, Source, Lane..., sizeof...(Lane)>(a, b);
  } else {
#ifdef __clang__
    return __builtin_shufflevector(a, b, Source(Lane, lanes<T>)...);
#else
    constexpr typename Types<T>::Indices sources{Source(Lane, lanes<T>)...};
    return __builtin_shuffle(a, b, sources);
#endif
  }
}

// Patterns for `shuffle`: which lane of the two vectors, laid end to end, each lane of the result takes.

/// Every second run of `Run` lanes, from run number `Odd` on.
template <int Odd, int Run = 1>
constexpr int unzip(int lane, int /*lanes*/) {
  return (lane / Run * 2 + Odd) * Run + lane % Run;
}

/// The lower or upper halves of the two in turns, within each run of `Run` lanes.
template <int Upper, int Run>
constexpr int zip(int lane, int lanes) {
  return lane % 2 * lanes + lane / Run * Run + Upper * Run / 2 + lane % Run / 2;
}

/// Of two numbers or vectors. A NaN if either is one.
template <class V>
[[gnu::always_inline]] inline V larger(V a, V b) {
  return ((a > b) | (a != a)) ? a : b;  // NOLINT(misc-redundant-expression)
}

/// Complex numbers, or vectors of them.
template <class V>
struct Pair {
  V re;
  V im;
};

template <class V, class W>
[[gnu::always_inline]] inline Pair<V> operator*(Pair<V> a, Pair<W> b) {
  return {a.re * b.re - a.im * b.im, a.im * b.re + a.re * b.im};
}

/// From interleaved numbers, of which `low` has the first half.
template <class T>
[[gnu::always_inline]] inline Pair<Vector<T>> separate(Vector<T> low, Vector<T> high) {
  return {shuffle<T, unzip<0>>(low, high), shuffle<T, unzip<1>>(low, high)};
}

template <class T, int Upper>
[[gnu::always_inline]] inline Vector<T> interleave(Pair<Vector<T>> z) {
  return shuffle<T, zip<Upper, lanes<T>>>(z.re, z.im);
}

}  // namespace
}  // namespace whitecap::kernels::cpu
