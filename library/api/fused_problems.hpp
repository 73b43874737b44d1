// From the descriptions in fusion.h to the planner's. All of these check what they are given.
#pragma once

#include "library/pipeline/preset_plan.hpp"
#include "plan/problem/problem.hpp"
#include "whitecap/fusion.h"

namespace whitecap::library {

plan::Problem problem_of(const whitecap_problem* problem, const whitecap_fusion& fusion);
/// Its batch axes come first.
Preset preset_of(const whitecap_convolution& given);

Preset preset_of(const whitecap_field& field);
/// A block of its modes.
Preset preset_of(const whitecap_field& field, const std::int64_t* first, const whitecap_axis* block);

}  // namespace whitecap::library
