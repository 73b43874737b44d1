#include "plan/pipeline/types.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

namespace whitecap::plan::pipeline {
namespace {

using enum kernels::Scalar;
using enum Category;

struct Named {
  const char* name;
  Type type;
};

constexpr std::array<Named, dtype_count> dtypes{{{"float32", {real, f32}},
                                                 {"float64", {real, f64}},
                                                 {"float16", {real, f16}},
                                                 {"bfloat16", {real, bf16}},
                                                 {"complex64", {complex, f32}},
                                                 {"complex128", {complex, f64}},
                                                 {"complex32", {complex, f16}},
                                                 {"bcomplex32", {complex, bf16}},
                                                 {"bool", {boolean, u8}},
                                                 {"uint8", {integer, u8}},
                                                 {"int8", {integer, i8}},
                                                 {"int16", {integer, i16}},
                                                 {"int32", {integer, i32}},
                                                 {"int64", {integer, i64}}}};

}  // namespace

Type type_numbered(int dtype) {
  if (dtype < 0 || dtype >= dtype_count) throw std::invalid_argument("there is no dtype " + std::to_string(dtype));
  return dtypes[dtype].type;
}

int number_of(Type type) {
  type.weak = false;
  return static_cast<int>(std::ranges::find(dtypes, type, &Named::type) - dtypes.begin());
}

const char* name_of(Type type) { return dtypes.at(number_of(type)).name; }

Type weak_type(Category category) {
  return {category, category == boolean ? u8 : category == integer ? i64 : f64, true};
}

Type floating(Type type) {
  if (type.is_floating()) return type;
  if (type.weak) return weak_type(real);
  return {real, size_of(type.scalar) == 1 ? f16 : size_of(type.scalar) == 2 ? f32 : f64};
}

Type promoted(Type a, Type b) {
  if (a.weak && b.weak) return weak_type(std::max(a.category, b.category));
  if (a.weak) std::swap(a, b);
  if (b.weak) {
    if (b.category <= a.category) return a;
    return {b.category, a.category == real ? working_precision(a.scalar) : b.scalar};
  }
  if (a.category < b.category) std::swap(a, b);
  if (b.category == boolean || a.scalar == b.scalar) return a;
  if (a.category == integer) {
    if (size_of(a.scalar) == size_of(b.scalar)) return {integer, i16};
    return size_of(a.scalar) > size_of(b.scalar) ? a : b;
  }
  if (size_of(b.scalar) == 1) return a;
  return {a.category, a.scalar == f64 || floating(b).scalar == f64 ? f64 : f32};
}

}  // namespace whitecap::plan::pipeline
