// Cosine and sine transforms as one DFT between steps that reorder, reflect and rotate its values. For the DCT-II, with
// V the DFT of the even elements followed by the odd ones backwards,
//
//   X[k] = 2·Re(exp(−πi·k/2n) · V[k]).
//
// (Makhoul, "A fast cosine transform in one and two dimensions", 1980.)
#pragma once

#include "plan/algorithms/digits.hpp"
#include "plan/problem/problem.hpp"

namespace whitecap::plan {

/// The DFT that does the work of an axis.
struct AxisDft {
  std::int64_t length = 1;
  bool real = false;
  bool adjoint = false;  ///< The axis runs the DFT and all that surrounds it backwards.
};

AxisDft cosine_dft(Symmetry symmetry, std::int64_t n);

/// What surrounds a DFT from `from` to `to`, so that the whole takes the digit `input` to `output`.
struct OuterSteps {
  Digit input = kernels::no_digit;
  Steps before;
  Digit from = kernels::no_digit;
  Digit to = kernels::no_digit;
  Steps after;
  Digit output = kernels::no_digit;
};

/// Fills in the steps and the outer digits around the DFT's `from` and `to`.
void add_cosine_steps(Sizes& sizes, Symmetry symmetry, std::int64_t n, OuterSteps& outer);

/// The symmetry whose steps, run backwards, give this one: type II for type III, and type IV for itself.
std::optional<Symmetry> reverse_of(Symmetry symmetry);

/// The input of such a run is first halved, but for the element of that index, if any. Type IV's is left alone.
std::optional<std::int64_t> unhalved_index(Symmetry symmetry, std::int64_t n);

}  // namespace whitecap::plan
