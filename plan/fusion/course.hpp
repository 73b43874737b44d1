// The passes that all the transforms of a family take, and the choices of them that are worth pricing.
#pragma once

#include "plan/fusion/tasks.hpp"
#include "plan/search/sequence.hpp"

namespace whitecap::plan::fusion {

/// From the signal to the spectrum.
struct Course {
  int number = 0;  ///< Tells it from the others that are tried for a pipeline.
  bool f64 = false;
  bool padded = true;  ///< Between passes, rows start on cache lines. Then no pass can take them as one long row.
  Packing packing;
  PassSequence sequence;
  std::vector<int> axes;   ///< The pipeline's axis for each of the sequence's. Those of length 1 have none.
  std::vector<int> order;  ///< All axes as they lie in memory, the slowest first.

  [[nodiscard]] std::size_t passes() const { return sequence.passes.size(); }
};

/// The likeliest courses of the family of that number, as if the target were smaller: with a `crowding` of 2 it has no
/// clusters, and each further doubling halves its shared memory. With `fewest_legs`, only those that cut the fewest
/// axes, since the others pass through more arrays.
std::vector<Course> courses(const Tasks& tasks, int number, kernels::Target target, int crowding, bool fewest_legs);

}  // namespace whitecap::plan::fusion
