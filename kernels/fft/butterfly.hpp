// Derives the straight-line code of a short DFT from its length.
#pragma once

#include <vector>

#include "kernels/ir/arithmetic.hpp"

namespace whitecap::kernels {

using Signal = std::vector<Complex>;

/// What is known about a DFT's input. Either symmetry halves the work.
enum class Input : std::uint8_t { general, real, hermitian };

/// The forward DFT.
Signal dft(Signal x, Input input = Input::general);

/// About how many instructions an element the DFT of this length takes.
double dft_cost(int length);

}  // namespace whitecap::kernels
