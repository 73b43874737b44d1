// Chooses the algorithm that takes one axis through the passes, and puts its kind's steps around it.
#pragma once

#include "plan/algorithms/cosine.hpp"
#include "plan/algorithms/leg.hpp"

namespace whitecap::plan {

/// The DFT behind an axis of a normalised problem, C2R taken as R2C.
AxisDft dft_of(const Problem& problem, std::size_t axis);

Route make_route(Sizes& sizes, const Problem& problem, std::size_t axis, const Cuts& cuts);

}  // namespace whitecap::plan
