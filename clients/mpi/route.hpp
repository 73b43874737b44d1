// Chooses the partitions that an array passes through, so that every axis is whole in one of them.
#pragma once

#include <optional>

#include "clients/mpi/boxes.hpp"

namespace whitecap::mpi {

/// A partition of the complex array, and the axes that are transformed in it.
struct Stop {
  Partition partition;
  Axes axes;
};

/// What a route joins.
struct Journey {
  int rank;
  Index shape;  ///< The complex array's.
  bool real;    ///< The first stop must transform the last axis.
  Partition start;
  /// False if `start` cuts the real axis, and so has to be left before that is transformed.
  bool can_stop_at_start;
  /// None if the array may end anywhere.
  std::optional<Partition> end;
};

using Route = std::vector<Stop>;

/// The route that moves the least data on the busiest rank, then those nearly as good. Every rank finds the same.
std::vector<Route> find_routes(const Journey& journey);

}  // namespace whitecap::mpi
