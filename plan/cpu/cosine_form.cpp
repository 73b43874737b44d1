#include "plan/cpu/cosine_form.hpp"

#include "kernels/fft/sequences.hpp"

namespace whitecap::plan::cpu {

CosineForm::CosineForm(Symmetry symmetry, std::int64_t n) {
  const Core core = cosine_core(symmetry, n);
  kind = !core.real ? Kind::c2c : core.adjoint ? Kind::c2r : Kind::r2c;
  length = core.length;
  Sizes sizes;
  Surround surround{.from = new_digit(sizes, length), .to = new_digit(sizes, length)};
  surround_cosine(sizes, symmetry, n, surround);
  const auto read = [](const Steps& steps, std::vector<kernels::Tap>& taps, std::optional<kernels::Product>& turn) {
    for (const kernels::Step& step : steps) {
      if (const auto* reindex = std::get_if<kernels::Reindex>(&step)) taps = reindex->taps;
      if (const auto* product = std::get_if<kernels::Product>(&step)) turn = *product;
    }
  };
  read(core.adjoint ? kernels::adjoint(surround.after) : surround.before, gather, before);
  read(core.adjoint ? kernels::adjoint(surround.before) : surround.after, scatter, after);
}

std::function<Exact(std::int64_t)> factors_of(const kernels::Product& turn, Scalar precision) {
  return [element = kernels::elements_of(turn.sequence, precision), inverse = turn.inverse](std::int64_t k) {
    return inverse ? std::conj(element(k)) : element(k);
  };
}

}  // namespace whitecap::plan::cpu
