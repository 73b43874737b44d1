// The bodies of the kernels that check a draw's parameters. Device code only.
//
// Each posts a verdict to the host's memory, and the host goes on while the values are drawn. A small draw is made by
// the same kernel: every block checks all the parameters, so all agree on whether to write without waiting for each
// other.
#pragma once

#include "rng/gpu_kernels.hpp"
#include "rng/script.hpp"

namespace whitecap::rng {

/// Whether no index fails the test, when each of the block's threads takes those so far apart from its `first`.
template <typename Test>
__device__ __forceinline__ bool block_passes(const Test& test, u64 first, u64 apart, u64 count) {
  __shared__ u32 failed;
  if (threadIdx.x == 0) failed = 0;
  __syncthreads();
#pragma unroll 1
  for (u64 index = first; index < count; index += apart) {
    typename Test::Evidence unused;
    // Backwards, which leaves the draw's first parameters in the cache.
    if (test(count - 1 - index, unused)) failed = 1;
  }
  __syncthreads();
  return failed == 0;
}

__device__ __forceinline__ void post(u32* verdict, bool good) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile u32*>(verdict) = good ? Verdict::good : Verdict::bad;
#else
  __atomic_store_n(verdict, good ? Verdict::good : Verdict::bad, __ATOMIC_RELEASE);
#endif
}

/// The blocks share the indices, and the last to finish gives the verdict.
template <typename Test>
__device__ __forceinline__ void run_check(const Test& test, u64 count, const Guard& guard, u32* verdict) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");  // The draw's blocks get ready meanwhile.
#endif
  const bool passes = block_passes(test, thread_index(), u64{gridDim.x} * blockDim.x, count);
  if (threadIdx.x != 0) return;
  // The blocks' shares of the count add up to 0, so a good check leaves nothing to clear.
  u32 tally = (blockIdx.x == 0 ? 1 - gridDim.x : 1) * (CheckState::most_blocks + 1) + (passes ? 0 : 1);
  if (gridDim.x > 1) tally += atomicAdd(&guard.state->tally, tally);
  if (tally > CheckState::most_blocks) return;
  if (tally != 0) *guard.state = {guard.check, 0};
  post(verdict, tally == 0);
}

/// Every block takes all the indices, and the first gives the verdict.
template <typename Test>
__device__ __forceinline__ bool all_pass(const Test& test, u64 count, u32* verdict) {
  const bool good = block_passes(test, threadIdx.x, blockDim.x, count);
  if (thread_index() == 0) post(verdict, good);
  return good;
}

/// Runs a script's steps as a Machine would, with a barrier after each.
template <typename Engine>
struct BlockRunner {
  static constexpr bool launches_steps = false;

  const Origin& origin;
  const JumpTable* jumps;
  u64 words_before;

  [[nodiscard]] __device__ __forceinline__ Start start() const {
    return {site_after<Engine>(origin, words_before), nullptr};
  }

  template <typename Step>
  __device__ __forceinline__ void run(const Step& step, u64 count, u64 /*cost*/ = 1) const {
#pragma unroll 1
    for (u32 index = threadIdx.x; index < low_word(count); index += script_threads) step(index);
    __syncthreads();
  }

  __device__ __forceinline__ void draw_bits(u64* bits, u64 count) const {
    const auto share = static_cast<u32>(divided_up(count, script_threads));
    const u32 begin = threadIdx.x * share;
    if (begin < count) {
      auto engine = engine_after<Engine>(origin, jumps, words_before + 2 * begin);
#pragma unroll 1
      for (u32 i = begin; i < smaller(begin + share, low_word(count)); ++i) {
        const u32 low = engine();
        bits[i] = joined(low, engine());
      }
    }
    __syncthreads();
  }
};

/// With no `verdict`, as in a captured graph, the steps mark what bad parameters give.
template <typename Engine, typename Script>
__device__ __forceinline__ void run_script(const Origin& origin, const JumpTable* jumps, const Script& whole,
                                           u64 rows_a_block, u32* verdict) {
  __shared__ struct alignas(16) { u8 bytes[script_bytes]; } shared;
  const u64 first = blockIdx.x * rows_a_block;
  const Script script = whole.some(first, smaller(rows_a_block, whole.rows - first));
  const Workspace memory = script.parts().within(shared.bytes);
  BlockRunner<Engine> runner{origin, jumps, whole.some(0, first).words()};
  if constexpr (Script::checked) {
    script.prepare(runner, memory);
    if (verdict != nullptr && !all_pass(script.test(memory), script.tested(), verdict)) return;
  }
  script.draw(runner, memory);
}

}  // namespace whitecap::rng
