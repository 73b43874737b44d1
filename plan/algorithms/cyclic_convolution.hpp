// A cyclic convolution within a tile: a DFT, a product with the filter's spectrum, and the inverse DFT.
#pragma once

#include "plan/algorithms/digits.hpp"

namespace whitecap::plan {

using Stages = std::vector<kernels::Stage>;

/// Continues the last stage with the first of `more`.
void splice(Stages& stages, Stages more);

/// A DFT's stages, the product and their adjoint. The DFT ends on the digit with which its adjoint begins, so the two
/// meet the product in one stage.
Stages there_and_back(Stages dft, kernels::Product filter);

struct CyclicConvolution {
  Sum index;  ///< Of its input, and of its output.
  Stages stages;
};

/// The product's index gets the frequency, times `weight`.
CyclicConvolution cyclic_convolution(Sizes& sizes, const std::vector<std::int64_t>& radices, kernels::Product filter,
                                     std::int64_t weight = 1);

}  // namespace whitecap::plan
