// Arithmetic on scalars alone, which the host does in f64 at each execution.
//
// A kernel in f32 would round the scalars before they met each other, and so lose a difference such as t − t0.
#pragma once

#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::pipeline {

struct Hoisted {
  Graph graph;    ///< Its scalars are the outputs of the next.
  Graph on_host;  ///< It has the original's scalars, and no arrays.
};

Hoisted hoist_scalars(const Graph& graph);

/// The outputs of `on_host`. Those and the given scalars each have a real and an imaginary part.
std::vector<double> evaluate_scalars(const Graph& on_host, const double* given);

}  // namespace whitecap::plan::pipeline
