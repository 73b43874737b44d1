#include "kernels/ir/arithmetic.hpp"

#include <algorithm>
#include <cmath>

namespace whitecap::kernels {
namespace {

/// Equal but for sign and for the rounding of long double, which differs between two derivations of one constant.
bool same_size(long double a, long double b) { return std::abs(std::abs(a) - std::abs(b)) <= 0x1p-60L * std::abs(a); }

Value emit(Builder& builder, Op op, Value a, Value b = no_value, Value c = no_value, std::int64_t signs = 0) {
  return builder.emit({.op = op, .type = Type::real, .operands = {a, b, c}, .immediate = signs});
}

Value emit_constant(Builder& builder, long double number) {
  return builder.emit({.op = Op::real, .type = Type::real, .number = static_cast<double>(number)});
}

/// The same number as a computed value times 1 or −1.
Real up_to_sign(Builder& builder, const Real& x) {
  const long double sign = std::copysign(1.0L, x.factor);
  if (x.is_constant()) return {builder, emit_constant(builder, std::abs(x.factor)), sign};
  if (same_size(x.factor, 1)) return {builder, x.value, sign};
  return {builder, emit(builder, Op::product, x.value, emit_constant(builder, std::abs(x.factor))), sign};
}

}  // namespace

Value Real::settle(Builder& into) const {
  if (is_constant()) return emit_constant(into, factor == 0 ? 0 : factor);
  if (!same_size(factor, 1)) return emit(into, Op::product, value, emit_constant(into, factor));
  return factor < 0 ? emit(into, Op::negate, value) : value;
}

Real operator-(Real a) {
  a.factor = -a.factor;
  return a;
}

Real operator+(const Real& a, const Real& b) {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  if (a.is_constant() && b.is_constant()) return a.factor + b.factor;
  if (a.is_constant()) return up_to_sign(*b.builder, a) + b;
  if (b.is_constant()) return b + a;
  Builder& builder = *a.builder;
  if (same_size(a.factor, b.factor)) {
    const auto [first, second] = a.value < b.value ? std::pair{a, b} : std::pair{b, a};
    const Op op = (a.factor < 0) == (b.factor < 0) ? Op::sum : Op::difference;
    return {builder, emit(builder, op, first.value, second.value), first.factor};
  }
  // f·x + g·y = f·(x + (g / f)·y), where f is 1 if either is, or else the larger.
  const bool keep_a = same_size(a.factor, 1) || (!same_size(b.factor, 1) && std::abs(a.factor) > std::abs(b.factor));
  const Real& kept = keep_a ? a : b;
  const Real& other = keep_a ? b : a;
  const long double ratio = other.factor / kept.factor;
  const Value multiplier = emit_constant(builder, std::abs(ratio));
  return {builder, emit(builder, Op::fma, other.value, multiplier, kept.value, ratio < 0 ? negate_product : 0),
          kept.factor};
}

Real operator-(const Real& a, const Real& b) { return a + -b; }

Real operator*(const Real& a, const Real& b) {
  if (a.is_zero() || b.is_zero()) return {};
  if (a.is_constant() || b.is_constant()) {
    Real product = a.is_constant() ? b : a;
    product.factor = a.factor * b.factor;
    return product;
  }
  Builder& builder = *a.builder;
  return {builder, emit(builder, Op::product, std::min(a.value, b.value), std::max(a.value, b.value)),
          a.factor * b.factor};
}

Real fused(const Real& a, const Real& b, const Real& c) {
  if (a.is_constant() || b.is_constant() || c.is_zero()) return a * b + c;
  Builder& builder = *a.builder;
  const long double factor = a.factor * b.factor;
  const Real addend = up_to_sign(builder, c * (1 / factor));
  return {builder, emit(builder, Op::fma, a.value, b.value, addend.value, addend.factor < 0 ? negate_addend : 0),
          factor};
}

Real literal(Builder& builder, double number) {
  const bool plain = number == 0 ? !std::signbit(number) : std::abs(number) == 1;
  return plain ? Real(number) : Real(builder, builder.emit({.op = Op::real, .type = Type::real, .number = number}));
}

Real apply(Builder& builder, Function function, std::span<const Real> operands) {
  if (function == Function::select && operands[0].is_constant()) return operands[operands[0].is_zero() ? 2 : 1];
  if (function == Function::select && operands[1].is_zero() && operands[2].is_zero()) return {};
  const auto operand = [&](std::size_t k) { return k < operands.size() ? operands[k] : Real(); };
  if (std::ranges::all_of(operands, &Real::is_constant)) {
    const auto number = [&](std::size_t k) { return static_cast<double>(operand(k).factor + 0); };
    return literal(builder, evaluate(function, number(0), number(1), number(2)));
  }
  Instruction instruction{.op = Op::function, .type = Type::real, .immediate = static_cast<int>(function)};
  for (std::size_t k = 0; k < operands.size(); ++k) instruction.operands[k] = operands[k].settle(builder);
  return {builder, builder.emit(instruction)};
}

}  // namespace whitecap::kernels
