// The taps and turns of a cosine or sine transform, in the order in which they run.
#pragma once

#include <optional>
#include <vector>

#include "plan/algorithms/cosine.hpp"
#include "plan/cpu/task.hpp"

namespace whitecap::plan::cpu {

/// Gather, turn, transform, turn, scatter. Each tap ties one real part of the core's values to the line's positions.
struct CosineForm {
  CosineForm(Symmetry symmetry, std::int64_t n, const Extras& extras);

  Kind kind;            ///< Of the core.
  std::int64_t length;  ///< Of the core.
  std::vector<kernels::Tap> gather;
  std::vector<kernels::Tap> scatter;
  std::optional<kernels::Product> before;
  std::optional<kernels::Product> after;
};

/// What is left of the taps at the positions that have a weight, with their factors multiplied by it.
std::vector<kernels::Tap> weighed(const std::vector<kernels::Tap>& taps, const std::vector<Weight>& weights);

/// The factor of each index.
std::function<Exact(std::int64_t)> factors_of(const kernels::Product& turn, Scalar precision);

}  // namespace whitecap::plan::cpu
