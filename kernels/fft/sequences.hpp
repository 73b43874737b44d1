// The values of the sequences that passes multiply by: roots, chirps, and the filters of Rader and Bluestein.
#pragma once

#include <functional>

#include "kernels/fft/pass.hpp"
#include "kernels/ir/arithmetic.hpp"

namespace whitecap::kernels {

/// Enough tabulated values to be worth another core.
constexpr std::int64_t elements_a_thread = 2048;

/// Element k of the sequence, computed with more digits than `precision` has, so that it is rounded only once.
std::function<Exact(std::int64_t k)> elements_of(const Sequence& sequence, Scalar precision);

}  // namespace whitecap::kernels
