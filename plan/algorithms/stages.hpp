// Writes out the steps that a recipe stands for: Cooley-Tukey, Rader and Bluestein within a tile.
#pragma once

#include <span>

#include "plan/algorithms/recipe.hpp"
#include "plan/algorithms/route.hpp"

namespace whitecap::plan {

/// The stages, without lanes, that do one leg or several plain ones. The recipe is for the product of their lengths,
/// and the legs are listed fastest in memory first. Their entries and exits are left out.
std::vector<kernels::Stage> make_stages(Sizes& sizes, std::span<const Leg> legs, const Recipe& recipe);

/// Continues a transform's stages with each Map in turn, and after each with the transform in the other direction. A
/// Map's `through` has the steps that lead from the tile to its digits.
void run_to_and_fro(std::vector<kernels::Stage>& stages, const std::vector<kernels::Map>& maps_between);

}  // namespace whitecap::plan
