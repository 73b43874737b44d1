#include "plan/pipeline/convolution.hpp"

#include <algorithm>
#include <stdexcept>

#include "kernels/support/numbers.hpp"

namespace whitecap::plan::pipeline {
namespace {

using kernels::ceil_quotient;

/// About the most elements that a GPU transforms in one pass, and that a CPU keeps in its second-level cache.
constexpr double largest_block = 16384;
/// Blocks start at multiples of this where that wastes little, so that they stay aligned in memory.
constexpr std::int64_t block_alignment = 32;

/// The outputs that a mode keeps of the full convolution along an axis.
struct Kept {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t period = 0;  ///< The least that needs no blocks. What wraps round may land on other outputs.
};

Kept kept(Mode mode, std::int64_t n, std::int64_t m) {
  if (mode == Mode::circular) return {0, n, n};
  const std::int64_t first = mode == Mode::same ? (m - 1) / 2 : mode == Mode::valid ? m - 1 : 0;
  const std::int64_t count = mode == Mode::full ? n + m - 1 : mode == Mode::valid ? n - m + 1 : n;
  return {first, count, std::max({n + m - 1 - first, first + count, m})};
}

std::int64_t fast_period(std::int64_t least) {
  const std::int64_t smooth = least == 1 ? 1 : 2 * next_fast_length(ceil_quotient(least, 2));
  return 8 * kernels::power_of_two_from(least) <= 9 * smooth ? kernels::power_of_two_from(least) : smooth;
}

/// One transform of the whole signal, unless that is large and blocks of a few filters' length are small.
void choose_periods(Convolution& convolution, const Shape& signal) {
  std::vector<ConvolvedAxis>& axes = convolution.axes;
  const std::int64_t shortest = axes.size() == 1 ? 1024 : axes.size() == 2 ? 64 : 16;
  Shape periods;
  for (const int filters : {0, 8, 4}) {
    Shape trial;
    double elements = 1;
    for (const auto& [axis, m, given] : axes) {
      const std::int64_t least = kept(convolution.mode, signal[axis], m).period;
      const std::int64_t block = std::max(shortest, kernels::power_of_two_from(filters * (m - 1)));
      trial.push_back(given != 0                           ? given
                      : convolution.mode == Mode::circular ? least
                      : filters > 0 && 2 * block <= least  ? block
                                                           : fast_period(least));
      elements *= static_cast<double>(trial.back());
    }
    if (filters == 0 || elements <= largest_block) periods = trial;
    if (elements <= largest_block) break;
  }
  for (std::size_t k = 0; k < axes.size(); ++k) axes[k].period = periods[k];
}

/// An axis as the transforms meet it.
struct Framing {
  ConvolvedAxis given;
  Kept outputs;
  std::int64_t hop = 0;  ///< From one block to the next; 0 if there are none.
  int place = 0;         ///< Once each cut axis has an axis for its blocks in front of it.
};

std::vector<Framing> framings_of(const Convolution& convolution, const Shape& signal) {
  std::vector<Framing> all;
  for (const ConvolvedAxis& axis : convolution.axes) {
    Framing& framing = all.emplace_back(Framing{axis, kept(convolution.mode, signal[axis.axis], axis.filter_length)});
    if (axis.period >= framing.outputs.period) continue;
    const std::int64_t most = axis.period - axis.filter_length + 1;
    framing.hop = most >= 16 * block_alignment ? most - most % block_alignment : most;
  }
  for (Framing& framing : all) {
    const auto is_cut_before = [&](const Framing& other) {
      return other.hop > 0 && other.given.axis <= framing.given.axis;
    };
    framing.place = framing.given.axis + static_cast<int>(std::ranges::count_if(all, is_cut_before));
  }
  return all;
}

/// Each block's last `hop` outputs are good, so the first block starts that much before the first output's end.
Value blocks_of(Value x, const Framing& framing) {
  const auto& [axis, outputs, hop, place] = framing;
  const std::int64_t length = (ceil_quotient(outputs.count, hop) - 1) * hop + axis.period;
  return frames(shift(x, place - 1, outputs.first + hop - axis.period, length), place - 1, axis.period, hop);
}

Value joined_blocks(Value y, const Framing& framing) {
  y = shift(y, framing.place, framing.given.period - framing.hop, framing.hop);
  Shape shape = y->shape;
  shape[framing.place - 1] *= framing.hop;
  shape.erase(shape.begin() + framing.place);
  return shift(reshape(y, shape), framing.place - 1, 0, framing.outputs.count);
}

}  // namespace

void check_axis(const Convolution& convolution, const ConvolvedAxis& axis, std::int64_t length, int number) {
  const auto require = [&](const char* what, std::int64_t value, std::int64_t least, std::int64_t most) {
    if (value >= least && value <= most) return;
    throw std::invalid_argument("axis " + std::to_string(number) + ": " + what + " " + std::to_string(value) +
                                " is not between " + std::to_string(least) + " and " + std::to_string(most));
  };
  const bool circular = convolution.mode == Mode::circular;
  require("length", length, 1, INT64_MAX);
  check_shape({length});
  require("filter length", axis.filter_length, 1, circular || convolution.mode == Mode::valid ? length : max_elements);
  if (axis.period != 0 || (convolution.filter_is_spectrum && !circular))
    require("period", axis.period, circular ? length : axis.filter_length, circular ? length : max_elements);
}

Value convolve(Value x, Value h, Convolution convolution) {
  for (const ConvolvedAxis& axis : convolution.axes) check_axis(convolution, axis, x->shape[axis.axis], axis.axis);
  choose_periods(convolution, x->shape);
  std::vector<Framing> framings = framings_of(convolution, x->shape);
  const bool real = !x->type.is_complex() && (convolution.filter_is_spectrum || !h->type.is_complex());
  TransformOptions forward{{real ? Kind::r2c : Kind::c2c}};
  for (const Framing& framing : framings) {
    forward.transform.axes.push_back(framing.place);
    forward.lengths.push_back(framing.given.period);
  }
  TransformOptions inverse = forward;
  inverse.transform.kind = real ? Kind::c2r : Kind::c2c;
  inverse.transform.inverse = true;

  std::ranges::sort(framings, {}, &Framing::place);
  for (const Framing& framing : framings) {
    if (framing.hop == 0) continue;
    x = blocks_of(x, framing);
    Shape shape = h->shape;
    shape.insert(shape.begin() + framing.place - 1, 1);
    h = reshape(h, shape);
  }
  const Value response = convolution.filter_is_spectrum ? h : transform(h, forward);
  Value y = transform(transform(x, forward) * (convolution.correlate ? conjugate(response) : response), inverse);
  for (auto framing = framings.rbegin(); framing != framings.rend(); ++framing) {
    // A conjugated spectrum reverses the filter about its first element, and a linear mode about its middle.
    if (convolution.correlate && convolution.mode != Mode::circular)
      y = roll(y, framing->place, framing->given.filter_length - 1);
    y = framing->hop > 0 ? joined_blocks(y, *framing)
                         : shift(y, framing->place, framing->outputs.first, framing->outputs.count);
  }
  return y;
}

Value convolve(Value x, Value h, Mode mode, const std::vector<int>& axes, bool correlate) {
  if (x.rank() != h.rank() || axes.empty()) {
    throw std::invalid_argument("convolve: the shapes " + to_string(x->shape) + " and " + to_string(h->shape) +
                                (axes.empty() ? " are given no axes" : " differ in rank"));
  }
  Convolution convolution{.mode = mode, .correlate = correlate};
  for (const int given : axes) {
    const int axis = axis_of(x, given, "convolve");
    if (std::ranges::count(convolution.axes, axis, &ConvolvedAxis::axis) != 0)
      throw std::invalid_argument("convolve: axis " + std::to_string(axis) + " is repeated");
    convolution.axes.push_back({axis, h->shape[axis]});
  }
  // Both transforms have the wider precision.
  const Type wider = floating(promoted(x->type, h->type));
  const auto widened = [&](Value y) {
    return cast(y, {std::max(y->type.category, Category::real), working_precision(wider.scalar)});
  };
  return convolve(widened(x), widened(h), convolution);
}

}  // namespace whitecap::plan::pipeline
