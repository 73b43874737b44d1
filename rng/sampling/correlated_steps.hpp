// The steps of multivariate normal vectors: Cholesky's method by panels, and the product with the factor. Every sum
// is a chain of fma in rising order, so the tiles do not affect the values. Host and device code.
#pragma once

#include "rng/each.hpp"
#include "rng/team.hpp"

namespace whitecap::rng {

/// A distribution, and the f64 arrays in which it is factored. Matrices are `length` by `length`.
struct Factoring {
  Numbers given_mean;
  Numbers covariance;
  u64 length;
  double* mean;
  double* rest;    ///< In its upper triangle, what the rows of the factor so far leave of the covariance.
  double* factor;  ///< Upper triangular. Any fault leaves NaN in its last entry.

  [[nodiscard]] WHITECAP_RNG_INLINE double entry(u64 i, u64 j) const {
    return covariance.real(static_cast<i64>(i * length + j));
  }

  /// A bound on the size of a component's values.
  [[nodiscard]] WHITECAP_RNG_INLINE double reach(u64 j) const {
    const double centre = given_mean.real(static_cast<i64>(j));
    return fused(9.2 * square_root(static_cast<double>(length)), square_root(entry(j, j)), larger(centre, -centre));
  }
};

/// Copies one entry, or NaN if it is not plainly good.
struct StartFactoring : Factoring {
  static constexpr const char* spelling = "StartFactoring";

  double tolerance;
  double largest;  ///< Of the values' type.

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u64 i = index / length;
    const u64 j = index % length;
    factor[index] = 0;
    if (i == 0) mean[j] = given_mean.real(static_cast<i64>(j));
    const double lower = i <= j ? entry(j, i) : 0;
    rest[index] =
        i > j || (i == j ? lower >= 0x1p-900 && reach(j) <= largest : mirrored(i, j)) ? lower : marked<double>();
  }

  [[nodiscard]] WHITECAP_RNG_INLINE bool mirrored(u64 i, u64 j) const {
    const double gap = entry(i, j) - entry(j, i);
    return gap == 0 || larger(gap, -gap) <= tolerance * square_root(entry(i, i)) * square_root(entry(j, j));
  }
};

/// Makes the factor's rows from `first` on. A thread holds a column of them. Every team's first threads repeat the
/// columns that cross the diagonal, which spares a launch.
struct FactorPanel : Factoring, TeamStep {
  static constexpr const char* spelling = "FactorPanel";
  static constexpr u32 height = 32;
  static constexpr u32 width = team_threads - height;

  u64 first;

  struct Column {
    double at[height];  ///< From the current row down. It moves up at each row, so that it stays in registers.
    double least_pivot;

    /// A smaller one may be the rounding error of 0.
    [[nodiscard]] WHITECAP_RNG_INLINE double pivot() const { return at[0] > least_pivot ? at[0] : marked<double>(); }
  };

  struct alignas(16) Row {
    double at[height];  ///< From the right of the diagonal.
    double pivot;
  };

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const auto rows = static_cast<u32>(smaller<u64>(height, length - first));
    const auto column_of = [&](u32 thread) { return first + thread + (thread < height ? 0 : index * width); };
    Team<Column, Row> team;
    team.each([&](u32 thread, Column& own, Row& row) {
      const u64 j = smaller(column_of(thread), length - 1);
      WHITECAP_RNG_UNROLL
      for (u32 i = 0; i < height; ++i) own.at[i] = i < rows ? rest[(first + i) * length + j] : 0;
      own.least_pivot = entry(j, j) * (static_cast<double>(length) * 0x1p-44);
      if (thread == 0) row.pivot = own.pivot();
    });
    for (u32 k = 0; k < rows; ++k) {
      team.each([&](u32 thread, Column& own, Row& row) {
        if (thread >= height && column_of(thread) >= length) return;
        own.at[0] *= 1 / square_root(row.pivot);
        if (thread > k && thread < height) row.at[thread - k - 1] = own.at[0];
        if (column_of(thread) < length && thread >= k && (thread >= height || index == 0)) {
          factor[(first + k) * length + column_of(thread)] = own.at[0];
        }
      });
      team.each([&](u32 thread, Column& own, Row& row) {
        if (column_of(thread) >= length) return;
        const double weight = own.at[0];
        WHITECAP_RNG_UNROLL
        for (u32 i = 1; i < height; ++i) own.at[i - 1] = fused(-row.at[i - 1], weight, own.at[i]);
        if (thread == k + 1) row.pivot = own.pivot();
      });
    }
  }
};

constexpr u32 product_side = 64;

/// A team's square tile of a product of matrices. A thread sums 8 neighbouring rows of 4 columns that are 16 apart.
template <typename T>
struct ProductTile {
  static constexpr u32 depth = 16;  ///< The terms that pass through shared memory at a time.

  u64 top;
  u64 left;
  u64 rows;  ///< Of the whole product.
  u64 columns;
  u64 terms;

  struct Own {
    T sums[4][8];
    T next_lefts[8];
    T next_rights[8];
  };

  struct alignas(16) Slab {
    T lefts[depth][product_side + 16 / sizeof(T)];  ///< Padded, so that stores down a column meet different banks.
    T rights[depth][product_side];
  };

  /// For each element, calls finish(i, j, start(i, j) + the sum over k of first(i, k) second(k, j)).
  template <typename Start, typename First, typename Second, typename Finish>
  WHITECAP_RNG_INLINE void multiply(const Start& start, const First& first, const Second& second,
                                    const Finish& finish) const {
    const auto fetch = [&](u32 thread, Own& own, u64 done) {
      WHITECAP_RNG_UNROLL
      for (u32 n = 0; n < 8; ++n) {
        const u64 i = row_of(thread, n);
        const u64 j = left + thread % product_side;
        const u64 k[2] = {done + thread % depth, done + thread / product_side * 8 + n};
        own.next_lefts[n] = i < rows && k[0] < terms ? first(i, k[0]) : 0;
        own.next_rights[n] = j < columns && k[1] < terms ? second(k[1], j) : 0;
      }
    };
    Team<Own, Slab> team;
    team.each([&](u32 thread, Own& own, Slab& /*slab*/) {
      fetch(thread, own, 0);
      for_sums(thread, own, [&](u64 i, u64 j, T& sum) { sum = i < rows && j < columns ? start(i, j) : 0; });
    });
    for (u64 done = 0; done < terms; done += depth) {
      team.each([&](u32 thread, Own& own, Slab& slab) {
        WHITECAP_RNG_UNROLL
        for (u32 n = 0; n < 8; ++n) {
          slab.lefts[thread % depth][thread / 16 * 8 + n] = own.next_lefts[n];
          slab.rights[thread / product_side * 8 + n][thread % product_side] = own.next_rights[n];
        }
      });
      team.each([&](u32 thread, Own& own, Slab& slab) {
        fetch(thread, own, done + depth);  // It arrives during the arithmetic.
        if (row_of(thread, 0) < rows) add_slab(thread, own.sums, slab);
      });
    }
    team.each([&](u32 thread, Own& own, Slab& /*slab*/) {
      for_sums(thread, own, [&](u64 i, u64 j, T& sum) {
        if (i < rows && j < columns) finish(i, j, sum);
      });
    });
  }

  [[nodiscard]] WHITECAP_RNG_INLINE u64 row_of(u32 thread, u32 n) const { return top + thread / 16 * 8 + n; }

  template <typename Visit>
  WHITECAP_RNG_INLINE void for_sums(u32 thread, Own& own, const Visit& visit) const {
    WHITECAP_RNG_UNROLL
    for (u32 n = 0; n < 32; ++n) visit(row_of(thread, n / 4), left + thread % 16 + n % 4 * 16, own.sums[n % 4][n / 4]);
  }

  static WHITECAP_RNG_INLINE void add_slab(u32 thread, T (&sums)[4][8], const Slab& __restrict slab) {
    for (u32 k = 0; k < depth; ++k) {
      const T* const lefts = slab.lefts[k] + thread / 16 * 8;
      const T* const rights = slab.rights[k] + thread % 16;
      WHITECAP_RNG_UNROLL
      for (u32 n = 0; n < 32; ++n) sums[n / 8][n % 8] = fused(lefts[n % 8], rights[n / 8 * 16], sums[n / 8][n % 8]);
    }
  }
};

/// Takes a panel's rows out of the rest, a tile for each index.
struct SubtractPanel : Factoring, TeamStep {
  static constexpr const char* spelling = "SubtractPanel";
  static constexpr int resident_blocks = 3;

  u64 first;
  u64 tiles_across;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const u64 next = first + FactorPanel::height;
    const ProductTile<double> tile{next + index / tiles_across * product_side,
                                   next + index % tiles_across * product_side, length, length, FactorPanel::height};
    if (tile.top > tile.left) return;
    const double* const panel = factor + first * length;
    tile.multiply([&](u64 i, u64 j) { return rest[i * length + j]; },
                  [&](u64 i, u64 k) { return -panel[k * length + i]; },
                  [&](u64 k, u64 j) { return panel[k * length + j]; },
                  [&](u64 i, u64 j, double sum) { rest[i * length + j] = sum; });
  }
};

/// mean + normals x factor.
template <typename T>
struct Correlation {
  const T* normals;
  const double* mean;
  const double* factor;
  u64 length;
  u64 rank;
  bool triangular;
  u64 rows;
  T* output;

  /// How many of the factor's rows the columns before `end` need.
  [[nodiscard]] WHITECAP_RNG_INLINE u64 terms_before(u64 end) const { return triangular ? smaller(end, rank) : rank; }

  /// Only a captured draw gets this far with a factor that failed.
  [[nodiscard]] WHITECAP_RNG_INLINE bool failed() const { return !(factor[length * length - 1] >= -0x1p600); }
};

/// An index takes a column of four rows.
template <typename T>
struct CorrelateShort : Correlation<T> {
  static constexpr const char* spelling = sizeof(T) == 4 ? "CorrelateShort<float>" : "CorrelateShort<double>";
  static constexpr u64 tile_rows = 4;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const Correlation<T>& all = *this;
    const u64 first = index / all.length * tile_rows;
    const u64 j = index % all.length;
    u64 starts[tile_rows];
    T sums[tile_rows];
    WHITECAP_RNG_UNROLL
    for (u64 n = 0; n < tile_rows; ++n) {
      starts[n] = (first + n < all.rows ? first + n : first) * all.length;  // Past the end it repeats its first row.
      sums[n] = static_cast<T>(all.mean[j]);
    }
    for (u64 k = 0; k < all.terms_before(j + 1); ++k) {
      const auto weight = static_cast<T>(all.factor[k * all.length + j]);
      WHITECAP_RNG_UNROLL
      for (u64 n = 0; n < tile_rows; ++n) sums[n] = fused(all.normals[starts[n] + k], weight, sums[n]);
    }
    const bool failed = all.failed();
    WHITECAP_RNG_UNROLL
    for (u64 n = 0; n < tile_rows; ++n) all.output[starts[n] + j] = failed ? marked<T>() : sums[n];
  }
};

/// An index takes a tile, those with the most terms first.
template <typename T>
struct CorrelateLong : Correlation<T>, TeamStep {
  static constexpr const char* spelling = sizeof(T) == 4 ? "CorrelateLong<float>" : "CorrelateLong<double>";
  static constexpr int resident_blocks = 3;

  WHITECAP_RNG_INLINE void operator()(u64 index) const {
    const Correlation<T>& all = *this;
    const u64 across = divided_up(all.length, product_side);
    const u64 left = (across - 1 - index % across) * product_side;
    const ProductTile<T> tile{index / across * product_side, left, all.rows, all.length,
                              all.terms_before(left + product_side)};
    const bool failed = all.failed();
    tile.multiply([&](u64 /*i*/, u64 j) { return static_cast<T>(all.mean[j]); },
                  [&](u64 i, u64 k) { return all.normals[i * all.length + k]; },
                  [&](u64 k, u64 j) { return static_cast<T>(all.factor[k * all.length + j]); },
                  [&](u64 i, u64 j, T sum) { all.output[i * all.length + j] = failed ? marked<T>() : sum; });
  }
};

}  // namespace whitecap::rng
