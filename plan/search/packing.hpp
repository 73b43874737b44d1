// The search across passes: where to cut the axes, and which cuts share a pass.
#pragma once

#include "kernels/ir/target.hpp"
#include "plan/problem/problem.hpp"

namespace whitecap::plan {

/// The length of an axis's next leg.
struct LegLength {
  std::size_t axis = 0;
  std::int64_t length = 1;

  bool operator==(const LegLength&) const = default;
};

struct Packing {
  std::vector<std::vector<LegLength>> passes;  ///< Without the way back of a long Bluestein, which is implied.
  double cycles = 0;                           ///< A rough estimate.

  bool operator==(const Packing&) const = default;
};

/// The likeliest packings of a normalised problem, best first, and among them those that cut the fewest axes.
/// C2R is packed as the R2C whose adjoint it is.
std::vector<Packing> packings(const Problem& problem, const kernels::Target& target);

}  // namespace whitecap::plan
