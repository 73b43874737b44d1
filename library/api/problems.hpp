// From the C API's descriptions of a transform to the planner's. All of these check what they are given.
#pragma once

#include <span>
#include <stdexcept>
#include <string>

#include "library/support/checked.hpp"
#include "library/support/errors.hpp"
#include "plan/problem/problem.hpp"
#include "whitecap/fft.h"

namespace whitecap::library {

inline bool is_in_place(whitecap_placement placement) {
  return checked(placement, WHITECAP_IN_PLACE, "placement") == WHITECAP_IN_PLACE;
}

inline kernels::Scalar scalar_of(whitecap_precision precision) {
  return static_cast<kernels::Scalar>(checked(precision, WHITECAP_BF16, "precision"));
}

/// A caller's array of one item an axis. The count is checked before anything is read.
template <typename Item>
std::span<const Item> items(const Item* first, int count, const char* count_name, const char* name) {
  check_not_negative(count, count_name);
  if (count > plan::max_axes) {
    throw std::length_error(count_name + (" is " + std::to_string(count)) + ", but the limit is " +
                            std::to_string(plan::max_axes));
  }
  if (count > 0) required(first, name);
  return {first, static_cast<std::size_t>(count)};
}

template <class Item>
std::vector<Item> listed(const Item* first, int count, const char* name) {
  const std::span<const Item> all = items(first, count, "the rank", name);
  return {all.begin(), all.end()};
}

inline std::vector<std::int64_t> strides_or_dense(const std::vector<std::int64_t>& shape, const std::int64_t* given) {
  return given != nullptr ? std::vector(given, given + shape.size()) : plan::row_major_strides(shape);
}

plan::Problem problem_of(const whitecap_problem* problem);

/// The same before plan::validate, for a caller that adds to it.
plan::Problem unchecked_problem_of(const whitecap_problem* problem);

/// The arguments of whitecap_problem_set_shape.
struct Shaped {
  whitecap_kind kind;
  std::vector<std::int64_t> shape;
  const std::int64_t* input_strides;
  const std::int64_t* output_strides;
  std::vector<int> axes;
};

/// Only its kind and its axes are set, and it is not validated.
plan::Problem problem_of(Shaped arrays, bool in_place);

/// One side of cuFFT's advanced layout.
struct Embedding {
  const std::int64_t* lengths = nullptr;  ///< Null for a dense side.
  std::int64_t stride = 1;
  std::int64_t distance = 0;
};

/// A transform of row-major arrays, as cuFFT describes it.
struct RowMajor {
  int rank = 1;
  const std::int64_t* lengths = nullptr;
  whitecap_kind kind = WHITECAP_C2C;
  whitecap_precision precision = WHITECAP_F32;
  std::int64_t batch = 1;
  Embedding input;
  Embedding output;
};

/// In place, the rows of a dense real side are padded to hold the complex ones.
plan::Problem problem_of(const RowMajor& layout, bool in_place);

}  // namespace whitecap::library
