// The search within one pass: radices, copying stages, tile widths, threads and clusters.
#pragma once

#include <functional>
#include <limits>

#include "plan/algorithms/route.hpp"
#include "plan/cost/cost.hpp"

namespace whitecap::plan {

/// A pass whose legs and memory are settled.
struct Sketch {
  kernels::Pass pass;               ///< Without stages, and with every width 1.
  std::vector<Leg> legs;            ///< The fastest in memory first, but a real one before all.
  bool adjoint = false;             ///< The pass runs the legs backwards.
  std::array<Steps, 2> outer;       ///< The steps next to the loads, and next to the stores.
  std::vector<kernels::Map> turns;  ///< After the legs comes each of these, and then the legs the other way.
};

/// Calls `visit` with every way to run the sketch that is worth a thought. The pass is valid only during the call.
void for_each_tiling(const Sketch& sketch, const kernels::Target& target,
                     const std::function<void(const kernels::Pass&, const Demand&)>& visit);

struct Tiling {
  kernels::Pass pass;
  double cycles = std::numeric_limits<double>::infinity();  ///< It stays so if nothing fits the target.
};

/// For each sketch, the first of those ways that has the fewest cycles. The search runs on all cores.
std::vector<Tiling> cheapest_tilings(const std::vector<const Sketch*>& sketches, const kernels::Target& target);

}  // namespace whitecap::plan
