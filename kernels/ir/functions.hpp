// The functions of real values that Op::function applies: what each means, on the host and as GPU source.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

#include "kernels/ir/program.hpp"
#include "kernels/ir/target.hpp"
#include "whitecap/device/half.hpp"

namespace whitecap::kernels {

/// Of the operands a, b and c. Comparisons give 1 or 0. Unlike sums and products, these may differ in their last bits
/// from one device to another.
enum class Function : std::uint8_t {
  sqrt,
  abs,
  floor,
  exp,
  expm1,
  log,
  log2,
  log10,
  log1p,
  sin,
  cos,
  tanh,
  round_to_f32,
  round_to_f16,
  round_to_bf16,
  divide,
  hypot,
  atan2,
  pow,
  fmod,  ///< Exact, with the sign of a.
  copysign,
  minimum,  ///< A NaN if either is one, as is the maximum.
  maximum,
  less,
  less_equal,
  equal,
  select,  ///< b where a is not 0, else c.
};

constexpr int function_count = static_cast<int>(Function::select) + 1;

constexpr int arity(Function function) {
  return function == Function::select ? 3 : function >= Function::divide ? 2 : 1;
}

constexpr bool compares(Function function) { return function >= Function::less && function <= Function::equal; }
constexpr bool rounds(Function function) {
  return function >= Function::round_to_f32 && function <= Function::round_to_bf16;
}

const char* name_of(Function function);

/// About how many instructions it takes on a GPU.
double cost_of(Function function, Scalar precision);

/// Source that defines `real apply_NAME(real a[, real b[, real c]])`. It needs the type `real`, and for the 16-bit
/// roundings the prelude of that format.
std::string definition_of(Function function, Scalar precision, Dialect dialect);

template <class Real>
Real evaluate(Function function, Real a, Real b, Real c) {
  switch (function) {
    case Function::sqrt:
      return std::sqrt(a);
    case Function::abs:
      return std::abs(a);
    case Function::floor:
      return std::floor(a);
    case Function::exp:
      return std::exp(a);
    case Function::expm1:
      return std::expm1(a);
    case Function::log:
      return std::log(a);
    case Function::log2:
      return std::log2(a);
    case Function::log10:
      return std::log10(a);
    case Function::log1p:
      return std::log1p(a);
    case Function::sin:
      return std::sin(a);
    case Function::cos:
      return std::cos(a);
    case Function::tanh:
      return std::tanh(a);
    case Function::round_to_f32:
      return static_cast<float>(a);
    case Function::round_to_f16:
      return half::from_f16(half::to_f16(static_cast<float>(a)));
    case Function::round_to_bf16:
      return half::from_bf16(half::to_bf16(static_cast<float>(a)));
    case Function::divide:
      return a / b;
    case Function::hypot:
      return std::hypot(a, b);
    case Function::atan2:
      return std::atan2(a, b);
    case Function::pow:
      return std::pow(a, b);
    case Function::fmod:
      return std::fmod(a, b);
    case Function::copysign:
      return std::copysign(a, b);
    case Function::minimum:
      return a < b || std::isnan(a) ? a : b;
    case Function::maximum:
      return a > b || std::isnan(a) ? a : b;
    case Function::less:
      return a < b;
    case Function::less_equal:
      return a <= b;
    case Function::equal:
      return a == b;
    case Function::select:
      break;
  }
  return a != 0 ? b : c;
}

}  // namespace whitecap::kernels
