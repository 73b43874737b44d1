// Runs a compiled kernel's grid on the host: one block after another, each thread a fiber.
#pragma once

#include <cstddef>

namespace whitecap::stand_in {

/// The kernel's view of its place. The prelude in compiler.cpp declares the same struct.
struct Place {
  unsigned thread;
  unsigned block;
  unsigned threads;
  unsigned blocks;
  void* shared;
  void (*barrier)();
};

using KernelBody = void (*)(void** arguments);

/// Not reentrant. Threads run one at a time from barrier to barrier, so a missing barrier gives wrong results.
void run_grid(KernelBody body, Place& place, unsigned blocks, unsigned threads, std::size_t shared_bytes,
              void** arguments);

}  // namespace whitecap::stand_in
