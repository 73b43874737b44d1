// Follows every axis's route through a packing, which says what each pass does and what lies between them.
#pragma once

#include "plan/search/packing.hpp"
#include "plan/search/tiling.hpp"

namespace whitecap::plan {

/// The data before a pass, or after the last: a stop for every axis, the batch axes included.
struct Boundary {
  std::vector<Stop> stops;
  bool real = false;
};

struct Visit {
  Sketch sketch;             ///< Its pass is still empty.
  std::vector<Digit> named;  ///< The spectators that its steps refer to.
  std::vector<Digit> idle;   ///< The others.
};

struct Itinerary {
  Sizes sizes;
  std::vector<Visit> visits;
  std::vector<Boundary> boundaries;

  /// Appends a pass that only copies.
  void add_copy();
};

Itinerary make_itinerary(const Problem& problem, const Packing& packing);

}  // namespace whitecap::plan
