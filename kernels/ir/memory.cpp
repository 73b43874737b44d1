#include "kernels/ir/memory.hpp"

namespace whitecap::kernels {
namespace {

Instruction part_of(Value load, int part, Type type) {
  return {.op = Op::part, .type = type, .operands = {load}, .immediate = part};
}

Real converted(Builder& builder, Value integer) {
  return {builder, builder.emit({.op = Op::convert, .type = Type::real, .operands = {integer}})};
}

bool implies(const Builder& builder, Value flag, Value other) {
  if (flag == no_value || flag == other) return flag == other;
  const Instruction& both = builder[flag];
  return both.op == Op::both &&
         (implies(builder, both.operands[0], other) || implies(builder, both.operands[1], other));
}

Real masked(Builder& builder, const Real& x, const Flag& flag) {
  if (flag.never() || x.is_zero()) return {};
  if (flag.always()) return x;
  // A load has already given zeros where its guard is false.
  if (!x.is_constant() && builder[x.value].op == Op::part &&
      implies(builder, builder[builder[x.value].operands[0]].guard, flag.value()))
    return x;
  const Real unit = x.is_constant() ? Real(1) : Real(builder, x.value);
  return selected(builder, flag, unit, {}) * x.factor;
}

}  // namespace

Real real_argument(Builder& builder, int number) {
  return {builder, builder.emit({.op = Op::real_argument, .type = Type::real, .immediate = number})};
}

Real to_real(Builder& builder, const Index& index) {
  return index.is_constant() ? literal(builder, static_cast<double>(index.constant()))
                             : converted(builder, index.value(builder));
}

Complex masked(Builder& builder, const Complex& z, const Flag& flag) {
  return {masked(builder, z.re, flag), masked(builder, z.im, flag)};
}

Real selected(Builder& builder, const Flag& flag, const Real& a, const Real& b) {
  if (flag.value() == no_value) return flag.always() ? a : b;
  return apply(builder, Function::select, std::array{converted(builder, flag.value()), a, b});
}

Complex reduced(Builder& builder, std::vector<Complex> terms, bool maximum) {
  for (std::size_t apart = 1; apart < terms.size(); apart *= 2) {
    for (std::size_t t = 0; t + apart < terms.size(); t += 2 * apart) {
      const Complex& other = terms[t + apart];
      terms[t] =
          maximum ? Complex{apply(builder, Function::maximum, std::array{terms[t].re, other.re})} : terms[t] + other;
    }
  }
  return terms[0];
}

Real real_part(Builder& builder, Value bundle, int part) {
  return {builder, builder.emit(part_of(bundle, part, Type::real))};
}

Array::Array(Builder& builder, const Buffer& buffer, Form form, std::int64_t start)
    : builder_(&builder), buffer_(buffer), form_(form), start_(start) {}

Instruction Array::access(Op op, const Index& element, int part, const Flag& guard) const {
  const Index address = (form_ == Form::pairs ? element * 2 : element) + start_;
  Buffer buffer = buffer_;
  if (form_ == Form::planar) buffer.pointer += part;
  return {.op = op,
          .buffer = builder_->declare(buffer),
          .width = static_cast<std::uint8_t>(form_ == Form::pairs ? 2 : 1),
          .address = address.variable(*builder_),
          .guard = guard.value(),
          .immediate = address.constant()};
}

Complex Array::load(const Index& element, const Flag& guard) const {
  if (guard.never()) return {};
  const auto real = [&](Value load, int part) { return real_part(*builder_, load, part); };
  const Value first = builder_->emit(access(Op::load, element, 0, guard));
  if (form_ == Form::real) return {real(first, 0), {}};
  if (form_ == Form::pairs) return {real(first, 0), real(first, 1)};
  return {real(first, 0), real(builder_->emit(access(Op::load, element, 1, guard)), 0)};
}

void Array::store(const Index& element, const Complex& value, const Flag& guard,
                  const std::optional<Index>& owner) const {
  if (guard.never()) return;
  for (int part = 0; part < (form_ == Form::planar ? 2 : 1); ++part) {
    Instruction store = access(Op::store, element, part, guard);
    store.operands[0] = (part == 0 ? value.re : value.im).settle(*builder_);
    if (form_ == Form::pairs) store.operands[1] = value.im.settle(*builder_);
    if (owner) store.owner = owner->value(*builder_);
    builder_->emit(store);
  }
}

void Array::prefetch(const Index& element, const Flag& guard) const {
  for (int part = 0; part < (form_ == Form::planar ? 2 : 1) && !guard.never(); ++part)
    builder_->emit(access(Op::prefetch, element, part, guard));
}

Index Array::load_index(const Index& element, std::int64_t low, std::int64_t high, const Flag& guard) const {
  Instruction entry = part_of(builder_->emit(access(Op::load, element, 0, guard)), 0, Type::integer);
  entry.low = low;
  entry.high = high;
  return {*builder_, builder_->emit(entry)};
}

}  // namespace whitecap::kernels
