// Transforms in long double by textbook algorithms that share nothing with the library: the self-test's expected
// values.
#pragma once

#include <complex>
#include <vector>

#include "clients/common/transform.hpp"

namespace whitecap::cli {

using Signal = std::vector<std::complex<long double>>;

/// Whether no prime factor is above 31.
bool is_smooth(std::size_t n);

/// The unscaled DFT over all axes of each of the row-major arrays that `signal` holds.
Signal reference_dft(Signal signal, const clients::Shape& shape, whitecap_direction direction);

/// The same for a cosine or sine transform, straight from its definition: for short lengths only.
Signal reference_r2r(Signal signal, const clients::Shape& shape, whitecap_r2r_kind kind);

}  // namespace whitecap::cli
