// Finds room for the arrays between a pipeline's steps.
#pragma once

#include "plan/cpu/blocks.hpp"

namespace whitecap::plan::cpu {

struct Storage {
  int array = none;         ///< The one whose memory it uses: itself, or one that takes its place block by block.
  std::vector<int> axes;    ///< It keeps one block along these, which belong to the outermost loops around it.
  std::int64_t offset = 0;  ///< Among the arrays of the innermost such loop, or else of the root.
  std::int64_t bytes = 0;
};

/// By array. It also sets the arrays' final strides, and the nests' `array_bytes`.
std::vector<Storage> place_arrays(Steps& steps, Blocking& blocking);

}  // namespace whitecap::plan::cpu
