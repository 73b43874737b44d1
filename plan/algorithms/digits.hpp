// The digits of a plan under construction, and the plainest steps on them.
#pragma once

#include <cstdint>
#include <iterator>
#include <vector>

#include "kernels/fft/pass.hpp"

namespace whitecap::plan {

using kernels::Digit;
using kernels::Step;
using kernels::Sum;
using Steps = std::vector<Step>;

/// Each digit's size.
using Sizes = std::vector<std::int64_t>;

inline Digit new_digit(Sizes& sizes, std::int64_t size) {
  sizes.push_back(size);
  return static_cast<Digit>(sizes.size() - 1);
}

/// New digits of an input index, in the order of their transforms: the first has the largest weight.
Sum input_digits(Sizes& sizes, const std::vector<std::int64_t>& lengths);

/// Reads `whole` as `parts`, with zeros past its end.
kernels::Reindex split(const Sizes& sizes, Digit whole, Sum parts);

/// Writes `parts` as `whole`, dropping what lies past its end.
kernels::Reindex join(const Sizes& sizes, Sum parts, Digit whole);

/// A digit as one side of a pass meets it in memory.
struct Stride {
  Digit digit = kernels::no_digit;
  std::int64_t elements = 0;
  bool permuted = false;  ///< Its neighbouring values lie anywhere in the axis.
};

/// The digits that `steps` gather from an access, the finest first.
std::vector<Stride> gathered_strides(const kernels::Access& access, const Steps& steps);

/// Likewise, those that they scatter to one.
std::vector<Stride> scattered_strides(const kernels::Access& access, const Steps& steps);

template <class T>
void append(std::vector<T>& to, std::vector<T> more) {
  to.insert(to.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

template <class T>
void prepend(std::vector<T>& to, std::vector<T> more) {
  to.insert(to.begin(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace whitecap::plan
