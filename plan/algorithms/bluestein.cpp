#include "plan/algorithms/bluestein.hpp"

#include "plan/algorithms/real.hpp"

namespace whitecap::plan {

namespace {

using kernels::Product;
using kernels::Sequence;
using kernels::Twiddle;

Steps into_chirp(const Sizes& sizes, Digit from, const Sum& padded) {
  return {Product{{Sequence::Kind::chirp, sizes[from]}, {{from}}}, split(sizes, from, padded)};
}

Steps out_of_chirp(const Sizes& sizes, const Sum& padded, Digit to) {
  return {join(sizes, padded, to), Product{{Sequence::Kind::chirp, sizes[to]}, {{to}}}};
}

}  // namespace

Stages bluestein_stages(Sizes& sizes, const kernels::Butterfly& butterfly, const std::vector<std::int64_t>& radices) {
  auto [index, stages] = cyclic_convolution(
      sizes, radices, {{Sequence::Kind::chirp_spectrum, sizes[butterfly.from], product_of(radices)}});
  prepend(stages.front().steps, into_chirp(sizes, butterfly.from, index));
  append(stages.back().steps, out_of_chirp(sizes, index, butterfly.to));
  return stages;
}

Route bluestein_route(Sizes& sizes, const Cuts& cuts, const AxisDft& dft, const OuterSteps& outer) {
  const Sum padded = input_digits(sizes, cuts);
  const std::int64_t period = product_of(cuts);
  Route route{.layouts = {{}}};
  AxisLayout layout{padded, period, false};
  Sum frequency;
  std::int64_t order = 1;
  for (std::size_t i = 0; i + 1 < cuts.size(); order *= cuts[i++]) {
    const Digit to = new_digit(sizes, cuts[i]);
    route.legs.push_back(
        {.length = cuts[i],
         .from = padded[i].digit,
         .to = to,
         .twiddle = Twiddle{.b = Sum(padded.begin() + static_cast<std::ptrdiff_t>(i) + 1, padded.end()),
                            .order = period / order},
         .twiddle_last = true,
         .spectators = all_but(layout.position, i)});
    frequency.push_back({to, order});
    layout.position[i].digit = to;
    route.layouts.push_back(layout);
  }
  route.legs.push_back({.length = cuts.back(),
                        .from = padded.back().digit,
                        .filter = Product{{Sequence::Kind::chirp_spectrum, dft.length, period}, frequency},
                        .filter_weight = order,
                        .spectators = all_but(layout.position, cuts.size() - 1)});
  for (std::size_t i = cuts.size() - 1; i-- > 0;) {
    route.layouts.push_back(AxisLayout(route.layouts[i + 1]));
    route.legs.push_back(adjoint(route.legs[i]));
  }
  route.layouts.emplace_back();

  const Digit signal = dft.real ? new_digit(sizes, dft.length) : outer.from;
  const Digit spectrum = dft.real ? new_digit(sizes, dft.length) : outer.to;
  route.legs.front().before = into_chirp(sizes, signal, padded);
  route.legs.back().after = out_of_chirp(sizes, padded, spectrum);
  if (dft.real) {
    prepend(route.legs.front().before, {split_real(sizes, outer.from, {{signal}})});
    route.legs.back().after.emplace_back(fold_lower_half(dft.length, {{spectrum}}, outer.to));
  }
  return route;
}

}  // namespace whitecap::plan
