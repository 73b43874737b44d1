// The bodies of the GPU's fill kernels. Device code only: the library embeds this text for the run-time compilers.
#pragma once

#include "rng/f64_engines.hpp"
#include "rng/group_writer.hpp"
#include "rng/guard.hpp"
#include "rng/pieces.hpp"
#include "rng/vendor.hpp"

namespace whitecap::rng {

/// Every kernel begins with this, since it may be launched before the one in front of it has ended.
__device__ inline void follow_predecessor() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// A kernel gets its origin by value, or the address of a state on the device.
__device__ inline Origin load(const Origin& origin) { return origin; }
__device__ inline Origin load(const Origin* origin) { return *origin; }

__device__ inline u64 thread_index() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }

/// Neighbouring threads compute neighbouring groups.
template <bool InF64, typename AnyDistribution>
__device__ __forceinline__ void fill_dense_philox(const Origin& origin, const DenseFill& fill,
                                                  const AnyDistribution& distribution) {
  const u32 span = fill.run * philox_threads;
  const u64 first = wide_product(blockIdx.x, span);
  using Writer = GroupWriter<Philox, AnyDistribution, 8>;
  const Writer writer(origin, fill, distribution, first);
  if (blockIdx.x == gridDim.x - 1) return writer.write_loose_values(nullptr);
  const u64 offset = origin.offset + writer.words_before(0);
  const u64 counter = offset / 4;
  const auto groups = static_cast<u32>(smaller<u64>(span, fill.groups - first));
  auto* output = writer.address(threadIdx.x);
  constexpr u32 at_a_time = goes_in_pairs<AnyDistribution> ? 2 : 1;

  // The usual case has no tests inside, and a constant high counter word, which saves a multiplication.
  const auto write_usual = [&](u32 begin, u32 end) {
    u32 low = low_word(counter) + begin + threadIdx.x;
    const u32 last = low + (end - begin);
    const auto block = [&] {
      if constexpr (InF64 && at_a_time == 2) {
        return PhiloxInF64(origin.keys, high_word(counter), origin.stream);
      } else {
        return [&](u32 word) { return philox_block(origin.keys, joined(word, high_word(counter)), origin.stream); };
      }
    }();
#pragma unroll 1
    do {
      if constexpr (at_a_time == 2) {
        writer.write_pair(output, low - low_word(counter), philox_threads, {block(low), block(low + philox_threads)});
      } else {
        writer.write(output, low - low_word(counter), block(low));
        writer.rejoin();
      }
      output += at_a_time * philox_threads;
      low += at_a_time * philox_threads;
    } while (low < last);
  };

  // In general a group straddles two of Philox's blocks. A thread computes the later, and its neighbour the earlier.
  const auto write_any = [&](u32 begin, u32 end) {
    __shared__ Words earlier[philox_threads + 1];
    if (threadIdx.x == 0 && begin == 0) earlier[0] = philox_block(origin.keys, counter, origin.stream);
#pragma unroll 1
    for (u32 done = begin; done < end; done += philox_threads, output += philox_threads) {
      const u32 group = done + threadIdx.x;
      const Words later = philox_block(origin.keys, (counter + group + 1) % (u64{1} << 62), origin.stream);
      earlier[threadIdx.x + 1] = later;
      __syncthreads();
      const Words words = straddling(earlier[threadIdx.x], later, offset % 4);
      __syncthreads();
      if (threadIdx.x == philox_threads - 1) earlier[0] = later;
      if (group < end) writer.write(output, group, words);
    }
  };

  const bool usual =
      offset % 4 == 0 && groups == span && fill.run % at_a_time == 0 && low_word(counter) < ~span - philox_threads;
  constexpr u32 groups_between_catch_ups = 16;
  if constexpr (!Writer::puts_off) return usual ? write_usual(0, groups) : write_any(0, groups);
#pragma unroll 1
  for (u32 begin = 0, end = 0; begin < groups; begin = end) {
    end = smaller(begin + groups_between_catch_ups * philox_threads, groups);
    usual ? write_usual(begin, end) : write_any(begin, end);
    __syncthreads();
    writer.catch_up(end == groups);
    __syncthreads();
  }
}

/// Each thread jumps to a run of its own. Words pass through shared memory, so that stores cover whole cache lines.
template <typename Engine, bool InF64, typename AnyDistribution>
__device__ __forceinline__ void fill_dense_linear(const Origin& origin, const JumpTable* jumps, const DenseFill& fill,
                                                  const AnyDistribution& distribution) {
  // Normal values are not bound by memory, so they trade long stores for copies of their table. Those in f64 read it
  // most. All must fit in 48 KiB.
  constexpr u32 copies = AnyDistribution::words == 2 && !often_in_doubt<AnyDistribution> ? 8 : 4;
  constexpr u32 staged = AnyDistribution::from_normal ? staged_groups / 2 : staged_groups;
  __shared__ Words stage[staged][linear_threads + 1];
  const u64 first = u64{blockIdx.x} * linear_threads * fill.run;
  const GroupWriter<Engine, AnyDistribution, copies> writer(origin, fill, distribution, first);
  if (blockIdx.x == gridDim.x - 1) return writer.write_loose_values(jumps);
  const auto groups = static_cast<u32>(smaller<u64>(fill.groups - first, linear_threads * fill.run));
  auto engine = [&] {
    const auto plain = engine_after<Engine>(origin, jumps, writer.words_before(threadIdx.x * fill.run));
    if constexpr (InF64) {
      return in_f64(plain);
    } else {
      return plain;
    }
  }();
  // Every 32 threads store their own words, so on NVIDIA cards a wave need not wait for the others.
  const auto wait = [] {
#ifdef __CUDA_ARCH__
    if (!often_in_doubt<AnyDistribution>) return __syncwarp();
#endif
    __syncthreads();
  };
  constexpr u32 rows_a_pass = 32 / staged;
  const u32 row = threadIdx.x / 32 * 32 + threadIdx.x % 32 / staged;
  const u32 end = smaller(groups, (threadIdx.x / 32 + 1) * 32 * fill.run);
  const u32 column = threadIdx.x % staged;
  const u32 step = rows_a_pass * fill.run;
  for (u32 done = 0; done < fill.run; done += staged) {
#pragma unroll 4
    for (int i = 0; i < staged; ++i) stage[i][threadIdx.x] = {{engine(), engine(), engine(), engine()}};
    wait();
    u32 group = row * fill.run + done + column;
    auto* output = writer.address(group);
    const Words* words = &stage[column][row];
#pragma unroll 1
    for (; group < end; group += step, output += step, words += rows_a_pass) {
      writer.write(output, group, Words{*words});
      if (groups == linear_threads * fill.run) writer.rejoin();
    }
    wait();
    writer.catch_up(done + staged == fill.run);
  }
}

/// The blocks that must fit a multiprocessor. Asking for one keeps the compiler from spilling registers to fit more.
/// On sm_90, pairs of normal values fit four without spills, and would otherwise take the registers of two.
template <typename Engine, bool InF64, typename AnyDistribution>
constexpr int resident_blocks =
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 900
    Engine::counter_based&& InF64&& goes_in_pairs<AnyDistribution> ? 4 :
#endif
                                                                   1;

template <typename Engine, bool InF64, typename AnyDistribution>
__device__ __forceinline__ void fill_dense(const Origin& origin, const JumpTable* jumps, const DenseFill& fill,
                                           const AnyDistribution& distribution) {
  if constexpr (Engine::counter_based) {
    static_assert(Engine::id == Philox::id, "another counter-based engine needs its own loop here");
    fill_dense_philox<InF64>(origin, fill, distribution);
  } else {
    fill_dense_linear<Engine, InF64>(origin, jumps, fill, distribution);
  }
}

template <typename Engine, int Axes, typename AnyDistribution>
__device__ __forceinline__ void fill_view(const Origin& origin, const JumpTable* jumps, const ViewOf<Axes>& view,
                                          u64 run, void* output, const AnyDistribution& distribution) {
  // As a constant, it spares each thread two long divisions.
  if constexpr (Engine::counter_based) run = counter_run(varies<AnyDistribution>, AnyDistribution::words);
  const u64 pieces = piece_count(view, run);
  for (u64 index = thread_index(); index < pieces; index += u64{gridDim.x} * blockDim.x) {
    Piece piece = piece_of(view, run, index);
    const u64 words = piece.place * AnyDistribution::words;
    Generator<Engine> generator(engine_after<Engine>(origin, jumps, words), site_after<Engine>(origin, words));
    auto* value = static_cast<typename AnyDistribution::Value*>(output) + piece.address;
#pragma unroll 1
    for (u32 i = 0; i < piece.length; ++i, value += view.stride, piece.parameters.add(view.parameters, 1)) {
      *value = generator(distribution_at(distribution, piece.parameters));
    }
  }
}

template <typename Engine, VendorOutput Output, typename T>
__device__ __forceinline__ void fill_vendor(const VendorFill& fill, const JumpTable* jumps, u32 blocks_per_piece) {
  const u32 slot = fill.first_slot() + blockIdx.x % blocks_per_piece * default_threads + threadIdx.x;
  if (slot < fill.end * fill.slots) fill_lane<Engine, Output, T>(fill, jumps, slot, blockIdx.x / blocks_per_piece);
}

/// The same as resident_blocks, for a step. It may ask for more than one, to keep its registers down.
template <typename Step, typename = void>
constexpr int resident_step_blocks = 1;
#ifdef __CUDA_ARCH__
template <typename Step>
constexpr int resident_step_blocks<Step, decltype(void(Step::resident_blocks))> = Step::resident_blocks;
#endif

template <typename Step>
__device__ __forceinline__ void run_step(const Step& step, u64 count) {
#pragma unroll 1
  for (u64 index = thread_index(); index < count; index += u64{gridDim.x} * blockDim.x) step(index);
}

template <typename Step>
__device__ __forceinline__ void run_teams(const Step& step, u64 count) {
#pragma unroll 1
  for (u64 index = blockIdx.x; index < count; index += gridDim.x) step(index);
}

}  // namespace whitecap::rng
