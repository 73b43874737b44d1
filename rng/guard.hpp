// How a kernel that checks parameters stops the kernels that are queued after it. Host and device code.
#pragma once

#include "whitecap/device/portable.hpp"

namespace whitecap::rng {

/// On the device. It starts as zeros, and serves one check at a time.
struct CheckState {
  static constexpr u32 most_blocks = 0xffff;

  u64 refused;  ///< The number of the latest check that failed.
  u32 tally;    ///< The blocks that found a fault, and above `most_blocks` those that have finished. 0 between checks.
};

/// Checks are numbered because kernels that passed one may still be queued when the next fails, on another stream.
struct Guard {
  CheckState* state;
  u64 check;

  [[nodiscard]] WHITECAP_RNG_INLINE bool stops() const { return state->refused == check; }
};

}  // namespace whitecap::rng
