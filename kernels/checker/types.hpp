// The checks that need no run: that each instruction is well formed and has operands of the right types.
#pragma once

#include <cstddef>
#include <string>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels::checker {

/// Throws ProgramFault at the first instruction that is wrong.
void check_types(const Program& program);

/// Names an instruction in a message, as "instruction 12 (load of 2 scalars, shared buffer 3)".
std::string name_instruction(const Program& program, std::size_t position);

}  // namespace whitecap::kernels::checker
