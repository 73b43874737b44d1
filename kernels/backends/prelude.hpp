// What a printed kernel's source begins with: its types, its helpers and its routines' declarations.
#pragma once

#include <array>
#include <string>

#include "kernels/ir/program.hpp"
#include "kernels/ir/target.hpp"

namespace whitecap::kernels {

/// What goes before a routine's body. Its parameters are `re`, `im`, `index`, its data's `address` and `constants`.
std::string routine_head(Routine routine);

/// As the source spells it.
std::string type_name(Scalar scalar);

/// Only what the program uses.
std::string prelude(const Program& program, Dialect dialect);

}  // namespace whitecap::kernels
