// Dense transforms as the command line and the benchmark spell them: "r2c f32 128x128", and a batch.
#pragma once

#include <algorithm>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "whitecap/fft.hpp"
#include "whitecap/random.h"

namespace whitecap::clients {

/// Lengths in row-major order: the last axis is the fastest.
using Shape = std::vector<std::int64_t>;

/// Reads "9x35". Throws std::invalid_argument for anything else, and for a shape past the library's limits.
Shape parse_shape(std::string_view text);
std::string shape_text(const Shape& shape);

/// The product of the lengths. Throws std::invalid_argument past WHITECAP_MAX_ELEMENTS.
std::int64_t element_count(const Shape& shape);
Shape row_major_strides(const Shape& shape);

/// Those of the Fourier transforms, then those of the cosine and sine transforms.
std::vector<std::string> kind_names();

/// Every value of an enumeration, from the library's function that names them.
template <class Value>
std::map<std::string, Value> names_from(const char* (*name_of)(Value)) {
  std::map<std::string, Value> names;
  for (int i = 0; const char* name = name_of(static_cast<Value>(i)); ++i) names[name] = static_cast<Value>(i);
  return names;
}

inline const std::map<std::string, whitecap_engine> engine_names = names_from(whitecap_engine_name);
inline const std::map<std::string, whitecap_precision> precision_names = names_from(whitecap_precision_name);

template <class Value>
const std::string& name_of(const std::map<std::string, Value>& names, Value value) {
  return std::ranges::find_if(names, [&](const auto& entry) { return entry.second == value; })->first;
}

inline std::string engine_name(whitecap_engine engine) { return whitecap_engine_name(engine); }
inline std::string precision_name(whitecap_precision precision) { return whitecap_precision_name(precision); }

/// The bytes of one real number.
std::size_t real_bytes(whitecap_precision precision);

/// A transform over all axes of each of `batch` consecutive row-major arrays.
struct Transform {
  whitecap_kind kind = WHITECAP_C2C;
  whitecap_precision precision = WHITECAP_F32;
  Shape shape;  ///< Of the real side, for R2C and C2R.
  std::int64_t batch = 1;
  whitecap_r2r_kind r2r_kind = WHITECAP_DCT1;  ///< Along every axis.

  /// Takes one of kind_names.
  void set_kind(const std::string& name);

  bool has_complex_input() const { return kind == WHITECAP_C2C || kind == WHITECAP_C2R; }
  bool has_complex_output() const { return kind == WHITECAP_C2C || kind == WHITECAP_R2C; }
  Shape input_shape() const;
  Shape output_shape() const;
  std::size_t input_bytes() const;
  std::size_t output_bytes() const;
  /// Such as "r2c f32 128x128".
  std::string name() const;

  auto operator<=>(const Transform&) const = default;
};

/// In place, the rows of real data are padded to hold the complex side.
Problem dense_problem(const Transform& transform, whitecap_placement placement = WHITECAP_OUT_OF_PLACE);

}  // namespace whitecap::clients
