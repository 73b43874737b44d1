// What a caller asks for: transform axes and batch axes, each a length and two strides.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "kernels/fft/pass.hpp"
#include "kernels/support/strides.hpp"

namespace whitecap::plan {

using kernels::dense_strides;
using kernels::Extent;
using kernels::find_overlap;
using kernels::Footprint;
using kernels::pieces_are_apart;
using kernels::row_major_strides;
using kernels::Span;

enum class Kind : std::uint8_t { c2c, r2c, c2r, r2r };
enum class Symmetry : std::uint8_t { dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

enum class Side : std::uint8_t { input, output };

constexpr bool has_real_signal(Kind kind) { return kind != Kind::c2c; }
/// Whether the spectrum keeps only half of the last axis.
constexpr bool is_halved(Kind kind) { return has_real_signal(kind) && kind != Kind::r2r; }

/// Such as "c2c", "f32" and "dct2".
const char* name_of(Kind kind);
const char* name_of(kernels::Scalar precision);
const char* name_of(Symmetry symmetry);

/// Such as "c2c f32". Wisdom's format has these words.
std::string name_of(Kind kind, kernels::Scalar precision);

constexpr int max_axes = 64;
constexpr std::int64_t max_elements = std::int64_t{1} << 40;

struct Axis {
  std::int64_t length = 1;
  std::int64_t input_stride = 0;  ///< In the input's elements, real or complex.
  std::int64_t output_stride = 0;
  Symmetry symmetry = Symmetry::dct2;  ///< Only R2R transforms read it.

  std::optional<std::int64_t> input_length;   ///< The elements that exist, if the rest are zeros.
  std::optional<std::int64_t> output_length;  ///< The elements that are stored, if not all.
  int number = 0;                             ///< Once normalised, its place among the caller's axes.

  [[nodiscard]] std::int64_t stride(Side side) const { return side == Side::input ? input_stride : output_stride; }
  auto operator<=>(const Axis&) const = default;
};

struct Problem {
  Kind kind = Kind::c2c;
  kernels::Scalar precision = kernels::Scalar::f32;
  std::vector<Axis> axes;  ///< R2C and C2R halve the last.
  std::vector<Axis> batch;
  bool planar_input = false;
  bool planar_output = false;
  bool overwrite_input = false;

  bool load_hook = false;                       ///< The first pass calls it on each element that it reads.
  bool store_hook = false;                      ///< The last pass calls it on each element that it writes.
  std::optional<kernels::Scalar> input_scalar;  ///< If it is not `precision`.
  bool real_output = false;                     ///< Only the real parts of a complex output are stored.

  auto operator<=>(const Problem&) const = default;
};

/// Throws std::invalid_argument for a senseless problem and std::length_error for one past the limits.
void validate(const Problem& problem);

/// The same transform without axes that do nothing, with batch axes merged where they chain, and with each list
/// slowest first, except that a halved axis stays last.
Problem normalised(Problem problem);

/// Sets the axes and the batch from two arrays' strides. `axes` lists distinct ones to transform, counted from 0.
void set_axes(Problem& problem, const std::vector<std::int64_t>& shape, const std::vector<std::int64_t>& input_strides,
              const std::vector<std::int64_t>& output_strides, const std::vector<int>& axes);

/// The transform axes, then the batch axes.
std::vector<Axis> all_axes(const Problem& problem);

/// Those axes as one side stores them, in its elements.
std::vector<Extent> extents(const Problem& problem, Side side);

/// How one side stores an element.
kernels::Access format(const Problem& problem, Side side);

bool is_empty(const Problem& problem);

/// The bytes that hold one side's elements (of one plane, if planar).
Span input_span(const Problem& problem);
Span output_span(const Problem& problem);

/// The smallest length of at least n whose prime factors are at most 7.
std::int64_t next_fast_length(std::int64_t n);

}  // namespace whitecap::plan
