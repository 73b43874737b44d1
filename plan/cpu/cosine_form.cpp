#include "plan/cpu/cosine_form.hpp"

#include <algorithm>

#include "kernels/fft/sequences.hpp"
#include "plan/cpu/affine.hpp"

namespace whitecap::plan::cpu {

CosineForm::CosineForm(Symmetry symmetry, std::int64_t n, const Extras& extras) {
  const AxisDft dft = cosine_dft(symmetry, n);
  kind = !dft.real ? Kind::c2c : dft.adjoint ? Kind::c2r : Kind::r2c;
  length = dft.length;
  Sizes sizes;
  OuterSteps outer{.from = new_digit(sizes, length), .to = new_digit(sizes, length)};
  add_cosine_steps(sizes, symmetry, n, outer);
  const auto read = [](const plan::Steps& steps, std::vector<kernels::Tap>& taps,
                       std::optional<kernels::Product>& turn) {
    for (const kernels::Step& step : steps) {
      if (const auto* reindex = std::get_if<kernels::Reindex>(&step)) taps = reindex->taps;
      if (const auto* product = std::get_if<kernels::Product>(&step)) turn = *product;
    }
  };
  read(dft.adjoint ? kernels::adjoint(outer.after) : outer.before, gather, before);
  read(dft.adjoint ? kernels::adjoint(outer.before) : outer.after, scatter, after);
  if (!extras.input.empty()) gather = weighed(gather, extras.input);
  if (!extras.output.empty()) scatter = weighed(scatter, extras.output);
}

std::vector<kernels::Tap> weighed(const std::vector<kernels::Tap>& taps, const std::vector<Weight>& weights) {
  std::vector<kernels::Tap> pieces;
  for (const kernels::Tap& tap : taps) {
    // The first index at which the tap has crossed the line between `position` and the one before it.
    const auto crossing = [&](std::int64_t position) {
      return 1 + (tap.slope > 0 ? floor_quotient(position - 1 - tap.start, tap.slope)
                                : floor_quotient(tap.start - position, -tap.slope));
    };
    for (const auto& [begin, end, factor] : weights) {
      kernels::Tap piece = tap;
      piece.begin = std::max(tap.begin, crossing(tap.slope > 0 ? begin : end));
      piece.end = std::min(tap.end, crossing(tap.slope > 0 ? end : begin));
      piece.factor *= factor;
      if (piece.begin < piece.end) pieces.push_back(piece);
    }
  }
  return pieces;
}

std::function<Exact(std::int64_t)> factors_of(const kernels::Product& turn, Scalar precision) {
  return [element = kernels::elements_of(turn.sequence, precision), inverse = turn.inverse](std::int64_t k) {
    return inverse ? std::conj(element(k)) : element(k);
  };
}

}  // namespace whitecap::plan::cpu
