// Straight-line code with tables in shared memory, which gives nearly every value of a fill. Device code only.
#pragma once

#include "rng/dense.hpp"
#include "rng/pieces.hpp"
#include "rng/poisson_table.hpp"
#include "whitecap/device/rejection.hpp"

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
#pragma unroll 4
    for (u32 i = threadIdx.x; i < entries; i += blockDim.x) table[i] = Table::entry(i / Copies);
    __syncthreads();
    table_ = table;
    bias_ = 16 * ((threadIdx.x + shift) % Copies - first_segment<Real> * Copies);
#ifdef __CUDA_ARCH__
    bias_ = kept(bias_ + static_cast<u32>(__cvta_generic_to_shared(table)));
#endif
  }

  template <typename Input>
  [[nodiscard]] __device__ __forceinline__ Real quantile(Input bits) const {
    return tabulated_quantile(bits, [&](u32 start, int chunk) {
      const u32 bytes = start / ((1 << segment_shift<Real>) / (16 * Copies)) + bias_;
#ifdef __CUDA_ARCH__
      const auto* first = static_cast<const Chunk<Real>*>(__cvta_shared_to_generic(bytes));
#else
      const auto* first = reinterpret_cast<const Chunk<Real>*>(reinterpret_cast<const char*>(table_) + bytes);
#endif
      return first[chunk * Table::segments * Copies];
    });
  }

 private:
  using Table = NormalTable<Real>;

  const Chunk<Real>* table_ = nullptr;
  u32 bias_ = 0;  ///< In bytes: picks this thread's copy, and cancels the first segment's number. On CUDA it has the
                  ///< table's address too.
};

template <typename Input, typename Real, int Copies>
__device__ __forceinline__ Real standard_normal(Input bits, const CentralSite<Real, Copies>& site) {
  return site.quantile(bits);
}

/// Whether none of the inputs lies in the normal's tails.
template <typename Input, int Count>
__device__ __forceinline__ bool are_central(const Input (&inputs)[Count]) {
  u32 nearest = segment_start(inputs[0]);
  WHITECAP_RNG_UNROLL
  for (int i = 1; i < Count; ++i) nearest = smaller(nearest, segment_start(inputs[i]));
  using Real = decltype(distance_to_end(inputs[0]));
  return __builtin_expect(nearest >= first_segment<Real> << segment_shift<Real>, 1);
}

/// Whether the shortcut leaves so many values in doubt that a block gains by putting them off.
template <typename AnyDistribution>
constexpr bool often_in_doubt = false;
template <typename T>
constexpr bool often_in_doubt<Gamma<T>> = true;
template <typename T>
constexpr bool often_in_doubt<Poisson<T>> = true;

/// Whether Philox's fills are bound by the number of instructions, and the code for a value is short. Making two groups
/// at a time then pays, and so do products in f64.
template <typename AnyDistribution>
constexpr bool goes_in_pairs =
    AnyDistribution::from_normal&& AnyDistribution::words == 1 && !often_in_doubt<AnyDistribution>;
template <typename T>
constexpr bool goes_in_pairs<SmallPoisson<T>> = false;
template <typename T>
constexpr bool goes_in_pairs<Exponential<T>> = sizeof(T) < 8;
template <typename T>
constexpr bool goes_in_pairs<Integers<T>> = sizeof(T) < 8;

/// Every thread of the block must make one. A call takes a group's inputs and their sites, and writes its values. If
/// some are in doubt, it then calls `doubt` with a bit for each.
template <typename AnyDistribution, int Copies>
class Shortcut {
  using Input = typename AnyDistribution::Input;

 public:
  __device__ Shortcut(const AnyDistribution& /*distribution*/, u32 shift) {
    if constexpr (AnyDistribution::from_normal) central_.copy_table(shift);
  }

  template <int Count, typename SiteOf, typename Doubt>
  __device__ __forceinline__ void operator()(const AnyDistribution& distribution, const Input (&inputs)[Count],
                                             const SiteOf& site_of, typename AnyDistribution::Value* values,
                                             const Doubt& /*doubt*/) const {
    if constexpr (AnyDistribution::from_normal) {
      if (are_central(inputs)) {
        WHITECAP_RNG_UNROLL
        for (int i = 0; i < Count; ++i) values[i] = distribution(inputs[i], central_);
        return;
      }
      // The calls come last, when the fewest registers are in use. Until then the middle stands in for a tail.
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < Count; ++i) {
        values[i] = distribution(in_tails(inputs[i]) ? ~Input{0} / 2 : inputs[i], central_);
      }
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (in_tails(inputs[i])) values[i] = distribution(inputs[i], site_of(i));
      }
    } else {
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < Count; ++i) values[i] = distribution(inputs[i], site_of(i));
    }
  }

 private:
  CentralSite<decltype(distance_to_end(Input{})), Copies> central_;
};

/// Settles a value whose first normal the squeeze accepts.
template <typename T, int Copies>
class Shortcut<Gamma<T>, Copies> {
  using Input = typename Gamma<T>::Input;

 public:
  __device__ Shortcut(const Gamma<T>& /*distribution*/, u32 shift) { central_.copy_table(shift); }

  template <int Count, typename SiteOf, typename Doubt>
  __device__ __forceinline__ void operator()(const Gamma<T>& distribution, const Input (&inputs)[Count],
                                             const SiteOf& site_of, T* values, const Doubt& doubt) const {
    u32 doubts = 0;
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < Count; ++i) {
      SideDraws side(site_of(i));
      const u64 bits = side.extend(inputs[i]);
      const bool central = distance_to_end(bits) >= tail_distance<double>;
      const double z = central ? central_.quantile(bits) : 0;
      const bool accepted = distribution.surely_accepts(z, open_unit(side()));
      values[i] = distribution.value_of(z, side);
      if (!central || !accepted) doubts |= 1 << i;
    }
    if (doubts != 0) doubt(doubts);
  }

 private:
  CentralSite<double, Copies> central_;
};

template <typename T, int Copies>
class Shortcut<Poisson<T>, Copies> {
  using Input = typename Poisson<T>::Input;

 public:
  __device__ Shortcut(const Poisson<T>& /*distribution*/, u32 shift) { central_.copy_table(shift); }

  template <int Count, typename SiteOf, typename Doubt>
  __device__ __forceinline__ void operator()(const Poisson<T>& distribution, const Input (&inputs)[Count],
                                             const SiteOf& /*site_of*/, T* values, const Doubt& doubt) const {
    u32 words[Count];
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = words[i] = leading_word(inputs[i]);
    u32 doubts = (1 << Count) - 1;
    if (are_central(words)) {
      float reaches[Count];
      float worst = 0;
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < Count; ++i) {
        u32 count = 0;
        reaches[i] = distribution.estimate.reach(central_.quantile(words[i]), count);
        worst = i == 0 ? reaches[i] : larger(worst, reaches[i]);
        values[i] = count;
      }
      if (__builtin_expect(distribution.estimate.settles(worst), 1)) return;
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < Count; ++i) doubts ^= distribution.estimate.settles(reaches[i]) ? 1 << i : 0;
    }
    doubt(doubts);
  }

 private:
  CentralSite<float, Copies> central_;
};

template <typename T, int Copies>
class Shortcut<SmallPoisson<T>, Copies> {
  using Input = typename Poisson<T>::Input;

 public:
  __device__ Shortcut(const SmallPoisson<T>& distribution, u32 /*shift*/) {
    const double lambda = distribution.lambda;
    Shared& made = shared();
    for (u32 i = threadIdx.x; i < PoissonEnds::needed(lambda); i += blockDim.x) made.ratios[i] = lambda / (i + 1);
    __syncthreads();
    if (threadIdx.x == 0) made.ends.find(lambda, made.ratios);
    __syncthreads();
    for (u32 i = threadIdx.x; i < PoissonTable::entries; i += blockDim.x) {
      made.table[i] = PoissonTable::entry(made.ends, i);
    }
    __syncthreads();
  }

  template <int Count, typename SiteOf, typename Doubt>
  __device__ __forceinline__ void operator()(const SmallPoisson<T>& /*distribution*/, const Input (&inputs)[Count],
                                             const SiteOf& /*site_of*/, T* values, const Doubt& doubt) const {
    u32 words[Count];
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < Count; ++i) words[i] = leading_word(inputs[i]);
    if (are_central(words)) {
      bool settled = true;
      WHITECAP_RNG_UNROLL
      for (int i = 0; i < Count; ++i) {
        u32 count = 0;
        settled &= PoissonTable::count_of(words[i], shared().table[PoissonTable::index_of(words[i])], count);
        values[i] = count;
      }
      if (__builtin_expect(settled, 1)) return;
    }
    u32 doubts = 0;
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < Count; ++i) {
      u32 count = 0;
      if (!shared().ends.count_of(words[i], count)) doubts |= 1 << i;
      values[i] = count;
    }
    doubt(doubts);
  }

 private:
  struct Shared {
    union {
      double ratios[PoissonEnds::capacity];
      u64 table[PoissonTable::entries];
    };
    PoissonEnds ends;
  };

  static __device__ __forceinline__ Shared& shared() {
    __shared__ Shared made;
    return made;
  }
};

}  // namespace whitecap::rng
