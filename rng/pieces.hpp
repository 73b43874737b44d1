// A strided view cut into pieces of rows, which a GPU's threads or the CPU's cores fill. Host and device code.
#pragma once

#include "rng/origin.hpp"

namespace whitecap::rng {

struct ViewAxis {
  u64 length;
  i64 stride;    ///< In the output's values.
  u64 distance;  ///< In the values of the whole array, which is the order of drawing.
};

/// Rows of values that are consecutive in the stream.
struct View {
  /// No axis has length 1, and there are at most 2^48 values.
  static constexpr int max_rank = 48;

  u64 first;  ///< The place of element 0 in the whole array.
  u64 rows;
  u64 row_length;
  i64 stride;  ///< Along a row.
  int rank;
  ViewAxis outer[max_rank];  ///< Fastest first.
};

struct Piece {
  u64 place;    ///< Of its first value, in the whole array.
  u64 element;  ///< The same, in the view's own row-major order.
  i64 address;  ///< The same, in the output.
  u64 length;
};

WHITECAP_RNG_INLINE u64 piece_count(const View& view, u64 run) { return view.rows * divided_up(view.row_length, run); }

/// Piece `index` when rows are cut every `run` values.
WHITECAP_RNG_INLINE Piece piece_of(const View& view, u64 run, u64 index) {
  const u64 per_row = divided_up(view.row_length, run);
  const u64 column = index % per_row * run;
  u64 row = index / per_row;
  Piece piece{view.first + column, row * view.row_length + column, static_cast<i64>(column) * view.stride,
              smaller(run, view.row_length - column)};
  for (int axis = 0; axis < view.rank; ++axis) {
    const u64 i = row % view.outer[axis].length;
    row /= view.outer[axis].length;
    piece.place += i * view.outer[axis].distance;
    piece.address += static_cast<i64>(i) * view.outer[axis].stride;
  }
  return piece;
}

/// An f32 or f64 array of Poisson means.
struct Lambdas {
  const void* data;
  bool wide;

  WHITECAP_RNG_INLINE double operator[](u64 i) const {
    return wide ? static_cast<const double*>(data)[i] : static_cast<const float*>(data)[i];
  }
  static WHITECAP_RNG_INLINE bool valid(double lambda) { return lambda >= 0 && lambda <= 1e9; }
};

template <typename T>
struct PoissonEach : Distribution<T> {
  Lambdas lambdas;
};

/// The distribution of one element of a view.
template <typename AnyDistribution>
WHITECAP_RNG_INLINE const AnyDistribution& distribution_at(const AnyDistribution& distribution, u64 /*element*/) {
  return distribution;
}

template <typename T>
struct CheckedPoisson : Distribution<T> {
  double lambda;

  WHITECAP_RNG_INLINE T operator()(typename CheckedPoisson::Input bits, const Site& site) const {
    return Lambdas::valid(lambda) ? Poisson<T>(lambda)(bits, site) : ~T{};
  }
};

template <typename T>
WHITECAP_RNG_INLINE CheckedPoisson<T> distribution_at(const PoissonEach<T>& distribution, u64 element) {
  return {{}, distribution.lambdas[element]};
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
