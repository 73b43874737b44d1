// Decides which of a pipeline's tasks run together.
//
// At a *junction* some transforms of one family finish, values are worked out from their outputs, and other transforms
// start, all on the elements that a thread holds. Whatever crosses from one junction to another goes through memory.
#pragma once

#include "plan/fusion/tasks.hpp"

namespace whitecap::plan::fusion {

/// How much of one family may be fused.
struct Limits {
  int finishing = 8;         ///< Transforms at one junction.
  int starting = 8;          ///< Likewise.
  int chained = 6;           ///< Transforms that follow each other in one pass.
  bool reducing = true;      ///< Whether a junction may begin a long reduction, which rules out clusters.
  bool single_pass = false;  ///< Whether a whole transform is one pass, so that its two junctions share that pass.

  bool operator==(const Limits&) const = default;
};

struct Junction {
  std::vector<int> tasks;  ///< Ascending.
  int family = no_family;  ///< With none, it is a reduction or keeps of one shape, which have a pass to themselves.
  End end = End::signal;
};

struct Junctions {
  std::vector<Junction> all;  ///< Some are empty.
  std::vector<int> of_task;
  /// By task, the views that lead from its junction's element to its own.
  std::vector<std::vector<Id>> placements;
  /// Each is a junction, or those of single-pass transforms in their order. They are in an order that can be run.
  std::vector<std::vector<int>> passes;
};

/// Joins tasks greedily, in their order, as far as each family's limits and a kernel's arguments allow. Tasks that are
/// not `wanted` stay alone, and have passes only if a wanted one needs them.
Junctions join_tasks(const Tasks& tasks, const std::vector<Limits>& limits, const std::vector<bool>& wanted);

/// A junction's tasks that have that job.
std::vector<int> with_job(const Tasks& tasks, const Junction& junction, Task::Job job);

}  // namespace whitecap::plan::fusion
