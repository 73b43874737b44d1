// A pass: loads a vector's worth of lines into a tile, transforms them there and stores them, for all lines.
#pragma once

#include "plan/cpu/node.hpp"
#include "plan/cpu/tile.hpp"

namespace whitecap::plan::cpu {

/// One side of a pass.
struct Lines {
  Format format;
  Extent side;
};

/// The cycles that a tile of so many rows loses because the first or the second cache cannot hold it.
double cache_misses(const Machine& machine, std::int64_t rows);

/// Chooses which of the repeats run through the lanes.
NodePointer tile_pass(const Machine& machine, TileRecipe recipe, const Lines& from, const Lines& to,
                      std::vector<Repeat> repeats);

/// For a recipe whose constants differ between lines: `lanes` runs through the lanes, and numbers the tiles.
NodePointer lane_pass(const Machine& machine, TileRecipe recipe, const Lines& from, const Lines& to,
                      const Repeat& lanes, std::vector<Repeat> repeats = {});

}  // namespace whitecap::plan::cpu
