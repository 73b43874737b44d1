// Complex DFTs within a tile: Cooley-Tukey stages in place, with Rader's or Bluestein's convolution for large primes.
#pragma once

#include "plan/cpu/tile.hpp"

namespace whitecap::plan::cpu {

/// The cheapest way to do this length.
const Factoring& factoring(Machine& machine, std::int64_t n);

/// The forward DFT. For a smooth length, each run of as many outputs as there are lanes lies in adjacent rows.
/// A machine makes each length once.
const Tile& dft_tile(Machine& machine, std::int64_t n);

TileRecipe dft_recipe(Machine& machine, std::int64_t n);

}  // namespace whitecap::plan::cpu
