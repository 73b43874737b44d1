// The interpreter's checking mode: runs a program as a GPU would, and fails wherever a GPU's result is undefined.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels {

/// The memory that may be reached through each of Arguments::pointers. A pointer may lie anywhere in its region.
using Regions = std::array<std::span<const std::byte>, std::tuple_size_v<decltype(Arguments::pointers)>>;

/// What a launch would cost a GPU, summed over its waves.
struct Profile {
  std::int64_t real_operations = 0;    ///< Arithmetic instructions on reals.
  std::int64_t shared_wavefronts = 0;  ///< Turns of the 32 four-byte banks.
  std::int64_t bank_conflicts = 0;     ///< Those among them that another layout could have saved.
  std::int64_t loaded_bytes = 0;       ///< Distinct in each access; constant buffers apart.
  std::int64_t loaded_sectors = 0;     ///< Of 32 bytes.
  std::int64_t stored_bytes = 0;
  std::int64_t stored_sectors = 0;
  std::int64_t constant_sectors = 0;
};

/// Names the fault, the instruction, the block and the thread.
struct ProgramFault : std::logic_error {
  using std::logic_error::logic_error;
};

/// Runs like Interpreter::run, with the same bits, and throws ProgramFault on
/// - an ill-typed instruction, or an integer outside its claimed [low, high];
/// - an access that is out of bounds or misaligned;
/// - a read of shared memory that nothing wrote;
/// - two threads touching one byte with no barrier between them, unless both read. Threads of different blocks need a
///   cluster's barrier, and those of different clusters are never ordered;
/// - a store with an owner that is read before its delivery, or a delivery that expects the wrong number of bytes.
/// Costs are counted only if there is a profile to add them to, for waves of `wave` threads.
void run_checked(const Program& program, const Arguments& arguments, std::int64_t clusters, const Regions& regions,
                 Profile* profile = nullptr, int wave = 32);

}  // namespace whitecap::kernels
