#include "plan/search/itinerary.hpp"

#include <algorithm>

#include "plan/algorithms/window.hpp"

namespace whitecap::plan {
namespace {

std::vector<Digit> digits_of(const std::vector<Stop>& stops) {
  std::vector<Digit> digits;
  for (const Stop& stop : stops) {
    for (const kernels::Term& term : stop.position) digits.push_back(term.digit);
  }
  return digits;
}

/// Batch axes have routes too, of one stop.
Itinerary follow(const std::vector<Route>& routes, const Packing& packing, Kind kind) {
  Itinerary itinerary;
  Boundary boundary{.real = has_real_signal(kind)};
  for (const Route& route : routes) boundary.stops.push_back(route.stops[0]);
  itinerary.boundaries.push_back(boundary);

  std::vector<std::size_t> taken(routes.size());
  std::vector<std::size_t> packed(routes.size());
  const auto add_pass = [&](const std::vector<Share>& shares) {
    Visit& visit = itinerary.visits.emplace_back();
    std::vector<Stop> idle = boundary.stops;
    boundary.real = kind == Kind::r2r;
    for (const auto& [axis, length] : shares) {
      const Leg& leg = visit.sketch.legs.emplace_back(routes[axis].legs[taken[axis]]);
      append(visit.named, leg.spectators);
      append(visit.sketch.outer[0], leg.entry);
      append(visit.sketch.outer[1], leg.exit);
      idle[axis] = {};
      boundary.stops[axis] = routes[axis].stops[++taken[axis]];
      boundary.real = boundary.real && taken[axis] == routes[axis].legs.size();
    }
    visit.idle = digits_of(idle);
    itinerary.boundaries.push_back(boundary);
  };
  for (const auto& pass : packing.passes) {
    for (const Share& share : pass) ++packed[share.axis];
  }
  for (const auto& pass : packing.passes) {
    add_pass(pass);
    const std::size_t axis = pass[0].axis;
    while (taken[axis] >= packed[axis] && taken[axis] < routes[axis].legs.size()) add_pass(pass);
  }
  return itinerary;
}

Itinerary adjoint(Itinerary itinerary) {
  std::reverse(itinerary.visits.begin(), itinerary.visits.end());
  std::reverse(itinerary.boundaries.begin(), itinerary.boundaries.end());
  for (Visit& visit : itinerary.visits) {
    auto& outer = visit.sketch.outer;
    std::swap(outer[0], outer[1]);
    for (Steps& steps : outer) steps = kernels::adjoint(steps);
    visit.sketch.adjoint = true;
  }
  return itinerary;
}

}  // namespace

void Itinerary::add_copy() {
  boundaries.push_back(Boundary(boundaries.back()));
  visits.emplace_back().idle = digits_of(boundaries.back().stops);
}

Itinerary make_itinerary(const Problem& problem, const Packing& packing) {
  std::vector<Cuts> cuts(problem.axes.size());
  for (const auto& pass : packing.passes) {
    for (const Share& share : pass) cuts[share.axis].push_back(share.length);
  }
  Sizes sizes;
  std::vector<Route> routes;
  for (std::size_t axis = 0; axis < cuts.size(); ++axis) routes.push_back(make_route(sizes, problem, axis, cuts[axis]));
  for (const Axis& axis : problem.batch) {
    routes.emplace_back().stops.push_back({{{new_digit(sizes, axis.length)}}, axis.length});
  }
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const Axis& axis = problem.axes[i];
    if (problem.kind == Kind::c2r) {
      trim(sizes, routes[i], axis.output_length, axis.input_length);
    } else {
      trim(sizes, routes[i], axis.input_length, axis.output_length);
    }
  }
  Itinerary itinerary = follow(routes, packing, problem.kind);
  if (problem.kind == Kind::c2r) itinerary = adjoint(std::move(itinerary));
  itinerary.sizes = std::move(sizes);
  return itinerary;
}

}  // namespace whitecap::plan
