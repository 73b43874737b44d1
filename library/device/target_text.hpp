// Targets as text: an architecture's name, and the sizes and limits in which one card differs from a typical one.
#pragma once

#include <string>
#include <string_view>

#include "kernels/ir/target.hpp"

namespace whitecap::library {

/// A GPU architecture's typical card. One that is not in the table borrows from the nearest that is.
kernels::Target typical_target(std::string_view name);

/// Brings what a card reports within the ranges that the planner and the text allow.
kernels::Target within_ranges(kernels::Target target);

/// Such as "sm_90,multiprocessors=132,cache=60,bandwidth=16", followed by each limit that is not the typical one.
std::string target_text(const kernels::Target& target);

/// The inverse of target_text. Any setting may be left out, but a name alone must be in the table.
kernels::Target target_from_text(std::string_view text);

}  // namespace whitecap::library
