// Puts a pipeline's steps into loops over blocks, so that each step finds its operands still in the cache.
#pragma once

#include "kernels/cpu/dispatch.hpp"
#include "plan/cpu/steps.hpp"

namespace whitecap::plan::cpu {

constexpr int most_loops = 6;  ///< One inside another.

/// One step, or else a loop whose body goes through an axis of each of its steps, a block of indices at a time.
struct Nest {
  int first = 0;  ///< Its steps.
  int end = 0;
  std::vector<Nest> body;
  std::int64_t length = 1;
  std::int64_t block = 1;

  // Set with the arrays' places.
  std::int64_t array_bytes = 0;  ///< For the arrays that no step outside it reads, of which it keeps one block.
};

struct Blocking {
  Nest root;                           ///< A loop of one block, with no axis.
  std::vector<std::vector<int>> axes;  ///< By step, its axis in each loop around it, from the outermost on.
};

/// It also puts the steps in the order in which they run.
Blocking blocked(Steps& steps, const kernels::cpu::VectorSet& set, std::int64_t cache_bytes);

}  // namespace whitecap::plan::cpu
