// Transforms along one axis: many lines in each tile, or else one line at a time.
#pragma once

#include "plan/cpu/node.hpp"

namespace whitecap::plan::cpu {

/// For a task with one axis. The result needs more workspace than the limit only if every way does.
NodePointer plan_lines(Machine& machine, const Task& task);

}  // namespace whitecap::plan::cpu
