// The types of a pipeline's values, and NumPy 2's rules for combining them.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "kernels/ir/program.hpp"

namespace whitecap::plan::pipeline {

/// In the order in which they absorb each other.
enum class Category : std::uint8_t { boolean, integer, real, complex };

struct Type {
  Category category = Category::real;
  kernels::Scalar scalar = kernels::Scalar::f32;  ///< Of each part, if it is complex.
  bool weak = false;  ///< As Python's numbers are: it takes the precision of the arrays that it meets.

  [[nodiscard]] bool is_complex() const { return category == Category::complex; }
  [[nodiscard]] bool is_floating() const { return category >= Category::real; }
  [[nodiscard]] int bytes() const { return size_of(scalar) * (is_complex() ? 2 : 1); }
  auto operator<=>(const Type&) const = default;
};

constexpr int dtype_count = 14;

/// Between types and the numbers of whitecap_dtype. Saved pipelines have the names.
Type type_numbered(int dtype);
int number_of(Type type);
const char* name_of(Type type);

/// The weak type of that category.
Type weak_type(Category category);

Type promoted(Type a, Type b);

/// The smallest real or complex type that holds a type's values.
Type floating(Type type);

/// Whether it has values that f32 does not hold.
inline bool is_wide(Type type) {
  return type.scalar == kernels::Scalar::f64 || type.scalar == kernels::Scalar::i32 ||
         type.scalar == kernels::Scalar::i64;
}

inline Type real_type(Type type) { return type.is_complex() ? Type{Category::real, type.scalar, type.weak} : type; }
inline Type complex_type(Type type) { return {Category::complex, floating(type).scalar, type.weak}; }
inline Type boolean_type(bool weak = false) { return {Category::boolean, kernels::Scalar::u8, weak}; }

}  // namespace whitecap::plan::pipeline
