// Passes that only move data.
#pragma once

#include <optional>

#include "plan/cpu/tile_pass.hpp"

namespace whitecap::plan::cpu {

/// Copies each element that the repeats reach, or writes zeros if there is no `from`.
NodePointer copy_pass(Machine& machine, const std::optional<Format>& from, const Format& to,
                      std::vector<Repeat> repeats);

/// Copies lines in pieces that fit the first cache. Lines that are `neighbours` on one side may be contiguous on the
/// other, and then the copy transposes them.
NodePointer copy_lines(Machine& machine, const Lines& from, const Lines& to, const Repeat& neighbours);

}  // namespace whitecap::plan::cpu
