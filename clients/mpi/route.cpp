#include "clients/mpi/route.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

namespace whitecap::mpi {
namespace {

// Costs count elements on the busiest rank, in units of a local transform. An exchange has a price even for what stays
// on its rank, and a higher one for what crosses the network.
constexpr double exchange_cost = 8;
constexpr double network_cost = 4;

/// Leaves room for one more local transform, but not for one more exchange.
constexpr double nearly = 1.1;

/// Slabs, the squarest pencils, and pencils in as many rows as the caller's, so that exchanges stay inside a row.
std::set<int> row_counts(const Journey& journey) {
  const int ranks = static_cast<int>(journey.start.size());
  if (journey.rank == 2) return {ranks};
  std::set<int> counts{ranks, squarest_rows(ranks)};
  for (int axis = 0; axis < 3; ++axis) {
    std::set<std::int64_t> starts;
    for (const Box& box : journey.start) starts.insert(box.start[axis]);
    if (const int rows = static_cast<int>(starts.size()); rows > 1 && ranks % rows == 0) counts.insert(rows);
  }
  return counts;
}

/// The caller's partitions come first, so that they win ties. A stop's axes are here those that it could transform.
std::vector<Stop> candidates_for(const Journey& journey) {
  std::vector<Stop> candidates;
  const auto add = [&](const Partition& partition) {
    if (std::ranges::count(candidates, partition, &Stop::partition) > 0) return;
    candidates.push_back({partition, whole_axes(partition, journey.shape)});
  };
  if (journey.can_stop_at_start) add(journey.start);
  if (journey.end) add(*journey.end);
  const std::ptrdiff_t callers = std::ssize(candidates);

  Partition partition(journey.start.size());
  const int ranks = static_cast<int>(partition.size());
  for (const int rows : row_counts(journey)) {
    for (int row_axis = 0; row_axis < journey.rank; ++row_axis) {
      for (int column_axis = 0; column_axis < journey.rank; ++column_axis) {
        if (column_axis == row_axis) continue;
        const Grid grid{row_axis, rows, column_axis, ranks / rows};
        for (int rank = 0; rank < ranks; ++rank) partition[rank] = box_in(grid, journey.shape, rank);
        add(partition);
      }
    }
  }

  // Memory comes before speed: no stop may be much more lopsided than the caller's boxes or some axis force it to be.
  std::int64_t needed = std::max(largest(journey.start), journey.end ? largest(*journey.end) : 0);
  for (int axis = 0; axis < journey.rank; ++axis) {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    for (const Stop& stop : candidates) {
      if (stop.axes[axis]) least = std::min(least, largest(stop.partition));
    }
    needed = std::max(needed, least);
  }
  const auto lopsided = [&](const Stop& stop) { return largest(stop.partition) > needed + needed / 8; };
  candidates.erase(std::remove_if(candidates.begin() + callers, candidates.end(), lopsided), candidates.end());
  return candidates;
}

double cost_of_exchange(const Partition& from, const Partition& to) {
  double cost = 0;
  for (std::size_t rank = 0; rank < from.size(); ++rank) {
    const auto held = static_cast<double>(std::max(from[rank].volume(), to[rank].volume()));
    const auto kept = static_cast<double>(intersection(from[rank], to[rank]).volume());
    cost = std::max(cost, exchange_cost * held + network_cost * (held - kept));
  }
  return cost;
}

/// Tries every order of candidates, leaving a branch once it costs clearly more than the best route so far.
class Search {
 public:
  explicit Search(const Journey& journey) : journey_(journey), candidates_(candidates_for(journey)) {}

  std::vector<Route> run() {
    visit(journey_.start, Axes((1U << journey_.rank) - 1), 0);
    std::vector<Route> routes;
    for (auto& [cost, route] : found_) {
      if (cost <= limit()) routes.push_back(std::move(route));
    }
    return routes;
  }

 private:
  [[nodiscard]] double limit() const {
    return found_.empty() ? std::numeric_limits<double>::infinity() : nearly * found_.begin()->first;
  }

  void visit(const Partition& here, Axes left, double cost) {
    if (left.none() && journey_.end && here != *journey_.end) cost += cost_of_exchange(here, *journey_.end);
    if (cost > limit()) return;
    if (left.none()) {
      found_.emplace(cost, route_);
      return;
    }
    for (const auto& [partition, whole] : candidates_) {
      const Axes axes = whole & left;
      const bool first = route_.empty();
      if (axes.none() || (first && journey_.real && !axes[journey_.rank - 1])) continue;
      const bool stays = first && journey_.can_stop_at_start && partition == here;
      const double travel = stays ? 0 : cost_of_exchange(here, partition);
      route_.push_back({partition, axes});
      visit(partition, left & ~axes, cost + travel + static_cast<double>(largest(partition)));
      route_.pop_back();
    }
  }

  const Journey& journey_;
  const std::vector<Stop> candidates_;
  Route route_;
  std::multimap<double, Route> found_;
};

}  // namespace

std::vector<Route> find_routes(const Journey& journey) { return Search(journey).run(); }

}  // namespace whitecap::mpi
