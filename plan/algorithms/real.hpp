// The DFT of real values, whose spectrum is Hermitian: X[n − k] = conj(X[k]).
//
// So the first butterfly takes real values and keeps half its outputs, the rest is a complex DFT, and its upper half is
// stored as the conjugates of the lower. Even and odd lengths go the same way, and entries of a batch never mix. The
// inverse is the adjoint. (Sorensen, Jones, Heideman and Burrus, "Real-valued fast Fourier transform algorithms",
// 1987.)
#pragma once

#include "plan/algorithms/digits.hpp"

namespace whitecap::plan {

/// Writes the spectrum of n real values as its first n / 2 + 1 elements. The lowest of `parts` runs to only half of
/// `radix`, so the rest come from their conjugates; with a radix of 1, `parts` runs through the whole spectrum.
kernels::Reindex fold(std::int64_t n, std::int64_t radix, Sum parts, Digit half);

/// The same from a complex DFT that gives only those n / 2 + 1 outputs. Its adjoint doubles each output that has a
/// mirror image, instead of adding that image. The real parts of the results come out the same.
kernels::Reindex fold_lower_half(std::int64_t n, Sum parts, Digit half);

/// Like `split`, for real values. So its adjoint keeps the real parts.
kernels::Reindex split_real(const Sizes& sizes, Digit whole, Sum parts);

}  // namespace whitecap::plan
