// Counts the bank conflicts and the sectors of a wave's access.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/checker/checker.hpp"

namespace whitecap::kernels::checker {

/// The address of a lane whose guard is false.
constexpr std::uintptr_t no_address = UINTPTR_MAX;

/// Adds the cost of one wave's access of `bytes` a lane.
void count_access(Profile& profile, Op op, Space space, int bytes, std::span<const std::uintptr_t> addresses);

}  // namespace whitecap::kernels::checker
