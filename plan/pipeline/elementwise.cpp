// NumPy's operations on elements. Those on complex values are written in real ones, which gives them their derivatives.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "plan/pipeline/operations.hpp"

namespace whitecap::plan::pipeline {
namespace {

using kernels::Function;
using kernels::Scalar;

constexpr double most_repeated_products = 64;

Shape common_shape(const Values& operands) {
  Shape shape;
  for (const Value x : operands) {
    if (x->shape.size() > shape.size()) shape.insert(shape.begin(), x->shape.size() - shape.size(), 1);
    auto length = shape.end() - x.rank();
    for (const std::int64_t own : x->shape) {
      if (*length == 1) *length = own;
      if (own == *length++ || own == 1) continue;
      std::string shapes;
      for (const Value each : operands) shapes += (shapes.empty() ? "" : " and ") + to_string(each->shape);
      throw std::invalid_argument("the shapes " + shapes + " do not broadcast");
    }
  }
  return shape;
}

Type common_type(std::span<const Value> operands) {
  Type type = operands[0]->type;
  for (const Value x : operands) type = promoted(type, x->type);
  return type;
}

Value number(Value beside, double value) { return constant(*beside.graph, value); }
Value zero(Value beside) { return constant(*beside.graph, 0, Category::boolean); }
Value one(Value beside) { return constant(*beside.graph, 1, Category::boolean); }
bool is_complex(Value x) { return x->type.is_complex(); }

/// A constant 0 stands for a term that is absent, and wipes out a product. A caller's has to let a NaN through.
Value factor(Value x) {
  if (constant_in(x) != 0) return x;
  return primitive(Op::negate, x->type, {broadcast(retyped(number(x, -0.0), x->type), x->shape)});
}

Value less(Value a, Value b) { return apply(Function::less, {a, b}); }
Value logical_not(Value x);

Value equal(Value a, Value b) {
  const Value same = apply(Function::equal, {real(a), real(b)});
  return is_complex(a) || is_complex(b) ? same * apply(Function::equal, {imaginary(a), imaginary(b)}) : same;
}

Value logical_not(Value x) { return equal(x, zero(x)); }
Value truth(Value x) { return x->type.category == Category::boolean ? x : logical_not(logical_not(x)); }
Value times_i(Value z) { return join(-imaginary(z), real(z)); }

Value absolute(Value z) {
  return is_complex(z) ? apply(Function::hypot, {real(z), imaginary(z)}) : apply(Function::abs, {z});
}

Value angle(Value z) { return apply(Function::atan2, {imaginary(z), real(z)}); }

Value sign(Value z) {
  if (is_complex(z)) return z / where(logical_not(z), one(z), absolute(z));
  return where(less(zero(z), z), one(z), where(less(z, zero(z)), -retyped(one(z), z->type), z));
}

Value exponential(Value z) {
  const Value size = apply(Function::exp, {real(z)});
  if (!is_complex(z)) return size;
  return join(size * apply(Function::cos, {imaginary(z)}), size * apply(Function::sin, {imaginary(z)}));
}

Value logarithm(Value z) { return is_complex(z) ? join(logarithm(absolute(z)), angle(z)) : apply(Function::log, {z}); }

/// With t = √((|z| + |x|) / 2), the root's other part is y / 2t. Neither cancels.
Value square_root(Value z) {
  if (!is_complex(z)) return apply(Function::sqrt, {z});
  const Value x = real(z);
  const Value left = less(x, zero(z));
  const Value t = square_root(absolute(z) * 0.5 + where(left, -x, x) * 0.5);
  const Value other = imaginary(z) / where(logical_not(t), one(z), t * 2);
  const Value side = apply(Function::copysign, {retyped(one(z), x->type), imaginary(z)});
  return where(left, join(other * side, t * side), join(t, other));
}

Value cosh(Value z);

Value sinh(Value z) {
  if (!is_complex(z)) return apply(Function::expm1, {z}) * 0.5 - apply(Function::expm1, {-z}) * 0.5;
  const Value y = imaginary(z);
  return join(sinh(real(z)) * apply(Function::cos, {y}), cosh(real(z)) * apply(Function::sin, {y}));
}

Value cosh(Value z) { return exponential(z) * 0.5 + exponential(-z) * 0.5; }
Value sine(Value z) { return is_complex(z) ? -times_i(sinh(times_i(z))) : apply(Function::sin, {z}); }

Value cosine(Value z) {
  if (!is_complex(z)) return apply(Function::cos, {z});
  return join(cosine(real(z)) * cosh(imaginary(z)), -sine(real(z)) * sinh(imaginary(z)));
}

Value tanh(Value z) {
  const Value t = apply(Function::tanh, {real(z)});
  if (!is_complex(z)) return t;
  const Value u = sine(imaginary(z)) / cosine(imaginary(z));
  return join(t, u) / join(one(z), t * u);
}

Value tangent(Value z) { return is_complex(z) ? -times_i(tanh(times_i(z))) : sine(z) / cosine(z); }

Value floor(Value x) { return apply(Function::floor, {x}); }

/// Halves go to the even neighbour.
Value nearest(Value x) {
  const Value below = floor(x);
  const Value half = number(x, 0.5);
  const Value odd = less(floor(below * 0.5), below * 0.5);
  return where(less(half, x - below) + equal(x - below, half) * odd, below + one(x), below);
}

/// Whether C's remainder has the other sign than the divisor. Python's is then one divisor further.
Value is_across(Value rest, Value b) { return less(rest * apply(Function::copysign, {one(b), b}), zero(b)); }

Value remainder(Value a, Value b) {
  const Value rest = apply(Function::fmod, {a, b});
  return where(is_across(rest, b), rest + b, rest);
}

/// Rounds down. Without its remainder, a is a whole multiple of b.
Value floor_quotient(Value a, Value b) {
  const Value rest = apply(Function::fmod, {a, b});
  const Value quotient = nearest((a - rest) / b);
  const Value lowered = where(is_across(rest, b), quotient - one(a), quotient);
  return retyped(where(logical_not(b), a / b, lowered), rest->type);
}

Value cosine_of_arcsine(Value x) { return square_root((one(x) - x) * (one(x) + x)); }

Value whole_power(Value z, int n) {
  if (n <= 1) return n == 1 ? z : broadcast(one(z), z->shape);
  const Value half = whole_power(z, n / 2);
  return n % 2 == 0 ? half * half : half * half * z;
}

Value power(Value z, Value exponent) {
  const std::optional<double> known = exponent->shape.empty() ? constant_in(exponent) : std::nullopt;
  if (known && std::abs(*known) <= most_repeated_products && *known == std::floor(*known)) {
    if (*known < 0 && !z->type.is_floating()) throw std::invalid_argument("an integer has no negative powers");
    const Value product = whole_power(z, static_cast<int>(std::abs(*known)));
    return *known < 0 ? one(z) / product : product;
  }
  if (known == 0.5) return square_root(z);
  if (!is_complex(z)) return apply(Function::pow, {z, exponent});
  const Value vanishes = logical_not(z);
  return where(vanishes, logical_not(exponent), exponential(exponent * logarithm(where(vanishes, one(z), z))));
}

/// What an operation takes, and so the type that it works in.
enum class Domain : std::uint8_t {
  any,
  ring,       ///< The result may be an integer, which is refused where NumPy's would wrap round.
  ordered,    ///< Not complex.
  analytic,   ///< Integers become reals.
  real_line,  ///< The same, and not complex.
};

struct Operation {
  std::string_view name;
  std::size_t operands;
  Domain domain;
  Value (*define)(const Values& x);
};

template <Function Applied>
Value applied(const Values& x) {
  return apply(Applied, x);
}

template <Value (*Unary)(Value)>
Value of_one(const Values& x) {
  return Unary(x[0]);
}

using X = const Values&;
using enum Domain;

const Operation operations[] = {
    {"add", 2, ring, [](X x) { return x[0] + x[1]; }},
    {"subtract", 2, ring, [](X x) { return x[0] - x[1]; }},
    {"multiply", 2, ring, [](X x) { return factor(x[0]) * factor(x[1]); }},
    {"negative", 1, ring, [](X x) { return -x[0]; }},
    {"square", 1, ring, [](X x) { return x[0] * x[0]; }},
    {"power", 2, ring, [](X x) { return retyped(power(retyped(x[0], common_type(x)), x[1]), common_type(x)); }},
    {"positive", 1, any, [](X x) { return x[0]; }},
    {"stop_gradient", 1, any, [](X x) { return primitive(Op::retype, x[0]->type, x, {1}); }},
    {"divide", 2, any, [](X x) { return x[0] / x[1]; }},
    {"absolute", 1, any, of_one<absolute>},
    {"sign", 1, any, of_one<sign>},
    {"conjugate", 1, any, of_one<conjugate>},
    {"real", 1, any, of_one<real>},
    {"imag", 1, any, of_one<imaginary>},
    {"where", 3, any, [](X x) { return where(truth(x[0]), x[1], x[2]); }},
    {"equal", 2, any, [](X x) { return equal(x[0], x[1]); }},
    {"not_equal", 2, any, [](X x) { return logical_not(equal(x[0], x[1])); }},
    {"isnan", 1, any, [](X x) { return logical_not(equal(x[0], x[0])); }},
    {"logical_not", 1, any, of_one<logical_not>},
    {"logical_and", 2, any, [](X x) { return truth(x[0]) * truth(x[1]); }},
    {"logical_or", 2, any, [](X x) { return truth(x[0]) + truth(x[1]); }},
    {"logical_xor", 2, any, [](X x) { return logical_not(equal(truth(x[0]), truth(x[1]))); }},
    {"less", 2, ordered, applied<Function::less>},
    {"less_equal", 2, ordered, applied<Function::less_equal>},
    {"greater", 2, ordered, [](X x) { return less(x[1], x[0]); }},
    {"greater_equal", 2, ordered,
     [](X x) {
       return apply(Function::less_equal, {x[1], x[0]});
     }},
    {"minimum", 2, ordered, applied<Function::minimum>},
    {"maximum", 2, ordered, applied<Function::maximum>},
    {"floor", 1, ordered, applied<Function::floor>},
    {"ceil", 1, ordered, [](X x) { return x[0]->type.is_floating() ? -apply(Function::floor, {-x[0]}) : x[0]; }},
    {"trunc", 1, ordered, [](X x) { return x[0]->type.is_floating() ? sign(x[0]) * floor(absolute(x[0])) : x[0]; }},
    {"floor_divide", 2, ordered, [](X x) { return floor_quotient(x[0], x[1]); }},
    {"remainder", 2, ordered, [](X x) { return remainder(x[0], x[1]); }},
    {"fmod", 2, ordered, applied<Function::fmod>},
    {"rint", 1, real_line, of_one<nearest>},
    {"arcsin", 1, real_line, [](X x) { return angle(join(cosine_of_arcsine(x[0]), x[0])); }},
    {"arccos", 1, real_line, [](X x) { return angle(join(x[0], cosine_of_arcsine(x[0]))); }},
    {"reciprocal", 1, analytic, [](X x) { return one(x[0]) / x[0]; }},
    {"angle", 1, analytic, of_one<angle>},
    {"sqrt", 1, analytic, of_one<square_root>},
    {"exp", 1, analytic, of_one<exponential>},
    {"exp2", 1, analytic, [](X x) { return power(retyped(number(x[0], 2), x[0]->type), x[0]); }},
    {"log", 1, analytic, of_one<logarithm>},
    {"log2", 1, analytic,
     [](X x) { return is_complex(x[0]) ? logarithm(x[0]) * std::numbers::log2e : apply(Function::log2, x); }},
    {"log10", 1, analytic,
     [](X x) { return is_complex(x[0]) ? logarithm(x[0]) * std::numbers::log10e : apply(Function::log10, x); }},
    {"sin", 1, analytic, of_one<sine>},
    {"cos", 1, analytic, of_one<cosine>},
    {"tan", 1, analytic, of_one<tangent>},
    {"sinh", 1, analytic, of_one<sinh>},
    {"cosh", 1, analytic, of_one<cosh>},
    {"tanh", 1, analytic, of_one<tanh>},
    {"expm1", 1, real_line, applied<Function::expm1>},
    {"log1p", 1, real_line, applied<Function::log1p>},
    {"arctan", 1, real_line,
     [](X x) {
       return apply(Function::atan2, {x[0], one(x[0])});
     }},
    {"arctan2", 2, real_line, applied<Function::atan2>},
    {"hypot", 2, real_line, applied<Function::hypot>},
    {"copysign", 2, real_line, applied<Function::copysign>},
    {"complex", 2, real_line, [](X x) { return join(x[0], x[1]); }},
};

Function rounding_to(Scalar scalar) {
  return scalar == Scalar::f32   ? Function::round_to_f32
         : scalar == Scalar::f16 ? Function::round_to_f16
                                 : Function::round_to_bf16;
}

/// A weak value is compared in the precision of the array, even by a pass that has more.
Value as_compared(Value x, Type type) {
  if (!x->type.weak || !type.is_floating() || is_wide(type)) return x;
  if (x->op != Op::constant) return cast(x, type);
  return number(x, kernels::evaluate(rounding_to(type.scalar), x->number(), 0.0, 0.0));
}

Value define(const Operation& operation, Values operands) {
  if (operands.size() != operation.operands) {
    throw std::invalid_argument("it takes " + std::to_string(operation.operands) + " operands, not " +
                                std::to_string(operands.size()));
  }
  common_shape(operands);
  const Domain domain = operation.domain;
  if (domain == ring && common_type(operands) == boolean_type(true)) {  // As in Python, True + True is 2.
    for (Value& x : operands) x = retyped(x, weak_type(Category::integer));
  }
  const Type type = common_type(operands);
  if (type.is_complex() && (domain == ordered || domain == real_line))
    throw std::invalid_argument(std::string("it is not defined for ") + name_of(type));
  const bool wraps = type.category == Category::integer && size_of(type.scalar) < 4;
  const bool logical = operation.name == "add" || operation.name == "multiply";
  if (domain == ring && (wraps || (type.category == Category::boolean && !logical)))
    throw std::invalid_argument(std::string("convert ") + name_of(type) + " values to a floating-point type first");
  if (domain >= analytic && !type.is_floating()) {
    for (Value& x : operands) x = retyped(x, floating(type));
  }
  return operation.define(operands);
}

}  // namespace

Value apply(std::string_view operation, const Values& operands) {
  const auto* const found = std::ranges::find(operations, operation, &Operation::name);
  if (found == std::end(operations))
    throw std::invalid_argument("there is no operation '" + std::string(operation) + "'");
  try {
    return define(*found, operands);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string(operation) + ": " + error.what());
  }
}

Value apply(Function function, const Values& operands) {
  Type type = common_type(std::span(operands).subspan(function == Function::select ? 1 : 0));
  if (compares(function)) {
    const Values compared{as_compared(operands[0], type), as_compared(operands[1], type)};
    return primitive(Op::function, boolean_type(type.weak), compared, {static_cast<int>(function)});
  }
  type.weak = type.weak && operands[0]->type.weak;
  return primitive(Op::function, type, operands, {static_cast<int>(function)});
}

Value primitive(Op op, Type type, const Values& operands, std::vector<std::int64_t> integers) {
  Node node{op, type, common_shape(operands), {}, std::move(integers)};
  for (const Value x : operands) node.operands.push_back(broadcast(x, node.shape).id);
  return make(*operands[0].graph, node);
}

Value cast(Value x, Type type) {
  if (type.category == Category::boolean) return retyped(truth(x), type);
  const bool narrower_integer = type.category == Category::integer && x->type.category == Category::integer &&
                                !x->type.weak && promoted(type, x->type) != type;
  if (x->type.category > type.category || narrower_integer) {
    throw std::invalid_argument(std::string("cast: ") + name_of(x->type) + " cannot become " + name_of(type) +
                                (is_complex(x) ? "; take its real part or its absolute value" : ""));
  }
  // Values of the 16-bit types are rounded only here, and when they are stored.
  const bool exact = type.scalar == Scalar::f64 || (type.scalar == Scalar::f32 && x->type.bytes() <= 2) ||
                     (type.scalar == x->type.scalar && (type.scalar == Scalar::f32 || x->op == Op::input));
  if (exact || !type.is_floating()) return retyped(x, type);
  const auto rounded = [&](Value part) {
    return primitive(Op::function, real_type(type), {part}, {static_cast<int>(rounding_to(type.scalar))});
  };
  return is_complex(x) ? join(rounded(real(x)), rounded(imaginary(x))) : retyped(rounded(x), type);
}

Value operator+(Value a, Value b) {
  const Type type = promoted(a->type, b->type);
  return type.category == Category::boolean ? apply(Function::maximum, {a, b}) : primitive(Op::add, type, {a, b});
}

Value operator-(Value a) { return primitive(Op::negate, a->type, {a}); }
Value operator-(Value a, Value b) { return a + -b; }
Value operator*(Value a, Value b) { return primitive(Op::multiply, promoted(a->type, b->type), {a, b}); }
Value operator*(Value a, double b) { return a * number(a, b); }

Value operator/(Value a, Value b) {
  Type type = promoted(a->type, b->type);
  if (!type.is_floating()) type = {Category::real, Scalar::f64, type.weak};
  if (is_complex(b)) {
    // Scaled, so that the squares neither overflow nor vanish. An infinite divisor has the scale 0, and gives 0.
    const Value scale = one(b) / apply(Function::maximum, {absolute(real(b)), absolute(imaginary(b))});
    const Value unit = where(logical_not(scale), one(b), b * scale);
    return retyped(a * conjugate(unit) * (scale / (real(unit) * real(unit) + imaginary(unit) * imaginary(unit))), type);
  }
  const auto divided = [&](Value part) {
    return primitive(Op::function, real_type(type), {part, b}, {static_cast<int>(Function::divide)});
  };
  return is_complex(a) ? join(divided(real(a)), divided(imaginary(a))) : divided(a);
}

Value conjugate(Value z) { return primitive(Op::conjugate, z->type, {z}); }
Value real(Value z) { return primitive(Op::real, real_type(z->type), {z}); }
Value imaginary(Value z) { return primitive(Op::imaginary, real_type(z->type), {z}); }
Value join(Value re, Value im) { return primitive(Op::join, complex_type(promoted(re->type, im->type)), {re, im}); }

Value where(Value condition, Value a, Value b) {
  const auto select = [&](Value (*part)(Value)) { return apply(Function::select, {condition, part(a), part(b)}); };
  if (!is_complex(a) && !is_complex(b)) return select(real);
  const Value z = join(select(real), select(imaginary));
  return z->type.weak || (a->type.weak && b->type.weak) ? z : retyped(z, promoted(a->type, b->type));
}

}  // namespace whitecap::plan::pipeline
