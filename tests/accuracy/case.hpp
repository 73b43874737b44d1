// One run of one transform, with everything that decides its result, as a value and as a line of text.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "plan/problem/problem.hpp"
#include "tests/support/reference.hpp"

namespace whitecap::accuracy {

using reference::Complex;
using reference::Shape;
using reference::Signal;

enum class Data : std::uint8_t {
  noise,     ///< Uniform in [−1, 1).
  positive,  ///< Uniform in [0, 1).
  outlier,   ///< Noise, 10⁶ times larger in the second batch entry, which is left out of the comparison.
  nan,       ///< Noise, and NaN in the second batch entry, likewise.
  tones,     ///< Impulses and tones, whose spectrum needs no reference. Only for dense layouts and Fourier kinds.
};

struct Case {
  plan::Problem problem;
  bool inverse = false;
  bool in_place = false;
  double scale = 1;
  int input_offset = 0;  ///< In real numbers, from a well-aligned address.
  int output_offset = 0;
  std::int64_t workspace_limit = INT64_MAX;
  Data data = Data::noise;
  std::uint32_t seed = 0;
  std::string target = "sm_90";  ///< A device ignores it.

  bool operator==(const Case&) const = default;
};

/// Such as "r2c f32 axes=4:6:4,6:1:1 batch=3:24:16 scale=0.5 target=tiny", an axis being length:input:output.
std::string to_string(const Case& test);

/// The inverse of to_string. If no axis has strides, as in "r2r f64 axes=4:dct2,6:dst1", the layout is dense.
Case parse_case(std::string_view line);

/// Sets row-major strides, batch axes outermost. In place, rows of real data are padded.
void make_dense(Case& test);

/// The lengths of the transformed axes.
Shape shape_of(const plan::Problem& problem);

enum class End : std::uint8_t { input, output };

/// How the input or the output lies in memory.
struct Layout {
  Shape lengths;  ///< Batch axes first. A halved axis counts its stored elements.
  Shape strides;  ///< In real numbers.
  bool complex = false;
  bool planar = false;

  Layout(const plan::Problem& problem, End end);

  /// The real numbers of an element in one plane.
  [[nodiscard]] int width() const { return complex && !planar ? 2 : 1; }

  /// The real numbers [lowest, highest) around the pointer that hold the elements.
  [[nodiscard]] std::int64_t lowest() const;
  [[nodiscard]] std::int64_t highest() const;

  /// Of each element, in row-major order.
  [[nodiscard]] Shape offsets() const;
};

}  // namespace whitecap::accuracy
