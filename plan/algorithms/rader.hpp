// Rader's algorithm for a prime length p. The powers of a generator g run through 1, …, p − 1, so with w = exp(−2πi/p),
//
//   X[g^−m] = x[0] + Σ over q of x[g^q] · w^(g^(q − m)):
//
// a cyclic convolution of length p − 1. The generator keeps x[0] beside the exchange, and adds it to the convolution's
// mean (StageSteps::pointwise); kernels/fft/sequences.cpp tabulates the filter. (Rader, "Discrete Fourier transforms
// when the number of data samples is prime", 1968.)
//
// Tables give the order of the values, so any order is free. Where p − 1 = a·b with a and b coprime, q = b·q₁ + a·q₂
// makes the convolution one of two dimensions, with no twiddles between them. (Agarwal and Cooley, "New algorithms for
// digital convolution", 1977.)
#pragma once

#include "plan/algorithms/cyclic_convolution.hpp"

namespace whitecap::plan {

/// Stages in place of a butterfly of prime length. The product of the radices is one less.
Stages rader_stages(Sizes& sizes, const kernels::Butterfly& butterfly, const std::vector<std::int64_t>& radices);

}  // namespace whitecap::plan
