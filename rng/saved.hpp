// A generator's position as one line of text.
#pragma once

#include <string>
#include <string_view>

#include "rng/lanes.hpp"

namespace whitecap::rng {

std::string save(const Position& position);

/// Throws std::invalid_argument, saying what it expected.
Position restore(std::string_view text);

}  // namespace whitecap::rng
