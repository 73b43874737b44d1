// The bodies of the GPU's fill kernels. Device code only: the library embeds this text for the run-time compilers.
#pragma once

#include "rng/dense.hpp"
#include "rng/pieces.hpp"
#include "rng/vendor.hpp"

namespace whitecap::rng {

/// A kernel gets its origin by value, or the address of a state on the device.
__device__ inline Origin load(const Origin& origin) { return origin; }
__device__ inline Origin load(const Origin* origin) { return *origin; }

__device__ inline u64 thread_index() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }

/// A site outside the normal's tails. For f32 it has the table in shared memory, each entry `Copies` times.
template <int Copies>
struct CentralSite {
  const Cubic* table;
  u32 bias;  ///< In bytes: picks this thread's copy, and cancels the first segment's exponent.
};

template <int Copies>
__device__ inline float standard_normal(u32 word, const CentralSite<Copies>& site) {
  return tabulated_quantile(word, [&](u32 start) {
    const u32 bytes = start / ((1 << 19) / (Copies * sizeof(Cubic))) + site.bias;
    return *reinterpret_cast<const Cubic*>(reinterpret_cast<const char*>(site.table) + bytes);
  });
}

template <int Copies>
__device__ inline double standard_normal(u64 bits, const CentralSite<Copies>& /*site*/) {
  return normal_quantile<true>(bits);
}

/// Turns groups of four words into values, and stores each group at once.
///
/// Eight threads share the banks in a 16-byte read, so with eight copies of the normal's table they never conflict.
template <typename Engine, typename AnyDistribution, int Copies>
class GroupWriter {
  using Value = typename AnyDistribution::Value;
  static constexpr int values = 4 / AnyDistribution::words;

  struct alignas(values * sizeof(Value)) Group {
    Value at[values];
  };

 public:
  /// Every thread of the block must call this.
  __device__ GroupWriter(const Origin& origin, const DenseFill& fill, const AnyDistribution& distribution)
      : origin_(origin), fill_(fill), distribution_(distribution) {
    if constexpr (AnyDistribution::from_normal && values == 4) {
      __shared__ Cubic table[normal_segments * Copies];
      for (u32 i = threadIdx.x; i < normal_segments * Copies; i += blockDim.x) table[i] = normal_segment(i / Copies);
      __syncthreads();
      central_ = {table, static_cast<u32>((segment_index(0) * Copies + threadIdx.x % Copies) * sizeof(Cubic))};
    }
  }

  /// The words before a group, from the origin.
  [[nodiscard]] __device__ u64 words_before(u64 group) const {
    return (fill_.first + fill_.head) * AnyDistribution::words + 4 * group;
  }

  __device__ void write(u64 group, const Words& words) const {
    reinterpret_cast<Group*>(static_cast<Value*>(fill_.output) + fill_.head)[group] = convert(group, words);
  }

  /// The launch has one block more than its groups need. That block calls this instead.
  __device__ void write_loose_values(const JumpTable* jumps) const {
    if (threadIdx.x >= fill_.head + fill_.tail) return;
    const u64 index = threadIdx.x < fill_.head ? threadIdx.x : threadIdx.x + fill_.groups * values;
    const u64 words = (fill_.first + index) * AnyDistribution::words;
    Generator<Engine> generator(engine_after<Engine>(origin_, jumps, words), site_after<Engine>(origin_, words));
    static_cast<Value*>(fill_.output)[index] = generator(distribution_);
  }

 private:
  [[nodiscard]] __device__ __forceinline__ Group convert(u64 group, const Words& words) const {
    Group result;
    if constexpr (AnyDistribution::from_normal) {
      // One test for the whole group leaves straight-line code, in which the values share their constants.
      float nearest = magnitude(distance_to_end(words.at[3]));
      WHITECAP_RNG_UNROLL
      for (int i = 3 - AnyDistribution::words; i >= 0; i -= AnyDistribution::words) {
        nearest = smaller(nearest, magnitude(distance_to_end(words.at[i])));
      }
      const bool central = nearest >= (values == 4 ? tail_distance : shoulder_distance);
      // In f64 the tails reuse most of this work. In f32 they would read outside the table.
      if (central || values == 2) {
        WHITECAP_RNG_UNROLL
        for (int i = 0; i < values; ++i) result.at[i] = distribution_(input_of<AnyDistribution>(words.at, i), central_);
      }
      if (central) return result;
    }
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < values; ++i) {
      const Site site = site_after<Engine>(origin_, words_before(group) + i * AnyDistribution::words);
      result.at[i] = distribution_(input_of<AnyDistribution>(words.at, i), site);
    }
    return result;
  }

  Origin origin_;
  DenseFill fill_;
  AnyDistribution distribution_;
  CentralSite<Copies> central_{};
};

/// Neighbouring threads compute neighbouring groups.
template <typename AnyDistribution>
__device__ __forceinline__ void fill_dense_philox(const Origin& origin, const DenseFill& fill,
                                                  const AnyDistribution& distribution) {
  const GroupWriter<Philox, AnyDistribution, 8> writer(origin, fill, distribution);
  if (blockIdx.x == gridDim.x - 1) return writer.write_loose_values(nullptr);
  u64 group = u64{blockIdx.x} * (fill.run * philox_threads) + threadIdx.x;
  if (group >= fill.groups) return;
  auto rounds = static_cast<u32>(smaller<u64>(fill.run, divided_up(fill.groups - group, philox_threads)));
  const u64 offset = origin.offset + writer.words_before(0);
  if (offset % 4 != 0) {
    for (; rounds != 0; --rounds, group += philox_threads) {
      writer.write(group, philox_words(origin.keys, origin.stream, offset + 4 * group));
    }
  }
  for (; rounds != 0; --rounds, group += philox_threads) {
    writer.write(group, philox_block(origin.keys, offset / 4 + group, origin.stream));
  }
}

/// Each thread jumps to a run of its own. Words pass through shared memory, so that stores cover whole cache lines.
template <typename Engine, typename AnyDistribution>
__device__ __forceinline__ void fill_dense_linear(const Origin& origin, const JumpTable* jumps, const DenseFill& fill,
                                                  const AnyDistribution& distribution) {
  __shared__ Words stage[linear_threads][staged_groups + 1];
  const GroupWriter<Engine, AnyDistribution, 1> writer(origin, fill, distribution);
  if (blockIdx.x == gridDim.x - 1) return writer.write_loose_values(jumps);
  const u64 first = u64{blockIdx.x} * linear_threads * fill.run;
  const auto groups = static_cast<u32>(smaller<u64>(fill.groups - first, linear_threads * fill.run));
  auto engine = engine_after<Engine>(origin, jumps, writer.words_before(first + threadIdx.x * fill.run));
  const u32 row = threadIdx.x / staged_groups;
  const u32 column = threadIdx.x % staged_groups;
  for (u32 done = 0; done < fill.run; done += staged_groups) {
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < staged_groups; ++i) stage[threadIdx.x][i] = {{engine(), engine(), engine(), engine()}};
    __syncthreads();
#pragma unroll(AnyDistribution::from_normal ? 2 : 1)
    for (u32 pass = 0; pass < staged_groups; ++pass) {
      const u32 owner = pass * (linear_threads / staged_groups) + row;
      const u32 group = owner * fill.run + done + column;
      if (group < groups) writer.write(first + group, Words{stage[owner][column]});
    }
    __syncthreads();
  }
}

template <typename Engine, typename AnyDistribution>
__device__ __forceinline__ void fill_dense(const Origin& origin, const JumpTable* jumps, const DenseFill& fill,
                                           const AnyDistribution& distribution) {
  if constexpr (is_philox<Engine>) {
    fill_dense_philox(origin, fill, distribution);
  } else {
    fill_dense_linear<Engine>(origin, jumps, fill, distribution);
  }
}

template <typename Engine, typename AnyDistribution>
__device__ __forceinline__ void fill_view(const Origin& origin, const JumpTable* jumps, const View& view, u64 run,
                                          void* output, const AnyDistribution& distribution) {
  const u64 pieces = piece_count(view, run);
  for (u64 index = thread_index(); index < pieces; index += u64{gridDim.x} * blockDim.x) {
    const Piece piece = piece_of(view, run, index);
    const u64 words = piece.place * AnyDistribution::words;
    Generator<Engine> generator(engine_after<Engine>(origin, jumps, words), site_after<Engine>(origin, words));
    auto* value = static_cast<typename AnyDistribution::Value*>(output) + piece.address;
#pragma unroll 1
    for (u32 i = 0; i < piece.length; ++i, value += view.stride) {
      *value = generator(distribution_at(distribution, piece.element + i));
    }
  }
}

template <typename Engine, VendorOutput Output, typename T>
__device__ __forceinline__ void fill_vendor(const VendorFill& fill, const JumpTable* jumps, u32 blocks_per_piece) {
  const u32 turn = fill.runs[0].begin + blockIdx.x % blocks_per_piece * default_threads + threadIdx.x;
  if (turn < fill.end) fill_lane<Engine, Output, T>(fill, jumps, turn, blockIdx.x / blocks_per_piece);
}

/// Sets `found` to the index of an invalid lambda, if there is one.
__device__ inline void find_invalid(Lambdas lambdas, u64 count, u64* found) {
  for (u64 i = thread_index(); i < count; i += u64{gridDim.x} * blockDim.x) {
    if (!Lambdas::valid(lambdas[i])) *found = i;
  }
}

}  // namespace whitecap::rng
