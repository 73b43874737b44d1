// The search for a transform's passes: the likeliest packings, each with its cheapest tilings.
#pragma once

#include "plan/search/buffers.hpp"

namespace whitecap::plan {

/// How many packings are tiled, and how far their rough estimates may lie above the best one's.
struct Breadth {
  std::size_t packings = 3;
  double margin = 1.12;
};

/// The ways to do a normalised problem, the cheapest first. Throws std::length_error if none fits the workspace limit.
std::vector<Candidate> search(const Problem& problem, const kernels::Target& target, const Request& request,
                              Breadth breadth = {});

}  // namespace whitecap::plan
