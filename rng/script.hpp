// A draw's steps in their order, written once for two ways of running them. Host and device code.
//
// The host runs a script on a Machine, which launches each step. A small draw's time is that of its launches, so there
// a GPU's blocks run the whole script, each for some of the rows (gpu_checked.hpp). A script has:
//
//     spelling                its type, as device code names it
//     rows, words()           the results that are drawn apart, and the words of the stream that they take
//     some(first, count)      the script for those rows; rows with parameters of their own are never taken apart
//     parts()                 the sizes of its workspace
//     draw(runner, memory)    the steps that write the output
//     checked                 whether its parameters can be bad, and then
//     prepare(runner, memory) the steps that come before the test, which write only the workspace
//     test(memory), tested()  a test as for Search, and the indices that it takes
#pragma once

#include "rng/steps.hpp"

/// Before a script's loop. A GPU's compiler would otherwise make several copies of the steps inside it.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define WHITECAP_RNG_ROLLED _Pragma("unroll 1")
#else
#define WHITECAP_RNG_ROLLED
#endif

namespace whitecap::rng {

struct Workspace {
  u8* parts[3];

  template <typename T>
  [[nodiscard]] WHITECAP_RNG_INLINE T* part(int which) const {
    return reinterpret_cast<T*>(parts[which]);
  }
};

/// The bytes of each part of a workspace.
struct PartSizes {
  u64 sizes[3];

  [[nodiscard]] WHITECAP_RNG_INLINE u64 padded(int part) const { return divided_up(sizes[part], 16) * 16; }
  [[nodiscard]] WHITECAP_RNG_INLINE u64 bytes() const { return padded(0) + padded(1) + padded(2); }
  [[nodiscard]] WHITECAP_RNG_INLINE Workspace within(void* memory) const {
    auto* const first = static_cast<u8*>(memory);
    return {{first, first + padded(0), first + padded(0) + padded(1)}};
  }
};

/// Of a block that runs a whole script. Its workspace is shared memory.
constexpr int script_threads = 512;
constexpr u64 script_bytes = 40 << 10;

/// The most values that one block checks or draws. More would take it longer than further launches do.
constexpr u64 most_block_values = 4096;

/// What a kernel tells the host of a draw's parameters.
struct Verdict {
  enum : u32 { pending, good, bad };
};

}  // namespace whitecap::rng
