// Takes apart the short axes along which fields are stacked.
//
// People write a vector field as one array, transform it as a batch, and then mix u[0], u[1] and u[2]. Those are
// different elements of one transform, which no thread holds together. As three transforms they are channels of a tile.
//
// An output that is a concatenation is taken apart too, so that the pass that makes a piece can store it.
#pragma once

#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::fusion {

/// What one of a graph's outputs is of the caller's.
struct Piece {
  int output = 0;
  pipeline::Shape origin;  ///< The index of its first element.
};

struct Unstacked {
  pipeline::Graph graph;
  std::vector<Piece> pieces;  ///< By output.
};

Unstacked unstack(const pipeline::Graph& graph);

}  // namespace whitecap::plan::fusion
