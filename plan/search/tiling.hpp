// The search within one pass: radices, copying stages, tile widths, threads and clusters.
#pragma once

#include <functional>
#include <limits>

#include "plan/cost/cost.hpp"
#include "plan/search/sequence.hpp"

namespace whitecap::plan {

/// A pass whose work and memory are settled, and whose tiles are not.
struct UntiledPass : PassWork {
  kernels::Pass pass;  ///< What all its tilings have in common: the digits, spectators and accesses.
  std::vector<kernels::Map> maps_between;  ///< After the legs comes each of these, and then the legs the other way.
};

/// Calls `visit` with every way to run the untiled pass that is worth a thought. The pass is valid only during the
/// call.
void for_each_tiling(const UntiledPass& untiled, const kernels::Target& target,
                     const std::function<void(const kernels::Pass&, const Demand&)>& visit);

struct Tiling {
  kernels::Pass pass;
  double cycles = std::numeric_limits<double>::infinity();  ///< It stays so if nothing fits the target.
};

/// For each untiled pass, the first of those ways that has the fewest cycles. The search runs on all cores.
std::vector<Tiling> cheapest_tilings(const std::vector<const UntiledPass*>& untiled_passes,
                                     const kernels::Target& target);

/// Whether passes may run `backwards`. The gain has been measured only on NVIDIA's cards, and on AMD's it causes
/// spills.
inline bool gains_by_reversal(const kernels::Target& target) { return target.dialect == kernels::Dialect::cuda; }

}  // namespace whitecap::plan
