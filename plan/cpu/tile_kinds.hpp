// Real, cosine and sine transforms within a tile, each as a complex DFT with steps around it.
#pragma once

#include "plan/cpu/task.hpp"
#include "plan/cpu/tile.hpp"

namespace whitecap::plan::cpu {

/// A transform of any kind and length n. Only R2R reads the symmetry.
TileRecipe tile_recipe(Machine& machine, Kind kind, std::int64_t n, Symmetry symmetry, const Extras& extras);

/// What Codelets::untangle needs for a real DFT of even length n. With the spectrum conjugated, the complex DFT
/// beside it has the other direction.
struct Untangling {
  Untangling(std::int64_t n, bool inverse, bool conjugates = false);

  double weight;
  std::function<Exact(std::int64_t k)> factor;
};

}  // namespace whitecap::plan::cpu
