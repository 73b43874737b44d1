// What of an axis is in memory: zero padding, cropping, and the blocks of overlap-save.
#pragma once

#include "plan/algorithms/route.hpp"

namespace whitecap::plan {

/// Makes a route read only the first `input` elements, taking the rest as zeros, and write only the first `output`.
void trim(Sizes& sizes, Route& route, std::optional<std::int64_t> input, std::optional<std::int64_t> output);

/// Makes two copies of a DFT's route read a convolution's signal and, run backwards, write its output.
void frame_convolution(Sizes& sizes, const Problem& problem, const Axis& axis, Route& there, Route& back);

/// The shortest period at which a convolution needs no blocks.
std::int64_t whole_period(Mode mode, const Axis& axis);

/// How many blocks a convolution at the axis's period has.
std::int64_t block_count(Mode mode, const Axis& axis);

}  // namespace whitecap::plan
