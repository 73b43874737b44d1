#include "plan/cpu/cosine_form.hpp"

#include "kernels/fft/sequences.hpp"

namespace whitecap::plan::cpu {

CosineForm::CosineForm(Symmetry symmetry, std::int64_t n) {
  const AxisDft dft = cosine_dft(symmetry, n);
  kind = !dft.real ? Kind::c2c : dft.adjoint ? Kind::c2r : Kind::r2c;
  length = dft.length;
  Sizes sizes;
  OuterSteps outer{.from = new_digit(sizes, length), .to = new_digit(sizes, length)};
  add_cosine_steps(sizes, symmetry, n, outer);
  const auto read = [](const Steps& steps, std::vector<kernels::Tap>& taps, std::optional<kernels::Product>& turn) {
    for (const kernels::Step& step : steps) {
      if (const auto* reindex = std::get_if<kernels::Reindex>(&step)) taps = reindex->taps;
      if (const auto* product = std::get_if<kernels::Product>(&step)) turn = *product;
    }
  };
  read(dft.adjoint ? kernels::adjoint(outer.after) : outer.before, gather, before);
  read(dft.adjoint ? kernels::adjoint(outer.before) : outer.after, scatter, after);
}

std::function<Exact(std::int64_t)> factors_of(const kernels::Product& turn, Scalar precision) {
  return [element = kernels::elements_of(turn.sequence, precision), inverse = turn.inverse](std::int64_t k) {
    return inverse ? std::conj(element(k)) : element(k);
  };
}

}  // namespace whitecap::plan::cpu
