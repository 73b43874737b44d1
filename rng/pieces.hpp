// A strided view cut into pieces of rows, which a GPU's threads or the CPU's cores fill. Host and device code.
#pragma once

#include "rng/origin.hpp"
#include "rng/parameters.hpp"

namespace whitecap::rng {

struct ViewAxis {
  u64 length;
  i64 stride;    ///< In the output's values.
  u64 distance;  ///< In the values of the whole array, which is the order of drawing.
  Offsets parameters;
};

/// Rows of values that are consecutive in the stream.
template <int Axes>
struct ViewOf {
  u64 first;  ///< The place of element 0 in the whole array.
  u64 rows;
  u64 row_length;
  i64 stride;          ///< Along a row.
  Offsets parameters;  ///< The same.
  int rank;
  ViewAxis outer[Axes];  ///< Fastest first.
};

/// No axis has length 1, and there are at most 2^48 values.
constexpr int most_view_axes = 48;
using View = ViewOf<most_view_axes>;

/// A launch takes longer with kilobytes of arguments, so most kernels declare only the start of a View. It must then be
/// the last member of its argument.
WHITECAP_RNG_INLINE constexpr int axes_for(int rank) { return rank <= 3 ? 3 : most_view_axes; }

struct Piece {
  u64 place;           ///< Of its first value, in the whole array.
  i64 address;         ///< The same, in the output.
  Offsets parameters;  ///< The same, in the parameters' arrays.
  u64 length;
};

template <int Axes>
WHITECAP_RNG_INLINE u64 piece_count(const ViewOf<Axes>& view, u64 run) {
  return view.rows * divided_up(view.row_length, run);
}

/// Piece `index` when rows are cut every `run` values.
template <int Axes>
WHITECAP_RNG_INLINE Piece piece_of(const ViewOf<Axes>& view, u64 run, u64 index) {
  const u64 per_row = divided_up(view.row_length, run);
  u64 row = view.rank == 0 ? 0 : index / per_row;
  const u64 column = (index - row * per_row) * run;
  Piece piece{view.first + column, static_cast<i64>(column) * view.stride, {}, smaller(run, view.row_length - column)};
  piece.parameters.add(view.parameters, static_cast<i64>(column));
  for (int axis = 0; axis < view.rank; ++axis) {
    const u64 rest = axis + 1 == view.rank ? 0 : row / view.outer[axis].length;
    const u64 i = row - rest * view.outer[axis].length;
    row = rest;
    piece.place += i * view.outer[axis].distance;
    piece.address += static_cast<i64>(i) * view.outer[axis].stride;
    piece.parameters.add(view.outer[axis].parameters, static_cast<i64>(i));
  }
  return piece;
}

template <typename AnyDistribution>
constexpr bool varies = false;

/// The distribution of one element of a view.
template <typename AnyDistribution>
WHITECAP_RNG_INLINE const AnyDistribution& distribution_at(const AnyDistribution& distribution,
                                                           const Offsets& /*offsets*/) {
  return distribution;
}

/// Value `index` among those that consecutive words give.
template <typename AnyDistribution>
WHITECAP_RNG_INLINE typename AnyDistribution::Input input_of(const u32* words, u64 index) {
  if constexpr (AnyDistribution::words == 1) {
    return words[index];
  } else {
    return joined(words[2 * index], words[2 * index + 1]);
  }
}

}  // namespace whitecap::rng
