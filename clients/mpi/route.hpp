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

/// What a route joins. C2R is routed as the R2C that it mirrors.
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

/// The stops that move the least data on the busiest rank. Every rank finds the same.
std::vector<Stop> find_route(const Journey& journey);

}  // namespace whitecap::mpi
