#include "plan/search/search.hpp"

#include <algorithm>
#include <iterator>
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

/// Gives each pass its cheapest tiling and each outline its price, and drops those that have none.
void price(std::vector<Priced>& all, const kernels::Target& target) {
  std::vector<const Sketch*> sketches;
  for (const Priced& priced : all) {
    for (const Sketch& sketch : priced.outline.sketches) sketches.push_back(&sketch);
  }
  std::vector<Tiling> tilings = cheapest_tilings(sketches, target);
  auto tiling = tilings.begin();
  for (Priced& priced : all) {
    Schedule& schedule = priced.outline.schedule;
    const Loop& loop = schedule.loop;
    for (ScheduledPass& scheduled : schedule.passes) {
      scheduled.pass = std::move(tiling->pass);
      priced.cycles += tiling++->cycles * static_cast<double>(loop.entries) /
                       static_cast<double>(loop.entries_at_once) *
                       (schedule.workspace_bytes > 0 ? workspace_penalty : 1);
    }
  }
  std::erase_if(all, [](const Priced& priced) { return priced.cycles == impossible; });
}

}  // namespace

std::vector<Priced> search(const Problem& problem, const kernels::Target& target, const Request& request,
                           Breadth breadth) {
  std::vector<Priced> found;
  std::int64_t least_workspace = INT64_MAX;
  // A packing's rough estimate may take a tile to fit that does not. If none fits, the search is repeated as if the
  // target had no clusters, and then half as much shared memory each time.
  for (kernels::Target room = target; found.empty() && room.shared_bytes >= 256; shrink(room)) {
    std::vector<Packing> waiting = packings(problem, room);
    while (!waiting.empty()) {
      std::vector<Priced> next;
      double first_estimate = impossible;
      auto packing = waiting.begin();
      for (; packing != waiting.end() && next.size() < breadth.packings &&
             packing->cycles <= breadth.margin * first_estimate;
           ++packing) {
        Outline outline = make_outline(problem, *packing, request);
        if (outline.schedule.workspace_bytes > request.workspace_limit) {
          least_workspace = std::min(least_workspace, outline.schedule.workspace_bytes);
          continue;
        }
        first_estimate = std::min(first_estimate, packing->cycles);
        next.push_back({std::move(outline), 0, packing->passes.size()});
      }
      waiting.erase(waiting.begin(), packing);
      price(next, target);
      std::move(next.begin(), next.end(), std::back_inserter(found));
      // What is left matters only if another number of passes promises to beat what these really cost.
      for (const Priced& priced : found) {
        std::erase_if(waiting, [&](const Packing& other) {
          return other.cycles > priced.cycles || other.passes.size() == priced.packed_passes;
        });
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
