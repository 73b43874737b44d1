// The interpreter's steps: loops of a fixed length that the compiler turns into vector code.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/backends/interpreter.hpp"
#include "kernels/ir/program.hpp"

namespace whitecap::kernels::interpreter {

/// The threads that one step computes. Few enough that a butterfly's values stay in the first-level cache.
constexpr int lanes = 64;

/// The entry of Chunk::memory that is the cluster's shared memory.
constexpr int shared_pointer = std::tuple_size_v<decltype(Arguments::pointers)>;

/// `lanes` consecutive threads of a cluster.
struct Chunk {
  std::byte* frame = nullptr;  ///< Its values, each a row of `lanes` numbers. Integers and flags take 64 bits.
  std::array<std::byte*, shared_pointer + 1> memory{};
  std::int64_t cluster = 0;
  int first_lane = 0;
  int present = 0;  ///< The lanes after these are padding, and never touch memory.
  const Arguments* arguments = nullptr;
};

struct Step;
using Loop = void (*)(const Step&, const Chunk&);

struct Step {
  Loop loop = nullptr;
  /// Offsets in the frame: the results, then the operands. No result shares a row with an operand.
  /// A load or store has its scalars, then its address, then its route.
  /// A call has its results, its guard, and then all its operands.
  std::array<std::uint32_t, 3 + Values().size()> rows{};
  std::int64_t immediate = 0;  ///< As the instruction's; the bits of a real constant.
  int pointer = 0;             ///< Loads and stores: an index into Chunk::memory.
};

/// The bytes that a route takes in the frame.
constexpr int route_bytes = 64;

/// Chooses loops for one precision and instruction set.
struct Loops {
  Scalar precision = Scalar::f32;
  InstructionSet instructions = InstructionSet::baseline;

  /// An instruction that touches no memory. Op::thread counts through the whole cluster.
  [[nodiscard]] Loop compute(const Instruction& instruction) const;

  /// Runs the native routine on each lane whose guard holds.
  [[nodiscard]] Loop call() const;

  /// From an address and perhaps a guard, finds the runs of lanes that touch adjacent or equal places. All accesses
  /// that differ only in their immediates share one route. Its own immediate is their width.
  [[nodiscard]] Loop route(Scalar scalar, bool guarded) const;

  /// These move bits unchanged.
  [[nodiscard]] Loop load(Scalar scalar, int width) const;
  [[nodiscard]] Loop store(Scalar scalar, int width) const;

  /// Between a stored scalar and a value; null if the two have the same bits.
  [[nodiscard]] Loop widen(Scalar scalar) const;
  [[nodiscard]] Loop narrow(Scalar scalar) const;
};

}  // namespace whitecap::kernels::interpreter
