// Straight-line code with tables in shared memory, which converts nearly every group of four words. Device code only.
#pragma once

#include "rng/pieces.hpp"
#include "rng/poisson_table.hpp"

namespace whitecap::rng {

/// The normal's table in shared memory. As a site, it stands for any outside the tails.
///
/// Eight threads share the banks in a 16-byte read, so with eight copies of each entry they never conflict.
template <typename Real, int Copies>
class CentralSite {
 public:
  /// Every thread of the block must call this. Any `shift` picks distinct copies. One known only at run time keeps
  /// the bias in a register.
  __device__ void copy_table(u32 shift) {
    constexpr u32 entries = Table::chunks * Table::segments * Copies;
    __shared__ Chunk<Real> table[entries];
    for (u32 i = threadIdx.x; i < entries; i += blockDim.x) table[i] = Table::entry(i / Copies);
    __syncthreads();
    table_ = table;
    bias_ = 16 * ((threadIdx.x + shift) % Copies - first_segment<Real> * Copies);
  }

  template <typename Input>
  [[nodiscard]] __device__ __forceinline__ Real quantile(Input bits) const {
    return tabulated_quantile(bits, [&](u32 start, int chunk) {
      const u32 bytes = start / ((1 << segment_shift<Real>) / (16 * Copies)) + bias_;
      const auto* first = reinterpret_cast<const Chunk<Real>*>(reinterpret_cast<const char*>(table_) + bytes);
      return first[chunk * Table::segments * Copies];
    });
  }

 private:
  using Table = NormalTable<Real>;

  const Chunk<Real>* table_ = nullptr;
  u32 bias_ = 0;  ///< In bytes: picks this thread's copy, and cancels the first segment's number.
};

template <typename Input, typename Real, int Copies>
__device__ __forceinline__ Real standard_normal(Input bits, const CentralSite<Real, Copies>& site) {
  return site.quantile(bits);
}

/// Whether none of the inputs lies in the normal's tails.
template <typename Input, int Count>
__device__ __forceinline__ bool are_central(const Input (&inputs)[Count]) {
  auto nearest = distance_to_end(inputs[0]);
  WHITECAP_RNG_UNROLL
  for (int i = 1; i < Count; ++i) nearest = smaller(nearest, distance_to_end(inputs[i]));
  return __builtin_expect(nearest >= tail_distance<decltype(nearest)>, 1);
}

/// Every thread of the block must make one. A call returns whether it has given all the values.
template <typename AnyDistribution, int Copies>
class Shortcut {
  using Input = typename AnyDistribution::Input;
  static constexpr int count = 4 / AnyDistribution::words;

 public:
  __device__ Shortcut(const AnyDistribution& /*distribution*/, u32 shift) {
    if constexpr (AnyDistribution::from_normal) site_.copy_table(shift);
  }

  __device__ __forceinline__ bool operator()(const AnyDistribution& distribution, const Input (&inputs)[count],
                                             typename AnyDistribution::Value* values) const {
    if constexpr (AnyDistribution::from_normal) {
      if (!are_central(inputs)) return false;
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < count; ++i) values[i] = distribution(inputs[i], site_);
    }
    return AnyDistribution::from_normal;
  }

 private:
  CentralSite<decltype(distance_to_end(Input{})), Copies> site_;
};

template <typename T, int Copies>
class Shortcut<Poisson<T>, Copies> {
  static constexpr int count = 4 / Poisson<T>::words;

 public:
  __device__ Shortcut(const Poisson<T>& distribution, u32 shift)
      : small_(distribution.lambda < PoissonTable::most_mean) {
    __shared__ u64 table[PoissonTable::entries];
    table_ = table;
    if (!small_) {
      site_.copy_table(shift);
      return;
    }
    __shared__ PoissonTable::Ends ends;
    if (threadIdx.x == 0) ends.find(distribution.lambda);
    __syncthreads();
    for (u32 i = threadIdx.x; i < PoissonTable::entries; i += blockDim.x) table[i] = PoissonTable::entry(ends, i);
    __syncthreads();
  }

  __device__ __forceinline__ bool operator()(const Poisson<T>& distribution,
                                             const typename Poisson<T>::Input (&inputs)[count], T* values) const {
    u32 words[count];
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < count; ++i) words[i] = leading_word(inputs[i]);
    const auto all = [&](const auto& settle) {
      bool settled = true;
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < count; ++i) {
        u32 found = 0;
        settled &= settle(words[i], found);
        values[i] = found;
      }
      return __builtin_expect(settled, 1);
    };
    if (!are_central(words)) return false;
    if (!small_) return all([&](u32 word, u32& found) { return distribution.estimate(site_.quantile(word), found); });
    return all([&](u32 word, u32& found) {
      return PoissonTable::count_of(word, table_[PoissonTable::index_of(word)], found);
    });
  }

 private:
  bool small_;
  const u64* table_;
  CentralSite<float, Copies> site_;
};

}  // namespace whitecap::rng
