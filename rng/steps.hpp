// The steps that every kind of draw shares. Host and device code.
//
// A step is called once for each of a range of indices, in any order and at once: by a GPU's threads or the CPU's
// cores. Its `spelling` is its type as device code names it.
#pragma once

#include "rng/origin.hpp"

namespace whitecap::rng {

/// Where a draw starts, for steps that may need side draws and need not know the engine.
struct Start {
  Site site;            ///< That of seed, stream and offset 0, if there is a state.
  const Origin* state;  ///< On the device, or null.

  [[nodiscard]] WHITECAP_RNG_INLINE Site after(u64 words) const {
    // Choosing between the two, instead of combining them, crashes ROCm 6.3's compiler.
    Site own = site;
    if (state != nullptr) {
      own.seed ^= state->seed;
      own.stream += state->stream;
      own.offset += state->offset;
    }
    own.offset += words;
    return own;
  }
};

/// Atomically raises a number to at least `value`, and returns what it was.
template <typename T>
WHITECAP_RNG_INLINE T raise_to(T* number, T value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return atomicMax(number, value);
#else
  T old = __atomic_load_n(number, __ATOMIC_RELAXED);
  while (old < value && !__atomic_compare_exchange_n(number, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return old;
#endif
}

/// Looks for an index that fails a test. With `evidence`, it is run again for that one alone.
template <typename Test>
struct Search {
  u64 first;
  u64* found;  ///< The index's complement, or 0.
  typename Test::Evidence* evidence;
  Test test;  ///< It may end with a view: see axes_for.

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    typename Test::Evidence seen;
    if (!test(first + index, seen)) return;
    if (evidence != nullptr) *evidence = seen;
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    *found = ~index;  // Any will do. If all fail, atomic operations on one address would take seconds.
#else
    raise_to(found, ~index);
#endif
  }
};

/// Moves a state on the device.
template <typename Engine>
struct Advance {
  Origin* state;
  const JumpTable* jumps;
  u64 words;

  WHITECAP_RNG_INLINE void operator()(u64 /*index*/) const { advance<Engine>(*state, jumps, words); }
};

/// Makes a state from a caller's seed, stream and offset, and gives the caller those that follow `words` more.
template <typename Engine>
struct LoadState {
  Origin* state;
  const JumpTable* jumps;
  const u64* position;
  u64* next;
  u64 words;

  WHITECAP_RNG_INLINE void operator()(u64 /*index*/) const {
    *state = origin_at<Engine>(position[0], position[1], position[2], jumps);
    next[0] = state->seed;
    next[1] = state->stream;
    next[2] = state->offset + words;
  }
};

struct StoreState {
  static constexpr const char* spelling = "StoreState";

  Origin* state;
  Origin origin;

  WHITECAP_RNG_INLINE void operator()(u64 /*index*/) const { *state = origin; }
};

}  // namespace whitecap::rng
