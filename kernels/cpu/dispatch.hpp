// Chooses the codelets for this processor.
#pragma once

#include <vector>

#include "kernels/cpu/codelets.hpp"
#include "kernels/cpu/strips.hpp"

namespace whitecap::kernels::cpu {

struct VectorSet {
  const char* name;  ///< "avx512", "avx2" or "portable"
  Codelets f32;
  Codelets f64;
  StripCodelets strips[2];  ///< For f32, and for f64.
};

/// Those that this processor can run, the widest first.
std::vector<const VectorSet*> vector_sets();

/// The widest of them that is no wider than WHITECAP_SIMD allows. Throws std::invalid_argument for an unknown name.
const VectorSet& chosen_vector_set();

}  // namespace whitecap::kernels::cpu
