// Lets transforms that differ only in their batch count share one plan.
//
// The kernels take the count of the slowest batch axis as an argument, so only the planner's choice depends on it. For
// short entries the counts from 2·4^k to just below 8·4^k are all planned as 4·4^k. For long ones a count is rounded up
// to four binary digits. The choice, and with it every bit of the result, therefore does not depend on which count a
// program happened to see first.
#pragma once

#include <optional>

#include "plan/search/schedule.hpp"

namespace whitecap::library {

/// The same transform with its range's count. Nothing if it has that count, or has to be planned as it is.
std::optional<plan::Problem> typical_problem(const plan::Problem& problem, const plan::Request& request);

/// The typical problem's passes for the problem itself. Nothing if they do not carry over.
std::optional<plan::Schedule> with_own_count(plan::Schedule typical, const plan::Problem& problem,
                                             const plan::Request& request);

/// What plans run unless wisdom says otherwise. `plan_for` gives the cost model's schedule of a problem.
plan::Schedule usual_schedule(const plan::Problem& problem, const plan::Request& request,
                              const std::function<plan::Schedule(const plan::Problem&)>& plan_for);
plan::Schedule usual_schedule(const plan::Problem& problem, const kernels::Target& target,
                              const plan::Request& request);

}  // namespace whitecap::library
