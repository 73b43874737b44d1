// The bodies of the GPU's fill kernels. Device code only: the library embeds this text for the run-time compilers.
#pragma once

#include "rng/dense.hpp"
#include "rng/pieces.hpp"
#include "rng/shortcuts.hpp"
#include "rng/vendor.hpp"

namespace whitecap::rng {

/// A kernel gets its origin by value, or the address of a state on the device.
__device__ inline Origin load(const Origin& origin) { return origin; }
__device__ inline Origin load(const Origin* origin) { return *origin; }

__device__ inline u64 thread_index() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Turns four words into a group of values that one instruction stores.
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
      : origin_(origin), fill_(fill), distribution_(distribution), shortcut_(distribution, fill.head) {}

  /// The words before a group, from the origin.
  [[nodiscard]] __device__ u64 words_before(u64 group) const {
    return (fill_.first + fill_.head) * AnyDistribution::words + 4 * group;
  }

  [[nodiscard]] __device__ Group* address(u64 group) const {
    return reinterpret_cast<Group*>(static_cast<Value*>(fill_.output) + fill_.head) + group;
  }

  /// The launch has one block more than its groups need. That block calls this instead.
  __device__ void write_loose_values(const JumpTable* jumps) const {
    if (threadIdx.x >= fill_.head + fill_.tail) return;
    const u64 index = threadIdx.x < fill_.head ? threadIdx.x : threadIdx.x + fill_.groups * values;
    const u64 words = (fill_.first + index) * AnyDistribution::words;
    Generator<Engine> generator(engine_after<Engine>(origin_, jumps, words), site_after<Engine>(origin_, words));
    static_cast<Value*>(fill_.output)[index] = generator(distribution_);
  }

  [[nodiscard]] __device__ __forceinline__ Group convert(u64 group, const Words& words) const {
    typename AnyDistribution::Input inputs[values];
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < values; ++i) inputs[i] = input_of<AnyDistribution>(words.at, i);
    Group result;
    if (shortcut_(distribution_, inputs, result.at)) return result;
    WHITECAP_RNG_UNROLL
    for (int i = 0; i < values; ++i) {
      result.at[i] =
          distribution_(inputs[i], site_after<Engine>(origin_, words_before(group) + i * AnyDistribution::words));
    }
    return result;
  }

 private:
  Origin origin_;
  DenseFill fill_;
  AnyDistribution distribution_;
  Shortcut<AnyDistribution, Copies> shortcut_;
};

/// Neighbouring threads compute neighbouring groups.
template <typename AnyDistribution>
__device__ __forceinline__ void fill_dense_philox(const Origin& origin, const DenseFill& fill,
                                                  const AnyDistribution& distribution) {
  const GroupWriter<Philox, AnyDistribution, 8> writer(origin, fill, distribution);
  if (blockIdx.x == gridDim.x - 1) return writer.write_loose_values(nullptr);
  const u32 span = fill.run * philox_threads;
  const u64 first = wide_product(blockIdx.x, span);
  const u64 offset = origin.offset + writer.words_before(first);
  const u64 counter = offset / 4;
  auto* output = writer.address(first + threadIdx.x);

  // The usual case has no tests inside, and a constant high counter word, which saves a multiplication.
  if (offset % 4 == 0 && first + span <= fill.groups && low_word(counter) < ~span - philox_threads) {
    u32 low = low_word(counter) + threadIdx.x;
    const u32 end = low + span;
#pragma unroll 1
    do {
      *output = writer.convert(first + (low - low_word(counter)),
                               philox_block(origin.keys, joined(low, high_word(counter)), origin.stream));
      output += philox_threads;
      low += philox_threads;
    } while (low < end);
    return;
  }

  // In general a group straddles two of Philox's blocks. A thread computes the later, and its neighbour the earlier.
  __shared__ Words earlier[philox_threads + 1];
  if (threadIdx.x == 0) earlier[0] = philox_block(origin.keys, counter, origin.stream);
  const auto groups = static_cast<u32>(smaller<u64>(span, fill.groups - first));
#pragma unroll 1
  for (u32 done = 0; done < groups; done += philox_threads, output += philox_threads) {
    const u32 group = done + threadIdx.x;
    const Words later = philox_block(origin.keys, (counter + group + 1) % (u64{1} << 62), origin.stream);
    earlier[threadIdx.x + 1] = later;
    __syncthreads();
    const Words words = straddling(earlier[threadIdx.x], later, offset % 4);
    __syncthreads();
    if (threadIdx.x == philox_threads - 1) earlier[0] = later;
    if (group < groups) *output = writer.convert(first + group, words);
  }
}

/// Each thread jumps to a run of its own. Words pass through shared memory, so that stores cover whole cache lines.
template <typename Engine, typename AnyDistribution>
__device__ __forceinline__ void fill_dense_linear(const Origin& origin, const JumpTable* jumps, const DenseFill& fill,
                                                  const AnyDistribution& distribution) {
  // Normal values are not bound by memory, so they trade long stores for copies of their table. Those in f64 read it
  // most.
  constexpr u32 copies = AnyDistribution::words == 1 ? 4 : 8;
  constexpr u32 staged = AnyDistribution::from_normal ? 2 * staged_groups / copies : staged_groups;
  __shared__ Words stage[linear_threads][staged + 1];
  const GroupWriter<Engine, AnyDistribution, copies> writer(origin, fill, distribution);
  if (blockIdx.x == gridDim.x - 1) return writer.write_loose_values(jumps);
  const u64 first = u64{blockIdx.x} * linear_threads * fill.run;
  const auto groups = static_cast<u32>(smaller<u64>(fill.groups - first, linear_threads * fill.run));
  auto engine = engine_after<Engine>(origin, jumps, writer.words_before(first + threadIdx.x * fill.run));
  constexpr u32 rows_a_pass = linear_threads / staged;
  const u32 row = threadIdx.x / staged;
  const u32 column = threadIdx.x % staged;
  const u32 step = rows_a_pass * fill.run;
  for (u32 done = 0; done < fill.run; done += staged) {
#pragma unroll 4
    for (int i = 0; i < staged; ++i) stage[threadIdx.x][i] = {{engine(), engine(), engine(), engine()}};
    __syncthreads();
    u32 group = row * fill.run + done + column;
    auto* output = writer.address(first + group);
    const Words* words = &stage[row][column];
#pragma unroll 1
    for (; group < groups; group += step, output += step, words += rows_a_pass * (staged + 1)) {
      *output = writer.convert(first + group, Words{*words});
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
  const u32 slot = fill.first_slot() + blockIdx.x % blocks_per_piece * default_threads + threadIdx.x;
  if (slot < fill.end * fill.slots) fill_lane<Engine, Output, T>(fill, jumps, slot, blockIdx.x / blocks_per_piece);
}

/// Sets `found` to the index of an invalid lambda, if there is one.
__device__ inline void find_invalid(Lambdas lambdas, u64 count, u64* found) {
  for (u64 i = thread_index(); i < count; i += u64{gridDim.x} * blockDim.x) {
    if (!Lambdas::valid(lambdas[i])) *found = i;
  }
}

}  // namespace whitecap::rng
