// What a printed kernel's source begins with: its types, its helpers and its hooks' declarations.
#pragma once

#include <array>
#include <string>

#include "kernels/ir/program.hpp"
#include "kernels/ir/target.hpp"

namespace whitecap::kernels {

inline constexpr std::array<const char*, 2> hook_names{"load_hook", "store_hook"};

/// What goes before a hook's body. Its parameters are `re`, `im`, `index`, its data's `address` and `constants`.
std::string hook_head(int hook);

bool calls(const Program& program, int hook);

/// As the source spells it.
std::string type_name(Scalar scalar);

/// Only what the program uses.
std::string prelude(const Program& program, Dialect dialect);

}  // namespace whitecap::kernels
