#include "plan/cpu/long_kinds.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"
#include "plan/cpu/copies.hpp"
#include "plan/cpu/cosine_form.hpp"
#include "plan/cpu/long_dft.hpp"
#include "plan/cpu/tile_dft.hpp"
#include "plan/cpu/tile_kinds.hpp"

namespace whitecap::plan::cpu {
namespace {

using Place = Chain::Place;
constexpr Place source = Chain::source;
constexpr Place destination = Chain::destination;
constexpr Place buffer = Chain::buffer;

/// Codelets::untangle_line on the m + 1 interleaved numbers of a line, which may be in place.
class Untangle final : public Node {
 public:
  Untangle(const Machine& machine, const Task& task, const Format& to)
      : codelets_(machine.codelets),
        m_(task.axes[0].length / 2),
        inverse_(task.kind == Kind::c2r),
        conjugates_(task.extras.conjugates),
        to_(to) {
    cost = 8.0 * static_cast<double>(kernels::ceil_quotient(m_, machine.lanes)) + 80;
    passes = {"untangle"};
  }

  void prepare(Machine& machine) override {
    const Untangling how(2 * m_, inverse_, conjugates_);
    weight_ = how.weight;
    factors_ = LaneTable::turning(machine, 1, m_ / 2 + 1, [&](std::int64_t, std::int64_t k) { return how.factor(k); });
  }

  void run(Pointer from, Pointer to, const Run& run) const override {
    (to_.scalar == Scalar::f64 ? &Untangle::untangle<double> : &Untangle::untangle<float>)(*this, from.real, to.real,
                                                                                           run);
  }

 private:
  /// Elements 0 and m of the spectrum are real, and element m of the complex DFT does not exist, so those are done
  /// here.
  template <class T>
  static void untangle(const Untangle& self, std::byte* from, std::byte* to, const Run& run) {
    const std::int64_t m = self.m_;
    const std::int64_t lanes = self.codelets_->lanes;
    const double scale = self.to_.times(run.scale);
    const T a = reinterpret_cast<T*>(from)[0];
    const T b = reinterpret_cast<T*>(from)[self.inverse_ ? 2 * m : 1];
    if (!self.inverse_) std::fill_n(reinterpret_cast<T*>(from) + 2 * m, 2, 0);
    share(run, m / 2 / lanes + 1, self.cost, 1, 0, [&](std::int64_t tile, std::int64_t end, const Run&) {
      while (tile < end) {
        const std::int64_t next = std::min(end, (tile | (self.factors_.tiles_a_span() - 1)) + 1);
        self.codelets_->untangle_line(to, from, m, tile * lanes, std::min(next * lanes, m / 2 + 1), self.weight_, scale,
                                      self.factors_.of_tile(tile));
        tile = next;
      }
    });
    T* const result = reinterpret_cast<T*>(to);
    result[0] = (a + b) * static_cast<T>(scale);
    result[1] = result[2 * m + 1] = 0;
    result[self.inverse_ ? 1 : 2 * m] = (a - b) * static_cast<T>(scale);
  }

  const Codelets* codelets_;
  std::int64_t m_;
  bool inverse_;
  bool conjugates_;
  Format to_;
  double weight_ = 1;
  LaneTable factors_;
};

/// The DFT within a real or a cosine transform.
Task inner_task(const Task& outer, const Chain& chain, std::int64_t n, const Lines& from, const Lines& to) {
  Task task{.axes = {{n, from.side, to.side}},
            .from = from.format,
            .to = to.format,
            .workspace_limit = chain.remaining(outer.workspace_limit)};
  if ((outer.kind == Kind::c2r) != outer.extras.conjugates)
    task.from.exchange = task.to.exchange = Format::Exchange::always;
  return task;
}

/// A real line as half as many complex numbers.
Lines in_pairs(Format format, const Extent& side) {
  format.parts = Format::Parts::offset;
  format.imaginary = side.stride;
  return {format, {side.length / 2, 2 * side.stride}};
}

Lines dense(const Machine& machine, std::int64_t length, bool complex = true) {
  const Format format = working_format(machine, complex);
  return {format, {length, format.element_bytes()}};
}

bool is_dense(const Machine& machine, const Format& format, const Extent& side, std::int64_t length) {
  return format.scalar == machine.precision && format.interleaved() && side.length == length &&
         side.stride == format.element_bytes();
}

/// Copies the elements that `from` has to the start of `to`, and fills the rest of that with zeros.
void add_copy(Machine& machine, Chain& chain, const Lines& from, Place from_place, const Lines& to, Place to_place) {
  const std::int64_t count = std::min(from.side.length, to.side.length);
  if (count > 0)
    chain.add(copy_pass(machine, from.format, to.format, {{count, from.side.stride, to.side.stride}}), from_place,
              to_place);
  if (count == to.side.length) return;
  chain.add_rest(
      copy_pass(machine, std::nullopt, to.format, {{to.side.length - count, to.side.stride, to.side.stride}}), to_place,
      to_place + count * to.side.stride);
}

std::unique_ptr<Chain> forward_in_pairs(Machine& machine, const Task& task) {
  const auto& [n, input, output, symmetry] = task.axes[0];
  const std::int64_t m = n / 2;
  const bool direct = is_dense(machine, task.to, output, m + 1);
  const Lines spectrum = dense(machine, m + 1);
  const Place place = direct ? destination : buffer;
  auto chain = std::make_unique<Chain>(direct ? 0 : (m + 1) * spectrum.side.stride);
  Task half = inner_task(task, *chain, m, in_pairs(task.from, input), dense(machine, m));
  half.in_place = direct && task.in_place;
  chain->add(long_dft(machine, half), source, place);
  chain->add(std::make_unique<Untangle>(machine, task, direct ? task.to : spectrum.format), place, place);
  if (!direct) add_copy(machine, *chain, spectrum, buffer, {task.to, output}, destination);
  return chain;
}

std::unique_ptr<Chain> inverse_in_pairs(Machine& machine, const Task& task) {
  const auto& [n, input, output, symmetry] = task.axes[0];
  const std::int64_t m = n / 2;
  const bool direct = is_dense(machine, task.from, input, m + 1);
  const bool over_input = direct && task.overwrite && !task.in_place && !stays_in_cache(machine, 4 * m);
  const Lines spectrum = dense(machine, m + 1);
  const Place place = over_input ? source : buffer;
  auto chain = std::make_unique<Chain>(over_input ? 0 : (m + 1) * spectrum.side.stride);
  if (!direct) add_copy(machine, *chain, {task.from, input}, source, spectrum, buffer);
  chain->add(std::make_unique<Untangle>(machine, task, spectrum.format), direct ? source : buffer, place);
  Task half = inner_task(task, *chain, m, dense(machine, m), in_pairs(task.to, output));
  half.overwrite = true;
  chain->add(long_dft(machine, half), place, destination);
  return chain;
}

/// The first half of a complex DFT, whose first imaginary part is then made exactly zero.
std::unique_ptr<Chain> forward_whole(Machine& machine, const Task& task) {
  const auto& [n, input, output, symmetry] = task.axes[0];
  auto chain = std::make_unique<Chain>();
  Task whole = inner_task(task, *chain, n, {task.from, input}, {task.to, output});
  whole.in_place = task.in_place;
  chain->add(long_dft(machine, whole), source, destination);
  chain->add_rest(copy_pass(machine, Format{task.to.scalar}, task.to.plain(), {}), destination, destination);
  return chain;
}

/// Twice the real part of the inverse DFT of half the spectrum, in which the bins that are their own mirror images
/// count half.
std::unique_ptr<Chain> inverse_whole(Machine& machine, const Task& task) {
  const auto& [n, input, output, symmetry] = task.axes[0];
  const Lines spectrum = dense(machine, input.length);
  auto chain = std::make_unique<Chain>(input.length * spectrum.side.stride);
  add_copy(machine, *chain, {task.from, input}, source, spectrum, buffer);
  Format halved = spectrum.format;
  halved.factor = 0.5;
  const std::int64_t step = n / 2 * spectrum.side.stride;
  const std::int64_t real_bins = n % 2 == 0 && input.length > n / 2 ? 2 : 1;
  chain->add_rest(copy_pass(machine, working_format(machine, false), halved, {{real_bins, step, step}}), buffer,
                  buffer);
  Task whole = inner_task(task, *chain, n, spectrum, {task.to, output});
  whole.to.factor *= 2;
  chain->add(long_dft(machine, whole), buffer, destination);
  return chain;
}

}  // namespace

NodePointer long_real(Machine& machine, const Task& task) {
  const TaskAxis& axis = task.axes[0];
  const bool forward = task.kind == Kind::r2c;
  const bool pairs = axis.length % 2 == 0 && (forward ? axis.from : axis.to).length % 2 == 0;
  const auto make = forward ? (pairs ? forward_in_pairs : forward_whole) : (pairs ? inverse_in_pairs : inverse_whole);
  std::unique_ptr<Chain> chain = make(machine, task);
  if (stays_in_cache(machine, axis.length / 2)) chain->merge_passes("real");
  return chain;
}

NodePointer long_cosine(Machine& machine, const Task& task) {
  const TaskAxis& axis = task.axes[0];
  const CosineForm form(axis.symmetry, axis.length, task.extras);
  const std::vector<kernels::Tap> gather = weighed(form.gather, {{0, axis.from.length}});
  const std::int64_t bins = form.kind == Kind::c2c ? form.length : form.length / 2 + 1;
  const Lines first = dense(machine, form.kind == Kind::r2c ? form.length : bins, form.kind != Kind::r2c);
  const Lines last = dense(machine, form.kind == Kind::c2r ? form.length : bins, form.kind != Kind::c2r);
  auto chain = std::make_unique<Chain>(2 * bins * machine.real_bytes);

  const auto add_taps = [&](const std::vector<kernels::Tap>& taps, bool gathers) {
    const Extent& line = gathers ? axis.from : axis.to;
    const std::int64_t element = (gathers ? first : last).side.stride;
    for (const kernels::Tap& tap : taps) {
      const Place core =
          buffer + tap.begin * element + (tap.part == kernels::Tap::Part::imaginary ? machine.real_bytes : 0);
      const Place array = (gathers ? source : destination) + (tap.start + tap.slope * tap.begin) * line.stride;
      const Format real = working_format(machine, false);
      Format to = gathers ? real : task.to;
      to.factor *= tap.factor;
      Repeat along{tap.end - tap.begin, tap.slope * line.stride, element};
      if (!gathers) std::swap(along.from, along.to);
      chain->add_rest(copy_pass(machine, gathers ? task.from : real, to, {along}), gathers ? array : core,
                      gathers ? core : array);
    }
    chain->passes.emplace_back(gathers ? "gather" : "scatter");
  };
  const auto add_turn = [&](const std::optional<kernels::Product>& turn, const Lines& values) {
    if (!turn) return;
    const auto make = [turn = *turn, count = values.side.length](Machine& maker) {
      Tile tile = dft_tile(maker, 1);
      const auto factor = factors_of(turn, maker.precision);
      tile.multiply_lanes(maker, tile.input, tile.input,
                          LaneTable::turning(maker, 1, count, [&](std::int64_t, std::int64_t k) { return factor(k); }));
      return tile;
    };
    chain->add(lane_pass(machine, {.name = "turn", .cost = 10, .make = make}, {values.format, {}}, {values.format, {}},
                         {values.side.length, values.side.stride, values.side.stride}),
               buffer, buffer);
  };

  // No two taps write the same number, so counting them shows whether any is left to be zero.
  std::int64_t unwritten = first.side.length * first.side.stride / machine.real_bytes;
  for (const kernels::Tap& tap : gather) unwritten -= tap.end - tap.begin;
  if (unwritten > 0) add_copy(machine, *chain, {first.format, {0}}, buffer, first, buffer);
  add_taps(gather, true);
  add_turn(form.before, first);
  Task core = inner_task(task, *chain, form.length, first, last);
  core.kind = form.kind;
  core.in_place = true;
  chain->add(form.kind == Kind::c2c ? long_dft(machine, core) : long_real(machine, core), buffer, buffer);
  add_turn(form.after, last);
  add_taps(weighed(form.scatter, {{0, axis.to.length}}), false);
  if (stays_in_cache(machine, bins)) chain->merge_passes(name_of(axis.symmetry));
  return chain;
}

}  // namespace whitecap::plan::cpu
