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

/// Gives each pass its cheapest tiling and each candidate its price, and drops those that have none.
void price(std::vector<Candidate>& all, const kernels::Target& target) {
  std::vector<const UntiledPass*> untiled_passes;
  for (const Candidate& candidate : all) {
    for (const UntiledPass& untiled : candidate.untiled_passes) untiled_passes.push_back(&untiled);
  }
  std::vector<Tiling> tilings = cheapest_tilings(untiled_passes, target);
  auto tiling = tilings.begin();
  for (Candidate& candidate : all) {
    Schedule& schedule = candidate.schedule;
    const Loop& loop = schedule.loop;
    for (ScheduledPass& scheduled : schedule.passes) {
      scheduled.pass = std::move(tiling->pass);
      candidate.cycles += tiling++->cycles * static_cast<double>(loop.entries) /
                          static_cast<double>(loop.entries_at_once) *
                          (schedule.workspace_bytes > 0 ? workspace_penalty : 1);
    }
  }
  std::erase_if(all, [](const Candidate& candidate) { return candidate.cycles == impossible; });
}

}  // namespace

std::vector<Candidate> search(const Problem& problem, const kernels::Target& target, const Request& request,
                              Breadth breadth) {
  std::vector<Candidate> found;
  std::int64_t least_workspace = INT64_MAX;
  // A packing's rough estimate may take a tile to fit that does not. If none fits, the search is repeated as if the
  // target had no clusters, and then half as much shared memory each time.
  for (kernels::Target room = target; found.empty() && room.shared_bytes >= 256; shrink(room)) {
    std::vector<Packing> waiting = packings(problem, room);
    while (!waiting.empty()) {
      std::vector<Candidate> next;
      double first_estimate = impossible;
      auto packing = waiting.begin();
      for (; packing != waiting.end() && next.size() < breadth.packings &&
             packing->cycles <= breadth.margin * first_estimate;
           ++packing) {
        Candidate candidate = choose_buffers(problem, *packing, request);
        if (candidate.schedule.workspace_bytes > request.workspace_limit) {
          least_workspace = std::min(least_workspace, candidate.schedule.workspace_bytes);
          continue;
        }
        first_estimate = std::min(first_estimate, packing->cycles);
        candidate.packed_passes = packing->passes.size();
        next.push_back(std::move(candidate));
      }
      waiting.erase(waiting.begin(), packing);
      price(next, target);
      std::move(next.begin(), next.end(), std::back_inserter(found));
      // What is left matters only if another number of passes promises to beat what these really cost.
      for (const Candidate& candidate : found) {
        std::erase_if(waiting, [&](const Packing& other) {
          return other.cycles > candidate.cycles || other.passes.size() == candidate.packed_passes;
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
  std::stable_sort(found.begin(), found.end(),
                   [](const Candidate& a, const Candidate& b) { return a.cycles < b.cycles; });
  return found;
}

}  // namespace whitecap::plan
