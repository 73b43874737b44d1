// A program in the compact form that the GPU's interpreter runs. Each thread keeps its values in a frame of 32-bit
// words, and a word is used again once its value is dead.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels::bytecode {

/// What a step does. Below, a, b, c, d and d2 stand for the values that start at those words of the frame, and k for
/// the step's immediate.
enum class Action : std::uint8_t {
  butterfly,     ///< d = k · a + b and d2 = −k · a + b. An absent b is −0.
  multiply_add,  ///< d = ±a · b ± c, where k holds Op::fma's signs. An absent c is −0.
  load_reals,    ///< d and d2 = the reals from a + k on; 0 if the guard b is false
  store_reals,   ///< The reverse. With c, into the shared memory of the block of that rank.
  load,          ///< These two do the same with scalars of any type.
  store,
  constant,  ///< d = k
  add,       ///< d = a + b. Here and in the next three, k stands in for an absent b.
  minimum,
  less,
  both,
  scale,     ///< d = a · k
  quotient,  ///< d = a / k
  thread,
  rank,
  cluster,
  integer_argument,
  real_argument,
  convert,
  function,
  block_barrier,
  cluster_barrier,
  end,
};

/// The interpreter fetches a bundle at a time. A bundle of the first four actions has so many steps, which all read
/// before any writes, so that their latencies overlap; a short one repeats its last step. Any other has one step.
constexpr int bundle_steps = 4;

constexpr bool is_bundled(Action action) { return action <= Action::store_reals; }

/// The place of an operand or result that a step does not have.
constexpr std::uint8_t absent = 255;

/// The bits of Bundle::wide, which mark 64-bit values.
constexpr std::uint8_t wide_a = 1;
constexpr std::uint8_t wide_b = 2;
constexpr std::uint8_t wide_d = 4;

/// The pointer that stands for the block's shared memory.
constexpr std::uint8_t shared_memory = 255;

/// Its steps' immediates follow it, in as many bytes as `bundle_steps` reals take: as reals for a butterfly, as one
/// 64-bit number for a lone step, and else as 32-bit integers.
struct alignas(16) Bundle {
  struct Places {
    std::uint8_t a, b, d, d2;
  };

  Action action = Action::end;
  std::uint8_t pointer = 0;  ///< An index into Arguments::pointers.
  Scalar scalar = Scalar::f32;
  std::uint8_t wide = 0;
  std::array<std::uint8_t, bundle_steps> c{};
  std::uint64_t unused = 0;
  std::array<Places, bundle_steps> places{};
};

/// NVIDIA's driver reserves 1 KiB of stack for every thread that a card can hold. A larger frame would make it grow
/// that reserve by hundreds of megabytes.
constexpr int max_frame_words = 232;

struct Code {
  std::vector<std::byte> bytes;  ///< They end with two bundles of Action::end, since the interpreter reads ahead.
  int bundles = 0;
  int frame_words = 0;
};

/// Of a program that has not been lowered. Nothing if the program calls a hook, or has more values alive at once than a
/// frame holds.
std::optional<Code> encode(const Program& program);

}  // namespace whitecap::kernels::bytecode
