// Lays a case out in poisoned memory, runs it and compares it with the reference.
#include "tests/accuracy/verify.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

#include "tests/accuracy/storage.hpp"
#include "tests/accuracy/tones.hpp"

namespace whitecap::accuracy {
namespace {

using plan::Kind;
using Bytes = std::vector<std::byte>;

/// One allocation, and its image on the host.
class Array {
 public:
  /// Holds the real numbers [lowest, highest) around an origin that lies `offset` past a well-aligned address.
  Array(const Executor& executor, kernels::Scalar precision, std::int64_t lowest, std::int64_t highest, int offset,
        int salt)
      : executor_(&executor), precision_(precision), size_(kernels::size_of(precision)) {
    constexpr std::int64_t margin = 32;
    origin_ = ((margin - 1 - lowest) / margin + 1) * margin + offset;
    begin_ = origin_ + lowest;
    end_ = origin_ + highest;
    image_.assign((end_ + margin) * size_, std::byte{0xff});
    // NaNs in every format, with differing payloads so that a copy from one gap to another shows.
    for (std::int64_t i = 0; i < end_ + margin; ++i) image_[i * size_] = std::byte(0x81 + (i + 31 * salt) % 127);
    memory_ = executor.allocate(image_.size());
  }

  [[nodiscard]] Numbers numbers() { return {precision_, &image_[origin_ * size_]}; }

  [[nodiscard]] Plane plane() const {
    return {memory_.get() + origin_ * size_, {memory_.get() + begin_ * size_, memory_.get() + end_ * size_}};
  }

  void upload() const { executor_->copy(memory_.get(), image_.data(), image_.size()); }

  [[nodiscard]] Array downloaded() const {
    Array result = *this;
    executor_->copy(result.image_.data(), memory_.get(), image_.size());
    return result;
  }

  void copy_elements(const Array& from, const Shape& offsets, int width) {
    for (const std::int64_t offset : offsets) {
      const std::int64_t at = (origin_ + offset) * size_;
      std::memcpy(&image_[at], &from.image_[at], width * size_);
    }
  }

  void expect_equal(const Array& other, const std::string& fault) const {
    if (std::memcmp(image_.data(), other.image_.data(), image_.size()) == 0) return;
    const std::int64_t at = std::ranges::mismatch(image_, other.image_).in1 - image_.begin();
    throw std::runtime_error(fault + ", first at real number " + std::to_string(at / size_ - origin_));
  }

 private:
  const Executor* executor_;
  kernels::Scalar precision_;
  std::int64_t size_;
  std::int64_t origin_ = 0;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  Bytes image_;
  std::shared_ptr<std::byte> memory_;
};

/// The input or the output, among a case's arrays.
struct Side {
  Layout layout;
  Shape offsets = layout.offsets();
  std::vector<std::size_t> planes;

  void write(std::vector<Array>& arrays, const Signal& values) const {
    const Numbers real = arrays[planes.front()].numbers();
    const Numbers imaginary = arrays[planes.back()].numbers();
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      real.set(offsets[i], static_cast<double>(values.at(i).real()));
      if (layout.complex) imaginary.set(offsets[i] + layout.width() - 1, static_cast<double>(values[i].imag()));
    }
  }

  [[nodiscard]] Signal read(std::vector<Array>& arrays) const {
    const Numbers real = arrays[planes.front()].numbers();
    const Numbers imaginary = arrays[planes.back()].numbers();
    Signal values(offsets.size());
    std::ranges::transform(offsets, values.begin(), [&](std::int64_t offset) {
      return Complex(real.get(offset), layout.complex ? imaginary.get(offset + layout.width() - 1) : 0);
    });
    return values;
  }

  void copy(std::vector<Array>& to, const std::vector<Array>& from) const {
    for (const std::size_t plane : planes) to[plane].copy_elements(from[plane], offsets, layout.width());
  }

  [[nodiscard]] Plane imaginary_plane(const std::vector<Array>& arrays) const {
    return layout.planar ? arrays[planes.back()].plane() : Plane{};
  }
};

std::vector<Array> allocate_arrays(const Executor& executor, const Case& test, Side& input, Side& output) {
  std::vector<Array> arrays;
  for (Side* side : {&input, &output}) {
    const Layout& mine = side->layout;
    const Layout& other = test.in_place ? (side == &input ? output : input).layout : mine;
    for (std::size_t plane = 0; plane < (mine.planar ? 2 : 1); ++plane) {
      if (test.in_place && side == &output && plane < input.planes.size()) {
        side->planes.push_back(input.planes[plane]);
        continue;
      }
      side->planes.push_back(arrays.size());
      arrays.emplace_back(executor, test.problem.precision, std::min(mine.lowest(), other.lowest()),
                          std::max(mine.highest(), other.highest()),
                          side == &input ? test.input_offset : test.output_offset, arrays.size());
    }
  }
  return arrays;
}

Signal expected_output(const Case& test, const Signal& input) {
  const plan::Problem& problem = test.problem;
  const Shape shape = shape_of(problem);
  std::vector<plan::Symmetry> symmetries(shape.size());
  std::ranges::transform(problem.axes, symmetries.begin(), &plan::Axis::symmetry);
  Signal output = problem.kind == Kind::c2c   ? reference::c2c(input, shape, test.inverse)
                  : problem.kind == Kind::r2c ? reference::r2c(input, shape)
                  : problem.kind == Kind::c2r ? reference::c2r(input, shape)
                                              : reference::r2r(input, shape, symmetries);
  for (Complex& value : output) value *= test.scale;
  return output;
}

/// The values of the batch entry that Data::outlier and Data::nan spoil; none with other data.
std::span<Complex> spoiled_entry(const Case& test, End end, Signal& values) {
  if (test.data != Data::outlier && test.data != Data::nan) return {};
  const Shape lengths = Layout(test.problem, end).lengths;
  const std::int64_t size = reference::product({lengths.begin() + std::ssize(test.problem.batch), lengths.end()});
  if (std::ssize(values) < 2 * size) throw std::invalid_argument("this data needs two batch entries");
  return std::span(values).subspan(size, size);
}

reference::Error error_against_reference(const Executor& executor, const Case& test) {
  const Signal input = make_input(test);
  Signal actual = run(executor, test, input);
  Signal expected = expected_output(test, input);
  for (Signal* values : {&actual, &expected}) std::ranges::fill(spoiled_entry(test, End::output, *values), 0);
  return reference::compare(actual, expected);
}

}  // namespace

Signal make_input(const Case& test) {
  const Layout layout(test.problem, End::input);
  std::mt19937_64 random(test.seed + reference::product(layout.lengths));
  const auto uniform = [&] {
    const double unit = static_cast<double>(random() >> 11) * 0x1p-53;
    return test.data == Data::positive ? unit : 2 * unit - 1;
  };
  Signal values(reference::product(layout.lengths));
  for (Complex& value : values) value = {uniform(), layout.complex ? uniform() : 0};
  for (Complex& value : spoiled_entry(test, End::input, values)) value *= test.data == Data::nan ? NAN : 1e6;

  // A trip through memory rounds the values, and makes those equal that share a place.
  const Shape offsets = layout.offsets();
  const std::int64_t lowest = layout.lowest();
  std::vector<double> memory(2 * (layout.highest() - lowest));
  const Numbers numbers{test.problem.precision, memory.data()};
  for (std::size_t i = 0; i < values.size(); ++i) {
    numbers.set(2 * (offsets[i] - lowest), static_cast<double>(values[i].real()));
    numbers.set(2 * (offsets[i] - lowest) + 1, static_cast<double>(values[i].imag()));
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = {numbers.get(2 * (offsets[i] - lowest)), numbers.get(2 * (offsets[i] - lowest) + 1)};
  }
  return values;
}

Signal run(const Executor& executor, const Case& test, const Signal& input) {
  const Transform transform = executor.plan(test);
  Side source{Layout(test.problem, End::input)};
  Side destination{Layout(test.problem, End::output)};
  std::vector<Array> arrays = allocate_arrays(executor, test, source, destination);
  source.write(arrays, input);

  const auto run_once = [&] {
    for (const Array& array : arrays) array.upload();
    transform({arrays[source.planes[0]].plane(), source.imaginary_plane(arrays), arrays[destination.planes[0]].plane(),
               destination.imaginary_plane(arrays)});
    std::vector<Array> after;
    after.reserve(arrays.size());
    for (const Array& array : arrays) after.push_back(array.downloaded());
    return after;
  };
  std::vector<Array> first = run_once();
  const std::vector<Array> second = run_once();

  std::vector<Array> allowed = arrays;
  destination.copy(allowed, first);
  if (test.in_place || test.problem.overwrite_input) source.copy(allowed, first);
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const bool is_input = i < source.planes.size() && !test.in_place;
    first[i].expect_equal(allowed[i], is_input ? "the input array changed" : "a gap in the output was written");
  }
  // Which payload survives when two NaNs meet depends on the order of the operands, which a compiler may choose.
  for (std::size_t i = 0; i < arrays.size() && test.data != Data::nan; ++i) {
    first[i].expect_equal(second[i], "the second run differs from the first");
  }
  return destination.read(first);
}

Verdict verify(const Executor& executor, const Case& test) try {
  const plan::Problem& problem = test.problem;
  const bool tones = test.data == Data::tones;
  const reference::Error error = tones ? error_on_tones(executor, test) : error_against_reference(executor, test);
  // Tones are rounded on their way in, and their spectrum is that of the exact ones.
  const double bound = reference::bound(problem.kind, problem.precision, shape_of(problem), test.scale != 1) +
                       (tones ? reference::epsilon(problem.precision) / 2 : 0);
  Verdict verdict{.relative = error.relative() / bound,
                  .largest = error.largest() / (reference::largest_error_factor * bound)};
  const auto times = [](double ratio) { return " is " + std::to_string(ratio) + " times its bound"; };
  if (verdict.largest > 1) verdict.fault = "the largest error" + times(verdict.largest);
  if (verdict.relative > 1) verdict.fault = "the relative error" + times(verdict.relative);
  if (verdict.relative > 100) verdict.fault = "the result is wrong: " + verdict.fault;
  if (!std::isfinite(verdict.relative)) verdict.fault = "the result is not finite";
  return verdict;
} catch (const Refusal& refusal) {
  return {.fault = std::string("refused: ") + refusal.what(), .refused = true};
} catch (const std::exception& failure) {
  return {.fault = failure.what()};
}

}  // namespace whitecap::accuracy
