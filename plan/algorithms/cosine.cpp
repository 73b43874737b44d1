#include "plan/algorithms/cosine.hpp"

namespace whitecap::plan {
namespace {

using kernels::Product;
using kernels::Reindex;
using kernels::Tap;
using Taps = std::vector<Tap>;
using enum Tap::Part;

/// The steps of one symmetry. Turns are roots of unity, by the index of the DFT's input or output.
struct Form {
  Taps gather;
  kernels::Sequence turn_before;
  kernels::Sequence turn_after;
  Taps scatter;
};

/// Makhoul's order: the even elements, then the odd ones backwards.
Taps shuffle(std::int64_t n, double odd_sign) {
  const std::int64_t half = (n + 1) / 2;
  return {{.end = half, .slope = 2, .part = real},
          {.begin = half, .end = n, .start = 2 * n - 1, .slope = -2, .part = real, .factor = odd_sign}};
}

/// The same taps on an array of n elements that is stored backwards.
Taps reversed(Taps taps, std::int64_t n) {
  for (Tap& tap : taps) {
    tap.start = n - 1 - tap.start;
    tap.slope = -tap.slope;
  }
  return taps;
}

/// Type I is the DFT of the even or the odd extension.
Form type_one(bool sine, std::int64_t n) {
  if (!sine) {
    return {.gather = {{.end = n, .part = real},
                       {.begin = n, .end = 2 * n - 2, .start = 2 * n - 2, .slope = -1, .part = real}},
            .scatter = {{.end = n, .part = real}}};
  }
  return {.gather = {{.begin = 1, .end = n + 1, .start = -1, .part = real},
                     {.begin = n + 2, .end = 2 * n + 2, .start = 2 * n + 1, .slope = -1, .part = real, .factor = -1}},
          .scatter = {{.begin = 1, .end = n + 1, .start = -1, .part = imaginary, .factor = -1}}};
}

/// Type II: with V the DFT of the shuffled input, X[k] − i·X[n − k] = 2·exp(−πi·k/2n)·V[k]. The sine transform is
/// the cosine transform of alternating signs, backwards. Type III solves the same equation for V.
Form type_two(bool sine, std::int64_t n, bool solved) {
  const double factor = solved ? 1 : 2;
  const Taps scatter{{.end = n / 2 + 1, .part = real, .factor = factor},
                     {.begin = 1,
                      .end = solved ? n / 2 + 1 : (n + 1) / 2,
                      .start = n,
                      .slope = -1,
                      .part = imaginary,
                      .factor = -factor}};
  return {.gather = shuffle(n, sine ? -1 : 1),
          .turn_after = {.length = 4 * n},
          .scatter = sine ? reversed(scatter, n) : scatter};
}

/// Type IV of even length pairs x[2j] with x[n − 1 − 2j]. The sine transform is the cosine transform of the reversed
/// input, with alternating signs.
Form type_four_even(bool sine, std::int64_t n) {
  const Taps gather{{.end = n / 2, .slope = 2, .part = real},
                    {.end = n / 2, .start = n - 1, .slope = -2, .part = imaginary}};
  return {.gather = sine ? reversed(gather, n) : gather,
          .turn_before = {.length = 8 * n, .step = 4, .start = 1},
          .turn_after = {.length = 2 * n},
          .scatter = {{.end = n / 2, .slope = 2, .part = real, .factor = 2},
                      {.end = n / 2, .start = n - 1, .slope = -2, .part = imaginary, .factor = sine ? 2.0 : -2.0}}};
}

/// Type IV of any length: in the shuffled order the odd numbers ±(2j + 1) run through 4t + 1.
Form type_four(bool sine, std::int64_t n) {
  return {.gather = shuffle(n, sine ? 1 : -1),
          .turn_before = {.length = 2 * n},
          .turn_after = {.length = 8 * n, .step = 2, .start = 1},
          .scatter = {{.end = n, .part = sine ? imaginary : real, .factor = sine ? -2.0 : 2.0}}};
}

int type_of(Symmetry symmetry) { return static_cast<int>(symmetry) % 4 + 1; }

Form form_of(Symmetry symmetry, std::int64_t n) {
  const bool sine = symmetry >= Symmetry::dst1;
  const int type = type_of(symmetry);
  if (type == 1) return type_one(sine, n);
  if (type == 4) return n % 2 == 0 ? type_four_even(sine, n) : type_four(sine, n);
  return type_two(sine, n, type == 3);
}

}  // namespace

AxisDft cosine_dft(Symmetry symmetry, std::int64_t n) {
  const int type = type_of(symmetry);
  if (type == 1) return {.length = symmetry == Symmetry::dct1 ? 2 * n - 2 : 2 * n + 2, .real = true};
  if (type == 4) return {.length = n % 2 == 0 ? n / 2 : n};
  return {.length = n, .real = true, .adjoint = type == 3};
}

std::optional<Symmetry> reverse_of(Symmetry symmetry) {
  if (type_of(symmetry) < 3) return std::nullopt;
  return type_of(symmetry) == 4 ? symmetry : symmetry == Symmetry::dct3 ? Symmetry::dct2 : Symmetry::dst2;
}

// Type II's taps have a factor of 2, but only one tap meets the middle element.
std::optional<std::int64_t> unhalved_index(Symmetry symmetry, std::int64_t n) {
  if (n % 2 != 0) return std::nullopt;
  return symmetry == Symmetry::dct3 ? n / 2 : n / 2 - 1;
}

void add_cosine_steps(Sizes& sizes, Symmetry symmetry, std::int64_t n, OuterSteps& outer) {
  const Form form = form_of(symmetry, n);
  const Sum from{{outer.from}};
  const Sum to{{outer.to}};
  outer.input = new_digit(sizes, n);
  outer.output = new_digit(sizes, n);
  outer.before.emplace_back(Reindex{.whole = outer.input, .parts = from, .taps = form.gather});
  if (form.turn_before.length > 1) outer.before.emplace_back(Product{form.turn_before, from});
  if (form.turn_after.length > 1) outer.after.emplace_back(Product{form.turn_after, to});
  outer.after.emplace_back(Reindex{.gather = false, .whole = outer.output, .parts = to, .taps = form.scatter});
}

}  // namespace whitecap::plan
