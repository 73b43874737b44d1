// Follows every axis's route through a packing, which says what each pass does and what lies between them.
#pragma once

#include <array>

#include "plan/algorithms/route.hpp"
#include "plan/search/packing.hpp"

namespace whitecap::plan {

/// The data before a pass, or after the last: a layout for every axis, the batch axes included.
struct Boundary {
  std::vector<AxisLayout> layouts;
  bool real = false;
};

/// What one pass does, wherever its data lie.
struct PassWork {
  std::vector<Leg> legs;       ///< The fastest in memory first, but a real one before all.
  bool adjoint = false;        ///< The pass runs the legs backwards.
  std::array<Steps, 2> outer;  ///< The steps next to the loads, and next to the stores.
  std::vector<Digit> named;    ///< The spectators that its steps refer to.
  std::vector<Digit> idle;     ///< The others.
};

struct PassSequence {
  Sizes sizes;
  std::vector<PassWork> passes;
  std::vector<Boundary> boundaries;

  /// Appends a pass that only copies.
  void add_copy();
};

PassSequence make_sequence(const Problem& problem, const Packing& packing);

}  // namespace whitecap::plan
