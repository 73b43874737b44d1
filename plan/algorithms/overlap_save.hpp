// Linear convolution by cyclic ones. With a filter of m values and a period of p, the first m − 1 outputs wrap round
// and the other p − m + 1 are right. So either the period covers the whole signal, or the signal is cut into blocks
// that overlap by m − 1, and each block saves its right outputs. (Stockham, "High-speed convolution and correlation",
// 1966.)
#pragma once

#include "plan/algorithms/window.hpp"

namespace whitecap::plan {

/// Makes two copies of a DFT's route read a convolution's signal and, run backwards, write its output.
void frame_convolution(Sizes& sizes, const Problem& problem, const Axis& axis, Route& there, Route& back);

/// The shortest period at which a convolution needs no blocks.
std::int64_t whole_period(Mode mode, const Axis& axis);

/// How many blocks a convolution at the axis's period has.
std::int64_t block_count(Mode mode, const Axis& axis);

}  // namespace whitecap::plan
