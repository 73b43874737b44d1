// The passes between a generated program and a GPU's source. Their results are programs, so the checker runs them too.
#pragma once

#include <cstdint>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels {

/// The order of the instructions between one run of effects and the next. Indices come first and loads of data next,
/// so that the loads are all in flight before anything waits for one. Tables are read amid the arithmetic.
enum class Phase : std::uint8_t { indices, loads, arithmetic, effects };

Phase phase_of(const Program& program, const Instruction& instruction);

/// Puts the instructions in that order.
Program scheduled(const Program& program);

/// Splits each barrier of a cluster into an arrival, and a wait just before the next store to another block. The
/// butterflies between them hide the wait.
Program with_split_barriers(const Program& program);

/// Both, as the renderers need.
inline Program lowered(const Program& program) { return with_split_barriers(scheduled(program)); }

}  // namespace whitecap::kernels
