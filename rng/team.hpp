// Threads that work on one index of a step together, through shared memory. Host and device code.
#pragma once

#include "whitecap/device/portable.hpp"

namespace whitecap::rng {

constexpr u32 team_threads = 128;

/// The base of a step whose every index is run by a Team.
struct TeamStep {};

/// On a GPU this is a block. On the host one core takes each thread's turn, so the values are the same.
/// `Own` is what a thread keeps from one phase to the next.
template <typename Own, typename Shared>
class Team {
 public:
  /// Calls `phase(thread, own, shared)` for every thread, and waits for them all.
  template <typename Phase>
  WHITECAP_RNG_INLINE void each(const Phase& phase) {
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
    phase(threadIdx.x, own_, shared());
    __syncthreads();
#else
    for (u32 thread = 0; thread < team_threads; ++thread) phase(thread, own_[thread], shared_);
#endif
  }

 private:
#if defined(__CUDACC_RTC__) || defined(__HIPCC_RTC__)
  static WHITECAP_RNG_INLINE Shared& shared() {
    __shared__ Shared memory;
    return memory;
  }

  Own own_;
#else
  Own own_[team_threads];
  Shared shared_;
#endif
};

}  // namespace whitecap::rng
