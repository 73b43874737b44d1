// A program in the compact form that the GPU's interpreter runs. Each thread keeps its values in a frame of 32-bit
// words, and a word is used again once its value is dead.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels::bytecode {

/// Below, a, b, c and d stand for the values that start at those words of the frame.
enum class Action : std::uint8_t {
  multiply_add,  ///< d = ±a · b ± c. Without b the factor is `immediate`, and without c the addend is −0.
  load_reals,    ///< d = the real at a + `immediate` in `memory`; 0 if the guard b is false
  load,          ///< The same from a scalar of any type.
  store,         ///< The reverse. With c, into the shared memory of the block of that rank.
  constant,      ///< d = `immediate`
  add,           ///< d = a + b. Here and in the next three, `immediate` stands in for an absent b.
  minimum,
  less,
  both,
  scale,     ///< d = a · `immediate`
  quotient,  ///< d = a / `immediate`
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

/// The first two actions come in bundles of so many steps, which all read before any writes, so that their latencies
/// overlap. A bundle's loads have one `memory`, and a short bundle repeats its last step.
constexpr int bundle = 4;

/// The bits of Step::flags.
namespace flag {
constexpr std::uint8_t has_b = 16;
constexpr std::uint8_t has_c = 32;
/// A multiply_add makes a second result, d2, with other signs. A load or store moves d2 as the next scalar.
constexpr std::uint8_t twin = 64;
/// A multiply_add's low bits are Op::fma's signs for d, then those for d2. In other steps they mark 64-bit values.
constexpr int twin_signs_shift = 2;
constexpr std::uint8_t wide_a = 1;
constexpr std::uint8_t wide_b = 2;
constexpr std::uint8_t wide_d = 4;
}  // namespace flag

/// Step::memory holds a Scalar above so many bits, and in them an index into Arguments::pointers.
constexpr int pointer_bits = 6;
constexpr int shared_memory = (1 << pointer_bits) - 1;

struct alignas(16) Step {
  std::uint64_t action : 6 = 0;
  std::uint64_t memory : 10 = 0;
  std::uint64_t flags : 8 = 0;
  std::uint64_t a : 8 = 0;
  std::uint64_t b : 8 = 0;
  std::uint64_t c : 8 = 0;
  std::uint64_t d : 8 = 0;
  std::uint64_t d2 : 8 = 0;
  std::int64_t immediate = 0;  ///< A real's bits, or an integer.
};

/// NVIDIA's driver reserves 1 KiB of stack for every thread that a card can hold. A larger frame would make it grow
/// that reserve by hundreds of megabytes.
constexpr int max_frame_words = 232;

struct Code {
  std::vector<Step> steps;  ///< Ends with a bundle of Action::end, since the interpreter reads ahead.
  int frame_words = 0;
};

/// Of a program that has not been lowered. Nothing if the program calls a hook, or has more values alive at once than a
/// frame holds.
std::optional<Code> encode(const Program& program);

}  // namespace whitecap::kernels::bytecode
