// Draws cases: any kind, precision, rank, layout, placement and workspace limit.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/accuracy/case.hpp"

namespace whitecap::accuracy {

/// The same on every machine, with about `elements` elements at most. Its layout is one that the library must accept.
Case random_case(std::uint32_t seed, std::int64_t elements, const std::vector<std::string>& targets);

}  // namespace whitecap::accuracy
