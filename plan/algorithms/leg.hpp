// An axis on its way through the passes: its leg in each, and how it is stored between them.
#pragma once

#include <optional>
#include "plan/algorithms/digits.hpp"

namespace whitecap::plan {

/// The DFT that one pass does along one axis.
struct Leg {
  std::int64_t length = 1;
  Digit from = kernels::no_digit;
  Digit to = kernels::no_digit;
  bool real = false;  ///< From real values to the first length / 2 + 1 outputs.
  /// Its `b` is what other passes do of this axis; its `a` will be this leg's input index, or its output index.
  std::optional<kernels::Twiddle> twiddle;
  bool twiddle_last = false;
  /// Makes the leg a convolution, from `from` to `from`: the DFT, this product, and the inverse DFT. The product's
  /// index will get the leg's own frequency, times `filter_weight`.
  std::optional<kernels::Product> filter;
  std::int64_t filter_weight = 1;
  bool inverse = false;  ///< Run the adjoint of all the above.

  Steps entry;   ///< Next to the pass's loads.
  Steps before;  ///< Next to the DFT, in the tile.
  Steps after;
  Steps exit;
  std::vector<Digit> spectators;  ///< The axis's other digits.

  /// Whether it can share its stages with legs of other axes.
  [[nodiscard]] bool plain() const {
    return !real && !filter && !inverse && !twiddle_last && before.empty() && after.empty();
  }
};

/// An axis between two passes.
struct AxisLayout {
  Sum position;
  std::int64_t extent = 1;
  bool fits_output = true;  ///< The output array has a place for each of its values.
};

/// A layout before each leg, and one after the last.
struct Route {
  std::vector<Leg> legs;
  std::vector<AxisLayout> layouts;
};

/// The lengths of an axis's legs. If their product is more than the DFT's length, it is the period of Bluestein's
/// convolution, and all legs but the last run a second time, backwards.
using Cuts = std::vector<std::int64_t>;

std::int64_t product_of(const Cuts& cuts);

/// The digits of a position but one.
std::vector<Digit> all_but(const Sum& position, std::size_t skipped);

Leg adjoint(Leg leg);

}  // namespace whitecap::plan
