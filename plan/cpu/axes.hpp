// Transforms along several axes, in blocks that stay in the cache from one axis to the next.
#pragma once

#include "plan/cpu/node.hpp"

namespace whitecap::plan::cpu {

/// For a task with any number of axes. The result needs more workspace than the limit only if every way does.
NodePointer plan_axes(Machine& machine, const Task& task);

}  // namespace whitecap::plan::cpu
