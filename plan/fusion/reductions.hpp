// The passes of long sums and maxima.
//
// A pass reduces the terms of each tile. If a result has terms in several tiles, each gives a *partial* result, and
// further passes reduce those. The first pass may be a transform's.
#pragma once

#include "plan/fusion/arrays.hpp"

namespace whitecap::plan::fusion {

/// The axes of a reduction's result, or of its partial results behind their own axis, as a pass counts through them.
struct Results {
  Coordinates kept;        ///< An axis that is reduced has no digits.
  Sum partial;             ///< Numbers the partial results of one result,
  std::int64_t count = 1;  ///< of which there are so many.
};

/// Makes the drafter's latest Map reduce the terms of a task. Returns the array of partial results, if there is one.
std::optional<Located> add_reduction(Arrays& arrays, int task, Results results, Drafter& drafter);

/// The passes that finish a reduction from its partial results, or that do all of it if there are none.
std::vector<PassDraft> reduction_passes(Arrays& arrays, int task, std::optional<Located> partials,
                                        const kernels::Target& target);

}  // namespace whitecap::plan::fusion
