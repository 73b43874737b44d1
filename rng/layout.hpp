// A caller's block, checked and reduced to the fewest axes.
#pragma once

#include <array>
#include <span>
#include <utility>

#include "rng/pieces.hpp"
#include "whitecap/random.h"

namespace whitecap::rng {

/// Everything here counts values, of which a complex element has two.
struct BlockLayout {
  View view;
  u64 whole;  ///< In the whole array.
  i64 begin;  ///< The view lies within [begin, end) of its pointer.
  i64 end;
  std::array<std::pair<i64, i64>, max_parameters> parameters;  ///< The same for each array that is used.

  [[nodiscard]] u64 count() const { return view.rows * view.row_length; }
  [[nodiscard]] bool contiguous() const { return view.rows == 1 && view.stride == 1; }
};

/// Throws std::invalid_argument for a senseless block and std::length_error for one past the limits.
BlockLayout lay_out(const whitecap_block& block, int parts, std::span<const whitecap_parameter_array> arrays = {});

inline View dense_view(u64 count) { return {.rows = 1, .row_length = count, .stride = 1}; }

}  // namespace whitecap::rng
