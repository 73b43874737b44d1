// A problem as the CPU's planner divides it: strides in bytes, between two arrays of any format.
#pragma once

#include <compare>
#include <cstdint>
#include <tuple>
#include <vector>

#include "plan/cpu/machine.hpp"
#include "plan/problem/problem.hpp"

namespace whitecap::plan::cpu {

/// How an array stores one element, and what happens to it on the way in or out.
struct Format {
  enum class Parts : std::uint8_t {
    real,    ///< Loaded with an imaginary part of zero, and stored without it.
    offset,  ///< The imaginary part lies `imaginary` bytes after the real one.
    planes,  ///< The imaginary parts have a pointer of their own.
  };
  /// When the two parts change places, which makes a forward DFT between two such arrays an inverse one.
  enum class Exchange : std::uint8_t { never, always, if_inverse };

  Scalar scalar = Scalar::f32;
  Parts parts = Parts::real;
  std::int64_t imaginary = 0;
  Exchange exchange = Exchange::never;
  bool scaled = false;  ///< Stores multiply by the execution's scale,
  double factor = 1;    ///< and by this.

  [[nodiscard]] double times(double scale) const { return scaled ? factor * scale : factor; }
  [[nodiscard]] bool interleaved() const { return parts == Parts::offset && imaginary == kernels::size_of(scalar); }
  /// In one plane.
  [[nodiscard]] std::int64_t element_bytes() const {
    return std::int64_t{kernels::size_of(scalar)} * (interleaved() ? 2 : 1);
  }
  /// The same memory, for values that are only passing through.
  [[nodiscard]] Format plain() const { return {scalar, parts, imaginary}; }
  auto operator<=>(const Format&) const = default;
};

inline Format dense_format(Scalar scalar, bool complex) {
  return {scalar, complex ? Format::Parts::offset : Format::Parts::real, kernels::size_of(scalar)};
}

inline Format working_format(const Machine& machine, bool complex) { return dense_format(machine.precision, complex); }

/// Whether an array can keep values between two passes without rounding them or dropping a part.
inline bool holds(const Machine& machine, const Format& format, bool complex) {
  return format.scalar == machine.precision && (format.parts != Format::Parts::real) == complex;
}

/// Past its extent, the input's elements are zeros and the output's are not stored.
struct TaskAxis {
  std::int64_t length = 1;  ///< Of the transform.
  Extent from;
  Extent to;
  Symmetry symmetry = Symmetry::dct2;

  [[nodiscard]] auto key() const {
    return std::tuple(length, from.length, from.stride, to.length, to.stride, symmetry);
  }
  std::strong_ordering operator<=>(const TaskAxis& other) const { return key() <=> other.key(); }
};

/// A batch axis.
struct Repeat {
  std::int64_t count = 1;
  std::int64_t from = 0;
  std::int64_t to = 0;
  auto operator<=>(const Repeat&) const = default;
};

/// A factor for the elements of a line from `begin` up to `end`.
struct Weight {
  std::int64_t begin = 0;
  std::int64_t end = 0;
  double factor = 1;
  auto operator<=>(const Weight&) const = default;
};

/// What a transform along one axis can do besides, at no cost.
struct Extras {
  bool conjugates = false;    ///< The spectrum of R2C or C2R.
  std::vector<Weight> input;  ///< Of R2R, like the next. They cover a line, unless there are none.
  std::vector<Weight> output;
  auto operator<=>(const Extras&) const = default;
};

struct Task {
  Kind kind = Kind::c2c;
  std::vector<TaskAxis> axes;  ///< Slowest first, but a halved axis is last.
  std::vector<Repeat> repeats;
  Format from;
  Format to;
  bool in_place = false;   ///< A line along the last axis may overwrite its own input, but no other line's.
  bool overwrite = false;  ///< The input may be used as scratch.
  std::int64_t workspace_limit = INT64_MAX;
  Extras extras;  ///< Only with one axis.
  auto operator<=>(const Task&) const = default;
};

/// Without those of count 1, the finest first, and merged where their strides chain on both sides.
std::vector<Repeat> simplified(std::vector<Repeat> repeats);

std::int64_t count_of(const std::vector<Repeat>& repeats);

/// Steps through the indices of some repeats, the first one fastest.
class Odometer {
 public:
  Odometer(const std::vector<Repeat>& repeats, std::int64_t position) : repeats_(repeats) {
    for (std::size_t i = 0; i < repeats.size(); ++i) {
      digits_[i] = 0;
      if (position == 0) continue;
      digits_[i] = position % repeats[i].count;
      position /= repeats[i].count;
      from += digits_[i] * repeats[i].from;
      to += digits_[i] * repeats[i].to;
    }
  }

  void advance() {
    for (std::size_t i = 0; i < repeats_.size(); ++i) {
      const Repeat& repeat = repeats_[i];
      from += repeat.from;
      to += repeat.to;
      if (++digits_[i] < repeat.count) return;
      from -= repeat.count * repeat.from;
      to -= repeat.count * repeat.to;
      digits_[i] = 0;
    }
  }

  std::int64_t from = 0;
  std::int64_t to = 0;

 private:
  const std::vector<Repeat>& repeats_;
  std::int64_t digits_[max_axes];
};

}  // namespace whitecap::plan::cpu
