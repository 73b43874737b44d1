// From the descriptions in fusion.h to the planner's. All of these check what they are given.
#pragma once

#include "library/pipeline/convolution_plan.hpp"
#include "plan/problem/problem.hpp"
#include "whitecap/fusion.h"

namespace whitecap::library {

plan::Problem problem_of(const whitecap_problem* problem, const whitecap_fusion& fusion);
ConvolutionPipeline pipeline_of(const whitecap_convolution& given);

/// A C2R transform of what its load hook draws.
plan::Problem problem_of(const whitecap_field& field);

/// A transform of length 1 of the same, with the block's axes as its batch.
plan::Problem problem_of(const whitecap_field& field, const std::int64_t* first, const whitecap_axis* block);

}  // namespace whitecap::library
