// Values that a block puts off, to work them out together and not each while its wave waits. Device code only.
#pragma once

#include "whitecap/device/portable.hpp"

namespace whitecap::rng {

/// A list in shared memory of values' inputs and places. Every thread of the block must make one, before a barrier.
template <typename Input, u32 Capacity>
class Backlog {
 public:
  __device__ Backlog() {
    if (threadIdx.x == 0) list().count = 0;
  }

  /// False if there is no room.
  [[nodiscard]] __device__ __forceinline__ bool add(u32 place, Input input) const {
    const u32 slot = atomicAdd(&list().count, 1U);
    if (slot >= Capacity) return false;
    list().places[slot] = place;
    list().inputs[slot] = input;
    return true;
  }

  /// Shares the list among the threads and empties it, if it has `least` values. Every thread must call this, between
  /// two barriers that have no `add` between them.
  template <typename Work>
  __device__ __forceinline__ void drain(u32 least, const Work& work) const {
    const u32 count = smaller(list().count, Capacity);
    if (count < least) return;
#pragma unroll 1
    for (u32 i = threadIdx.x; i < count; i += blockDim.x) work(list().places[i], list().inputs[i]);
    __syncthreads();
    if (threadIdx.x == 0) list().count = 0;
  }

 private:
  struct List {
    Input inputs[Capacity];
    u32 places[Capacity];
    u32 count;
  };

  static __device__ __forceinline__ List& list() {
    __shared__ List shared;
    return shared;
  }
};

template <typename Input>
class Backlog<Input, 0> {
 public:
  [[nodiscard]] __device__ bool add(u32 /*place*/, Input /*input*/) const { return false; }
};

}  // namespace whitecap::rng
