// The right values of a pipeline: each primitive on whole arrays, in long double, with FFTW's transforms.
#pragma once

#include "plan/pipeline/graph.hpp"
#include "tests/support/reference.hpp"

namespace whitecap::pipeline_tests {

using reference::Complex;
using reference::Shape;
using reference::Signal;

/// Arrays are dense and row-major.
std::vector<Signal> evaluate(const plan::pipeline::Graph& graph, const std::vector<Signal>& inputs,
                             const Signal& scalars);

/// Calls `visit` with the index of each element, in row-major order.
template <class Visit>
void for_each_index(const Shape& shape, const Visit& visit) {
  Shape index(shape.size());
  for (std::int64_t left = reference::product(shape); left > 0; --left) {
    visit(index);
    for (std::size_t axis = shape.size(); axis-- > 0 && ++index[axis] == shape[axis];) index[axis] = 0;
  }
}

}  // namespace whitecap::pipeline_tests
