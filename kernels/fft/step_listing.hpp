// A pass's digits and steps as text, for people.
#pragma once

#include <string>

#include "kernels/fft/pass.hpp"

namespace whitecap::kernels {

/// The digits' sizes, the addresses, and a line for each step, such as "butterfly d1 -> d4, radix 8".
std::string listing_of(const Pass& pass);

}  // namespace whitecap::kernels
