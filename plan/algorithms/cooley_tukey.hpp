// The Cooley-Tukey algorithm. With n = r·m, j = m·j₁ + j₂, k = k₁ + r·k₂ and w(n) = exp(−2πi/n),
//
//   X[k] = Σ over j₂ of w(m)^(j₂·k₂) · w(n)^(j₂·k₁) · Σ over j₁ of w(r)^(j₁·k₁) · x[j]:
//
// butterflies of length r, a twiddle, and DFTs of length m. The same rule cuts an axis into passes and a pass into
// stages. (Cooley and Tukey, "An algorithm for the machine calculation of complex Fourier series", 1965.)
#pragma once

#include <utility>
#include "plan/algorithms/cosine.hpp"
#include "plan/algorithms/leg.hpp"
#include "plan/algorithms/real.hpp"

namespace whitecap::plan {

/// A DFT that advances one digit at a time.
class CooleyTukey {
 public:
  CooleyTukey(Sizes& sizes, const std::vector<std::int64_t>& radices)
      : sizes_(&sizes), inputs_(input_digits(sizes, radices)) {}

  [[nodiscard]] const Sum& inputs() const { return inputs_; }
  [[nodiscard]] const Sum& outputs() const { return outputs_; }

  /// Appends the next digit's twiddle, and returns its butterfly: decimation in time.
  kernels::Butterfly next(Steps& steps, bool real) {
    const Digit from = inputs_[taken_++].digit;
    const std::int64_t radix = (*sizes_)[from];
    if (!outputs_.empty()) steps.emplace_back(kernels::Twiddle{.a = {{from}}, .b = outputs_, .order = order_ * radix});
    outputs_.push_back({new_digit(*sizes_, real ? radix / 2 + 1 : radix), order_});
    order_ *= radix;
    return {from, outputs_.back().digit, real};
  }

  /// Appends the next digit's butterfly and then its twiddle: decimation in frequency.
  void next_in_frequency(Steps& steps) {
    const auto [from, rest] = inputs_[taken_++];
    const std::int64_t radix = (*sizes_)[from];
    const Digit to = new_digit(*sizes_, radix);
    outputs_.push_back({to, std::exchange(order_, order_ * radix)});
    steps.emplace_back(kernels::Butterfly{from, to});
    const Sum waiting(inputs_.begin() + taken_, inputs_.end());
    if (rest > 1) steps.emplace_back(kernels::Twiddle{.a = {{to}}, .b = waiting, .order = radix * rest});
  }

  /// Folds the real spectra found so far into one digit, whose values then lie side by side in memory.
  kernels::Reindex fold_outputs() {
    const Digit half = new_digit(*sizes_, order_ / 2 + 1);
    kernels::Reindex step = fold(order_, mirrored_radix(), outputs_, half);
    outputs_ = {{half}};
    return step;
  }

  /// What the lowest output digit of a real transform stands for.
  [[nodiscard]] std::int64_t mirrored_radix() const { return outputs_.size() > 1 ? outputs_[1].weight : order_; }

 private:
  Sizes* sizes_;
  Sum inputs_;
  Sum outputs_;
  std::ptrdiff_t taken_ = 0;
  std::int64_t order_ = 1;
};

/// Cooley-Tukey across passes. The first leg moves every digit to where its output will lie, so the others can work
/// in place. A real first leg keeps half its outputs, and the last folds the spectrum. Real and cosine routes use
/// workspace anyway, so their digits keep the input's order, whose rows are better aligned.
Route cooley_tukey_route(Sizes& sizes, const Cuts& cuts, bool real, bool surrounded, const OuterSteps& outer);

}  // namespace whitecap::plan
