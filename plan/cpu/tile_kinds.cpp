#include "plan/cpu/tile_kinds.hpp"

#include "kernels/support/numbers.hpp"
#include "plan/cpu/cosine_form.hpp"
#include "plan/cpu/tile_dft.hpp"

namespace whitecap::plan::cpu {
namespace {

using kernels::Tap;

void untangle(Machine& machine, Tile& tile, const Slots& rows, bool inverse) {
  const std::int64_t m = std::ssize(rows) - 1;
  const Untangling how(2 * m, inverse);
  tile.then([codelet = machine.codelets->untangle, rows, m, weight = how.weight,
             factors = machine.complex_table(m / 2 + 1, how.factor)](std::byte* start, std::int64_t) {
    codelet({start, rows.data()}, m, weight, factors.address());
  });
}

/// An even length is a complex DFT of half the length, whose elements are pairs of real numbers. An odd one has
/// imaginary parts of zero: lines never share a DFT, since one line's NaN or large values would spoil the other.
Tile real_forward(Machine& machine, std::int64_t n) {
  Tile tile;
  const Tile core = tile.place(dft_tile(machine, n % 2 == 0 ? n / 2 : n));
  if (n % 2 != 0) {
    tile.input = core.input;
    tile.output = part(core.output, 0, n / 2 + 1);
    tile.clear(machine, exchanged(machine, core.input));
    tile.then(core);
    tile.clear(machine, exchanged(machine, {tile.output[0]}));
    return tile;
  }
  tile.input = both_parts(machine, core.input);
  tile.output = core.output;
  tile.output.push_back(tile.new_row(machine));
  tile.then(core);
  tile.multiply(machine, {tile.output.back()}, {tile.output.front()});
  untangle(machine, tile, tile.output, false);
  tile.clear(machine, exchanged(machine, {tile.output.front(), tile.output.back()}));
  return tile;
}

Tile real_inverse(Machine& machine, std::int64_t n) {
  Tile tile;
  const Tile core = tile.place(dft_tile(machine, n % 2 == 0 ? n / 2 : n));
  const Slots spectrum = exchanged(machine, core.input);
  if (n % 2 != 0) {
    tile.input = part(spectrum, 0, n / 2 + 1);
    tile.output = exchanged(machine, core.output);
    tile.clear(machine, {core.input[0]});
    std::vector<double> signs(n - 1, 1);
    for (std::int64_t i = 1; i < n - 1; i += 2) signs[i] = -1;
    tile.scale(machine, both_parts(machine, Slots(spectrum.rbegin(), spectrum.rbegin() + n / 2)),
               both_parts(machine, part(spectrum, 1, n / 2 + 1)), signs);
  } else {
    tile.input = spectrum;
    tile.input.push_back(tile.new_row(machine));
    tile.output = both_parts(machine, exchanged(machine, core.output));
    tile.clear(machine, exchanged(machine, {tile.input.front(), tile.input.back()}));
    untangle(machine, tile, tile.input, true);
  }
  tile.then(core);
  return tile;
}

/// The slots that some taps tie together.
struct Ties {
  Ties(const Machine& machine, const std::vector<Tap>& taps, const Slots& core_slots, const Slots& line_slots) {
    for (const Tap& tap : taps) {
      for (std::int64_t i = tap.begin; i < tap.end; ++i) {
        core.push_back(core_slots[i] ^ (tap.part == Tap::Part::imaginary ? machine.vector_bytes : 0));
        line.push_back(line_slots[tap.start + tap.slope * i]);
        factors.push_back(tap.factor);
      }
    }
  }

  Slots core;
  Slots line;
  std::vector<double> factors;
};

Tile cosine(Machine& machine, std::int64_t n, const CosineForm& form, const TileRecipe& inner) {
  Tile tile;
  const Tile core = tile.place(inner.make(machine));
  tile.input = tile.output = tile.new_slots(machine, n);
  const auto turn = [&](const std::optional<kernels::Product>& product, const Slots& rows) {
    if (!product) return;
    tile.multiply(machine, rows, rows,
                  machine.complex_table(std::ssize(rows), factors_of(*product, machine.precision)));
  };

  const Ties gather(machine, form.gather, core.input, tile.input);
  std::vector<bool> gathered(tile.bytes / machine.vector_bytes);
  for (const Slot slot : gather.core) gathered[slot / machine.vector_bytes] = true;
  Slots zeros = inner.complex_input ? both_parts(machine, core.input) : core.input;
  std::erase_if(zeros, [&](Slot slot) { return gathered[slot / machine.vector_bytes]; });
  tile.clear(machine, zeros);
  tile.scale(machine, gather.core, gather.line, gather.factors);
  turn(form.before, core.input);
  tile.then(core);
  turn(form.after, core.output);
  const Ties scatter(machine, form.scatter, core.output, tile.output);
  tile.scale(machine, scatter.line, scatter.core, scatter.factors);
  return tile;
}

}  // namespace

Untangling::Untangling(std::int64_t n, bool inverse, bool conjugates)
    : weight(inverse ? 1 : 0.5), factor([root = kernels::Roots(n), inverse, conjugates](std::int64_t k) {
        const Exact w = conjugates ? std::conj(root(k)) : root(k);
        return inverse ? Exact(w.imag(), w.real()) : Exact(w.imag() / 2, -w.real() / 2);
      }) {}

TileRecipe tile_recipe(Machine& machine, Kind kind, std::int64_t n, Symmetry symmetry, const Extras& extras) {
  if (kind == Kind::c2c) return dft_recipe(machine, n);
  const auto length = static_cast<double>(n);
  if (kind == Kind::r2r) {
    const CosineForm form(symmetry, n, extras);
    const TileRecipe inner = tile_recipe(machine, form.kind, form.length, symmetry, {});
    return {.name = name_of(symmetry) + ("(" + inner.name + ")"),
            .cost = inner.cost + 4 * length,
            .rows = inner.rows + n / 2,
            .complex_input = false,
            .complex_output = false,
            .make = [=](Machine& maker) { return cosine(maker, n, form, inner); }};
  }
  const bool forward = kind == Kind::r2c;
  const TileRecipe inner = dft_recipe(machine, n % 2 == 0 ? n / 2 : n);
  return {.name = "real(" + inner.name + ")",
          .cost = inner.cost + 1.5 * length + 20,
          .rows = inner.rows + 1,
          .complex_input = !forward,
          .complex_output = forward,
          .make = [=, conjugates = extras.conjugates](Machine& maker) {
            Tile tile = forward ? real_forward(maker, n) : real_inverse(maker, n);
            Slots& signal = forward ? tile.input : tile.output;
            if (conjugates) signal = backwards(signal);
            return tile;
          }};
}

}  // namespace whitecap::plan::cpu
