// Real, cosine and sine transforms within a tile, each as a complex DFT with steps around it.
#pragma once

#include "plan/cpu/tile.hpp"
#include "plan/problem/problem.hpp"

namespace whitecap::plan::cpu {

/// A transform of any kind and length n. Only R2R reads the symmetry.
TileRecipe tile_recipe(Machine& machine, Kind kind, std::int64_t n, Symmetry symmetry);

/// What Codelets::untangle needs for a real DFT of even length n.
struct Untangling {
  Untangling(std::int64_t n, bool inverse);

  double weight;
  std::function<Exact(std::int64_t k)> factor;
};

}  // namespace whitecap::plan::cpu
