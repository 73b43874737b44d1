// The shape of a fill of contiguous values, on which a kernel and its launch agree. Host and device code.
#pragma once

#include "rng/parameters.hpp"

namespace whitecap::rng {

/// A few loose values, then aligned groups of the values that four words give, then a few loose values.
struct DenseFill {
  void* output;
  u64 first;  ///< The place of the first value in the whole array.
  u64 groups;
  u32 head;
  u32 tail;
  u32 run;             ///< The groups that one thread makes.
  Offsets parameters;  ///< From one value to the next.
};

/// The same number. Every thread of a wave must call this. NVIDIA's compiler must then keep it in a register, where it
/// would rather work it out again at each turn of a loop.
WHITECAP_RNG_INLINE u32 kept(u32 number) {
#ifdef __CUDA_ARCH__
  return __shfl_sync(~0U, number, threadIdx.x % 32);
#else
  return number;
#endif
}

constexpr int philox_threads = 256;
constexpr int linear_threads = 128;
constexpr int default_threads = 256;

/// The values that a counter-based engine's thread makes in a view. With one block of words a thread, a wave reads
/// neighbouring parameters.
WHITECAP_RNG_INLINE constexpr u64 counter_run(bool varies, int words) { return varies ? 4 / words : 8; }

/// A linear engine's thread hands over at most this many groups at a time, which are then stored together.
constexpr int staged_groups = 16;

}  // namespace whitecap::rng
