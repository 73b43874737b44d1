#include "plan/search/sequence.hpp"

#include <algorithm>

#include "plan/algorithms/window.hpp"

namespace whitecap::plan {
namespace {

std::vector<Digit> digits_of(const std::vector<AxisLayout>& layouts) {
  std::vector<Digit> digits;
  for (const AxisLayout& layout : layouts) {
    for (const kernels::Term& term : layout.position) digits.push_back(term.digit);
  }
  return digits;
}

/// Batch axes have routes too, of one layout.
PassSequence follow(const std::vector<Route>& routes, const Packing& packing, Kind kind) {
  PassSequence sequence;
  Boundary boundary{.real = has_real_signal(kind)};
  for (const Route& route : routes) boundary.layouts.push_back(route.layouts[0]);
  sequence.boundaries.push_back(boundary);

  std::vector<std::size_t> taken(routes.size());
  std::vector<std::size_t> packed(routes.size());
  const auto add_pass = [&](const std::vector<LegLength>& shares) {
    PassWork& work = sequence.passes.emplace_back();
    std::vector<AxisLayout> idle = boundary.layouts;
    boundary.real = kind == Kind::r2r;
    for (const auto& [axis, length] : shares) {
      const Leg& leg = work.legs.emplace_back(routes[axis].legs[taken[axis]]);
      append(work.named, leg.spectators);
      append(work.outer[0], leg.entry);
      append(work.outer[1], leg.exit);
      idle[axis] = {};
      boundary.layouts[axis] = routes[axis].layouts[++taken[axis]];
      boundary.real = boundary.real && taken[axis] == routes[axis].legs.size();
    }
    work.idle = digits_of(idle);
    sequence.boundaries.push_back(boundary);
  };
  for (const auto& pass : packing.passes) {
    for (const LegLength& share : pass) ++packed[share.axis];
  }
  for (const auto& pass : packing.passes) {
    add_pass(pass);
    const std::size_t axis = pass[0].axis;
    while (taken[axis] >= packed[axis] && taken[axis] < routes[axis].legs.size()) add_pass(pass);
  }
  return sequence;
}

PassSequence adjoint(PassSequence sequence) {
  std::reverse(sequence.passes.begin(), sequence.passes.end());
  std::reverse(sequence.boundaries.begin(), sequence.boundaries.end());
  for (PassWork& work : sequence.passes) {
    auto& outer = work.outer;
    std::swap(outer[0], outer[1]);
    for (Steps& steps : outer) steps = kernels::adjoint(steps);
    work.adjoint = true;
  }
  return sequence;
}

}  // namespace

void PassSequence::add_copy() {
  boundaries.push_back(Boundary(boundaries.back()));
  passes.emplace_back().idle = digits_of(boundaries.back().layouts);
}

PassSequence make_sequence(const Problem& problem, const Packing& packing) {
  std::vector<Cuts> cuts(problem.axes.size());
  for (const auto& pass : packing.passes) {
    for (const LegLength& share : pass) cuts[share.axis].push_back(share.length);
  }
  Sizes sizes;
  std::vector<Route> routes;
  for (std::size_t axis = 0; axis < cuts.size(); ++axis) routes.push_back(make_route(sizes, problem, axis, cuts[axis]));
  for (const Axis& axis : problem.batch) {
    routes.emplace_back().layouts.push_back({{{new_digit(sizes, axis.length)}}, axis.length});
  }
  for (std::size_t i = 0; i < cuts.size(); ++i) {
    const Axis& axis = problem.axes[i];
    if (problem.kind == Kind::c2r) {
      trim(sizes, routes[i], axis.output_length, axis.input_length);
    } else {
      trim(sizes, routes[i], axis.input_length, axis.output_length);
    }
  }
  PassSequence sequence = follow(routes, packing, problem.kind);
  if (problem.kind == Kind::c2r) sequence = adjoint(std::move(sequence));
  sequence.sizes = std::move(sizes);
  return sequence;
}

}  // namespace whitecap::plan
