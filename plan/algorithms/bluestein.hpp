// Bluestein's algorithm for any length n. Since j·k = (j² + k² − (k − j)²) / 2, with the chirp c[j] = exp(−πi·j²/n),
//
//   X[k] = c[k] · Σ over j of (c[j] · x[j]) · conj(c[k − j]):
//
// a convolution, which zero padding makes cyclic at any smooth period of at least 2n − 2. Real values need only the
// outputs up to n / 2, for which a period of n + n / 2 is enough.
// (Bluestein, "A linear filtering approach to the computation of discrete Fourier transform", 1970.)
#pragma once

#include "plan/algorithms/cosine.hpp"
#include "plan/algorithms/cyclic_convolution.hpp"
#include "plan/algorithms/leg.hpp"

namespace whitecap::plan {

/// Stages in place of a butterfly. The product of the radices is the period.
Stages bluestein_stages(Sizes& sizes, const kernels::Butterfly& butterfly, const std::vector<std::int64_t>& radices);

/// Bluestein across passes. The digits stay where they are, since the way back undoes their order, and the twiddles
/// are the outer legs' work, since the middle one has two DFTs to do.
Route bluestein_route(Sizes& sizes, const Cuts& cuts, const AxisDft& dft, const OuterSteps& outer);

}  // namespace whitecap::plan
