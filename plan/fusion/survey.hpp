// Finds out what a formula costs and how it meets memory, by emitting it for one general element.
#pragma once

#include <map>

#include "kernels/fft/formula.hpp"
#include "plan/algorithms/digits.hpp"

namespace whitecap::plan::fusion {

struct Survey {
  struct Access {
    int pointer = 0;
    bool stores = false;
    std::int64_t start = 0;  ///< In elements, where all digits are 0.
    std::map<Digit, std::int64_t> strides;
  };

  double instructions = 0;
  std::vector<Access> accesses;
  /// Of the routines that it calls: the last one's group, the strides of its third index, and the work that all share.
  int group = 1;
  std::map<Digit, std::int64_t> group_strides;
  double shared_instructions = 0;
};

/// `digits` are those that the formula reads, and `channels` the values that it is given.
Survey survey(const kernels::Formula& formula, const Sizes& sizes, const std::vector<Digit>& digits, int channels,
              kernels::Scalar precision);

}  // namespace whitecap::plan::fusion
