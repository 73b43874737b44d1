// Tiles drafts, and remembers the result: most choices for a pipeline share most of their passes.
#pragma once

#include "plan/fusion/draft.hpp"

namespace whitecap::plan::fusion {

class Tiler {
 public:
  explicit Tiler(const kernels::Target& target) : target_(target) {}

  /// The cheapest tiling of each.
  std::vector<Tiling> tile(const std::vector<PassDraft>& drafts);

  /// A bound below the cycles of those tilings, which needs no search.
  [[nodiscard]] double least_cycles(const std::vector<PassDraft>& drafts) const;

 private:
  const kernels::Target& target_;
  std::map<std::vector<double>, Tiling> known_;
};

}  // namespace whitecap::plan::fusion
