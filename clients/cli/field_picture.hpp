// Draws a random field beside its spectrum.
#pragma once

#include <span>

#include "clients/cli/picture.hpp"
#include "clients/cli/power_spectrum.hpp"

namespace whitecap::cli {

/// On the left a curve, a map, or the map of a cube's first plane. On the right the power asked for as a line and that
/// measured as dots, on logarithmic axes.
Picture picture_of(const Field& field, std::span<const std::byte> values, const std::vector<Shell>& shells);

}  // namespace whitecap::cli
