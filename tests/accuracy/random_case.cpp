// Draws cases: any kind, precision, rank, layout, placement and workspace limit.
#include "tests/accuracy/random_case.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

namespace whitecap::accuracy {
namespace {

using kernels::Scalar;
using plan::Kind;

/// The standard fixes the engine's words but not what its distributions make of them.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t n) { return static_cast<std::int64_t>(engine_() % n); }
  bool one_in(int n) { return below(n) == 0; }

  template <class T>
  T any(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  /// In [1, most], each octave as likely as another.
  std::int64_t magnitude(std::int64_t most) {
    const std::int64_t octave = std::int64_t{1} << below(std::bit_width(static_cast<std::uint64_t>(most)));
    return std::min(most, octave + below(octave));
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::int64_t i = std::ssize(items); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
};

/// Powers of two, smooth numbers and arbitrary ones, none above `most`.
std::int64_t draw_length(Dice& dice, std::int64_t most) {
  const std::int64_t first = dice.magnitude(most);
  const std::int64_t size = std::max(first, dice.magnitude(most));
  if (dice.one_in(3)) return size;
  if (dice.one_in(3)) return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size)));
  std::int64_t length = 1;
  for (int tries = 0; tries < 20; ++tries) {
    const std::int64_t factor = dice.any({2, 2, 2, 2, 2, 3, 3, 3, 5, 5, 7, 11, 13, 17, 19, 23, 29, 31});
    if (length * factor <= size) length *= factor;
  }
  return length;
}

void draw_axes(Dice& dice, plan::Problem& problem, std::int64_t elements) {
  problem.axes.resize(dice.any({1, 1, 1, 2, 2, 2, 3, 3, 4, 5}));
  problem.batch.resize(dice.any({0, 1, 1, 1, 2, 2, 3}));
  for (std::int64_t left = std::ssize(problem.axes); plan::Axis & axis : problem.axes) {
    axis.length = draw_length(dice, std::max<std::int64_t>(1, elements >> 2 * --left));
    if (problem.kind == Kind::r2r) axis.symmetry = static_cast<plan::Symmetry>(dice.below(8));
    if (axis.symmetry == plan::Symmetry::dct1) axis.length = std::max<std::int64_t>(axis.length, 2);
    elements /= axis.length;
  }
  dice.shuffle(problem.axes);
  for (plan::Axis& axis : problem.batch) {
    axis.length = dice.magnitude(std::max<std::int64_t>(elements, 2));
    elements /= axis.length;
  }
}

/// Strides without overlaps: the axes nested in any order, some padded and some reversed.
Shape draw_strides(Dice& dice, const Shape& lengths, bool last_is_contiguous) {
  const bool plain = dice.one_in(3);
  std::vector<std::size_t> order(lengths.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (!plain && !dice.one_in(3)) dice.shuffle(order);
  if (last_is_contiguous) std::iter_swap(order.begin(), std::ranges::max_element(order));

  Shape strides(lengths.size());
  std::int64_t stride = 1;
  for (const std::size_t a : order) {
    const bool may_vary = !plain && !(last_is_contiguous && a == order[0]);
    if (may_vary && dice.one_in(4)) stride += 1 + dice.below(2);
    strides[a] = may_vary && dice.one_in(8) ? -stride : stride;
    stride *= lengths[a];
  }
  return strides;
}

void draw_layout(Dice& dice, Case& test) {
  plan::Problem& problem = test.problem;
  const bool halved = problem.kind == Kind::r2c || problem.kind == Kind::c2r;
  const Shape input_lengths = Layout(problem, End::input).lengths;
  const Shape output_lengths = Layout(problem, End::output).lengths;
  Shape input;
  Shape output;
  if (test.in_place) {
    input = output = draw_strides(dice, problem.kind == Kind::c2r ? input_lengths : output_lengths, halved);
    Shape& real = problem.kind == Kind::c2r ? output : input;
    for (std::size_t a = 0; halved && a + 1 < real.size(); ++a) real[a] *= 2;
  } else {
    input = draw_strides(dice, input_lengths, false);
    output = !halved && dice.one_in(3) ? input : draw_strides(dice, output_lengths, false);
    // Repeated along a transformed axis, noise could cancel to nothing, and leave no scale to measure errors by.
    if (!problem.overwrite_input && !problem.batch.empty() && dice.one_in(8))
      input[dice.below(std::ssize(problem.batch))] = 0;
  }
  for (std::size_t a = 0; std::vector<plan::Axis> * axes : {&problem.batch, &problem.axes}) {
    for (plan::Axis& axis : *axes) {
      axis.input_stride = input[a];
      axis.output_stride = output[a++];
    }
  }
}

}  // namespace

Case random_case(std::uint32_t seed, std::int64_t elements, const std::vector<std::string>& targets) {
  Dice dice(seed);
  Case test{.seed = seed, .target = targets[dice.below(std::ssize(targets))]};
  plan::Problem& problem = test.problem;
  problem.kind = dice.any({Kind::c2c, Kind::c2c, Kind::r2c, Kind::c2r, Kind::r2r});
  problem.precision =
      dice.any({Scalar::f32, Scalar::f32, Scalar::f32, Scalar::f64, Scalar::f64, Scalar::f16, Scalar::bf16});
  draw_axes(dice, problem, elements);

  test.inverse = problem.kind == Kind::c2c && dice.one_in(2);
  test.in_place = dice.one_in(3);
  const auto points = static_cast<double>(reference::product(shape_of(problem)));
  if (dice.one_in(3)) test.scale = dice.any({1 / points, 1 / std::sqrt(points), -0.3});
  if (dice.one_in(4)) test.input_offset = dice.any({1, 2, 3});
  if (test.in_place) {
    problem.planar_input = problem.planar_output = problem.kind == Kind::c2c && dice.one_in(5);
  } else {
    problem.planar_input = Layout(problem, End::input).complex && dice.one_in(5);
    problem.planar_output = Layout(problem, End::output).complex && dice.one_in(5);
    problem.overwrite_input = dice.one_in(5);
    if (dice.one_in(4)) test.output_offset = dice.any({1, 2, 3});
  }
  draw_layout(dice, test);

  if (dice.one_in(4)) {
    const std::int64_t complex_bytes =
        std::int64_t{2} * kernels::size_of(kernels::working_precision(problem.precision));
    test.workspace_limit = reference::product(Layout(problem, End::input).lengths) * complex_bytes * dice.below(9) / 4;
  }
  // A mean is the hardest input for Rader's algorithm. Its sum would overflow f16.
  if (problem.precision != Scalar::f16 && dice.one_in(5)) test.data = Data::positive;
  return test;
}

}  // namespace whitecap::accuracy
