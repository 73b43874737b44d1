// The complex DFT of one line on its own, whose parts fill the lanes.
#pragma once

#include "plan/cpu/node.hpp"

namespace whitecap::plan::cpu {

/// No tile is larger than this, unless a line is so long that its square root needs more.
constexpr std::int64_t largest_tile_bytes = 4 << 20;

/// For a C2C task with one axis and no repeats.
NodePointer long_dft(Machine& machine, const Task& task);

/// Whether the passes over a line of that many complex numbers find it in the cache, and so count as one.
inline bool stays_in_cache(const Machine& machine, std::int64_t length) {
  return 2 * length * machine.real_bytes <= largest_scratch_buffer;
}

}  // namespace whitecap::plan::cpu
