#include "plan/search.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace whitecap::plan {
namespace {

constexpr double impossible = std::numeric_limits<double>::infinity();
/// Workspace has to buy at least this much speed.
constexpr double workspace_penalty = 1.03;

void shrink(kernels::Target& room) {
  if (room.max_cluster == 1) room.shared_bytes /= 2;
  room.max_cluster = 1;
}

/// Gives each pass its cheapest tiling, and returns their cycles together.
double tile(Outline& outline, const kernels::Target& target) {
  double total = 0;
  for (std::size_t p = 0; p < outline.sketches.size() && total < impossible; ++p) {
    double least = impossible;
    for_each_tiling(outline.sketches[p], target, [&](const kernels::Pass& pass, const Demand& demand) {
      if (const double cost = cycles(demand, target); cost < least) {
        least = cost;
        outline.schedule.passes[p].pass = pass;
      }
    });
    total += least;
  }
  const Loop& loop = outline.schedule.loops[0];
  return total * static_cast<double>(loop.entries) / static_cast<double>(loop.entries_at_once) *
         (outline.schedule.workspace_bytes > 0 ? workspace_penalty : 1);
}

}  // namespace

std::vector<Priced> search(const Problem& problem, const kernels::Target& target, const Request& request,
                           Breadth breadth) {
  std::vector<Priced> found;
  std::int64_t least_workspace = INT64_MAX;
  // The rough estimate may take tiles to fit that do not. Then it is shown less and less room.
  for (kernels::Target room = target; found.empty() && room.shared_bytes >= 256; shrink(room)) {
    double first_estimate = impossible;
    for (const Packing& packing : packings(problem, room)) {
      if (found.size() == breadth.packings || packing.cycles > breadth.margin * first_estimate) break;
      Outline outline = make_outline(problem, packing, request);
      if (outline.schedule.workspace_bytes > request.workspace_limit) {
        least_workspace = std::min(least_workspace, outline.schedule.workspace_bytes);
      } else if (const double cost = tile(outline, target); cost < impossible) {
        first_estimate = std::min(first_estimate, packing.cycles);
        found.push_back({std::move(outline), cost});
      }
    }
  }
  if (found.empty() && least_workspace == INT64_MAX)
    throw std::logic_error("no plan for this problem fits the target " + target.name);
  if (found.empty()) {
    throw std::length_error("this transform needs " + std::to_string(least_workspace) +
                            " bytes of workspace, and the limit is " + std::to_string(request.workspace_limit));
  }
  std::stable_sort(found.begin(), found.end(), [](const Priced& a, const Priced& b) { return a.cycles < b.cycles; });
  return found;
}

}  // namespace whitecap::plan
