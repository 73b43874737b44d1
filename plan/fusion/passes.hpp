// Turns junctions into drafts of passes, and gives an array to everything that goes through memory between them.
#pragma once

#include "plan/fusion/course.hpp"
#include "plan/fusion/draft.hpp"
#include "plan/fusion/junctions.hpp"

namespace whitecap::plan::fusion {

struct Drafts {
  std::vector<PassDraft> passes;              ///< In their order.
  std::vector<std::int64_t> workspace_bytes;  ///< By the number of an array in workspace.
};

/// The passes of all families; or, to price one family, only its own and those that belong to none.
Drafts draft_passes(const std::shared_ptr<const Tasks>& tasks, const Junctions& junctions,
                    const std::vector<Course>& courses, const kernels::Target& target,
                    std::optional<int> family = std::nullopt);

}  // namespace whitecap::plan::fusion
