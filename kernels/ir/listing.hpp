// A program as text, for people.
#pragma once

#include <string>

#include "kernels/ir/program.hpp"

namespace whitecap::kernels {

/// A line for each buffer and each instruction, such as "v7 = sum v3 v5".
std::string listing_of(const Program& program);

}  // namespace whitecap::kernels
