#include "kernels/ir/index.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include "kernels/support/numbers.hpp"

namespace whitecap::kernels {
namespace {

// Bounds saturate here. The numbers themselves stay far below, since they index memory.
constexpr std::int64_t unbounded = std::int64_t{1} << 61;

std::int64_t bounded(std::int64_t bound) { return std::clamp(bound, -unbounded, unbounded); }

std::pair<std::int64_t, std::int64_t> scaled_bounds(std::int64_t low, std::int64_t high, std::int64_t factor) {
  const auto times = [&](std::int64_t bound) {
    std::int64_t product = 0;
    if (__builtin_mul_overflow(bound, factor, &product)) return (bound < 0) == (factor < 0) ? unbounded : -unbounded;
    return bounded(product);
  };
  return factor < 0 ? std::pair{times(high), times(low)} : std::pair{times(low), times(high)};
}

Value emit_integer(Builder& builder, Op op, Value a, Value b, std::int64_t immediate,
                   std::pair<std::int64_t, std::int64_t> bounds) {
  return builder.emit({.op = op,
                       .type = Type::integer,
                       .operands = {a, b},
                       .immediate = immediate,
                       .low = bounded(bounds.first),
                       .high = bounded(bounds.second)});
}

Value emit_sum(Builder& builder, Value a, Value b) {
  if (a == no_value || b == no_value) return std::max(a, b);
  return emit_integer(builder, Op::add, a, b, 0, {builder[a].low + builder[b].low, builder[a].high + builder[b].high});
}

Flag emit_flag(Builder& builder, Op op, Value a, Value b) {
  return {builder, builder.emit({.op = op, .type = Type::flag, .operands = {a, b}})};
}

}  // namespace

Flag operator&(const Flag& a, const Flag& b) {
  if (a.never() || b.always()) return a;
  if (b.never() || a.always() || a.value_ == b.value_) return b;
  return emit_flag(*a.builder_, Op::both, a.value_, b.value_);
}

Index::Index(Builder& builder, Value value)
    : builder_(&builder), terms_{{value, 1}}, low_(builder[value].low), high_(builder[value].high) {}

Index Index::given(Builder& builder, Op op, std::int64_t high, std::int64_t immediate) {
  if (high == 0) return 0;
  return {builder, emit_integer(builder, op, no_value, no_value, immediate, {0, high})};
}

Index Index::within(std::int64_t low, std::int64_t high) const {
  Index narrowed = *this;
  narrowed.low_ = std::max(low, low_);
  narrowed.high_ = std::min(high, high_);
  return narrowed.low_ == narrowed.high_ ? Index(narrowed.low_) : narrowed;
}

std::pair<std::int64_t, std::int64_t> Index::term_bounds() const {
  std::int64_t low = constant_;
  std::int64_t high = constant_;
  for (const auto& [value, factor] : terms_) {
    const auto [least, most] = scaled_bounds((*builder_)[value].low, (*builder_)[value].high, factor);
    low = bounded(low + least);
    high = bounded(high + most);
  }
  return {low, high};
}

Value Index::variable(Builder& builder) const {
  std::array<Value, 2> parts{no_value, no_value};
  for (const auto& [value, factor] : terms_) {
    const Value term = factor == 1 ? value
                                   : emit_integer(builder, Op::scale, value, no_value, factor,
                                                  scaled_bounds(builder[value].low, builder[value].high, factor));
    Value& part = parts[builder.uniform(value) ? 0 : 1];
    part = emit_sum(builder, part, term);
  }
  return terms_.empty() ? builder.integer(0) : emit_sum(builder, parts[0], parts[1]);
}

Value Index::value(Builder& builder) const {
  if (is_constant()) return builder.integer(constant_);
  const Value terms = variable(builder);
  return constant_ == 0 ? terms : emit_sum(builder, terms, builder.integer(constant_));
}

Index operator+(Index sum, const Index& b) {
  if (b.builder_ != nullptr) sum.builder_ = b.builder_;
  sum.constant_ += b.constant_;
  for (const auto& term : b.terms_) {
    const auto place = std::lower_bound(sum.terms_.begin(), sum.terms_.end(), term,
                                        [](const auto& x, const auto& y) { return x.first < y.first; });
    if (place == sum.terms_.end() || place->first != term.first) {
      sum.terms_.insert(place, term);
    } else if ((place->second += term.second) == 0) {
      sum.terms_.erase(place);
    }
  }
  const auto [low, high] = sum.term_bounds();
  sum.low_ = std::max(low, bounded(sum.low_ + b.low_));
  sum.high_ = std::min(high, bounded(sum.high_ + b.high_));
  return sum;
}

Index operator*(Index a, std::int64_t factor) {
  if (factor == 0) return 0;
  for (auto& term : a.terms_) term.second *= factor;
  a.constant_ *= factor;
  std::tie(a.low_, a.high_) = scaled_bounds(a.low_, a.high_, factor);
  return a;
}

Index operator/(const Index& a, std::int64_t d) {
  if (d == 1) return a;
  if (a.low_ / d == a.high_ / d) return a.low_ / d;
  // a = d·whole + rest, with as much in `whole` as leaves rest ≥ 0.
  Index whole;
  Index rest = a.constant_;
  for (const auto& [value, factor] : a.terms_) {
    const Index term(*a.builder_, value);
    if (factor % d == 0) {
      whole = whole + term * (factor / d);
    } else {
      rest = rest + term * factor;
    }
  }
  const std::int64_t carried = floor_quotient(rest.low_, d);
  whole = whole + carried;
  rest = rest - carried * d;
  if (rest.high_ >= d) {
    Builder& builder = *a.builder_;
    whole = whole +
            Index(builder, emit_integer(builder, Op::quotient, rest.value(builder), no_value, d, {0, rest.high_ / d}));
  }
  return whole.within(a.low_ / d, a.high_ / d);
}

Index operator%(const Index& a, std::int64_t d) { return (a - a / d * d).within(0, d - 1); }

Index minimum(const Index& a, const Index& b) {
  if (a.high_ <= b.low_) return a;
  if (b.high_ <= a.low_) return b;
  Builder& builder = a.is_constant() ? *b.builder_ : *a.builder_;
  const Value x = a.value(builder);
  const Value y = b.value(builder);
  return {builder, emit_integer(builder, Op::minimum, x, y, 0, {std::min(a.low_, b.low_), std::min(a.high_, b.high_)})};
}

Flag operator<(const Index& a, const Index& b) {
  const Index difference = a - b;
  if (difference.high_ < 0 || difference.low_ >= 0) return difference.high_ < 0;
  Builder& builder = *difference.builder_;
  // x / d < y exactly if x < d·y, which often leaves the division dead.
  if (a.terms_.size() == 1 && a.terms_[0].second == 1 && builder[a.terms_[0].first].op == Op::quotient) {
    const Instruction quotient = builder[a.terms_[0].first];
    Index dividend(builder, quotient.operands[0]);
    if (const Instruction sum = builder[quotient.operands[0]];
        sum.op == Op::add && builder[sum.operands[1]].op == Op::integer) {
      dividend = Index(builder, sum.operands[0]) + builder[sum.operands[1]].immediate;
    }
    return dividend < (b - a.constant_) * quotient.immediate;
  }
  const Value terms = difference.variable(builder);
  return emit_flag(builder, Op::less, terms, builder.integer(-difference.constant_));
}

Flag in_range(const Index& x, std::int64_t begin, std::int64_t end) {
  if (begin >= end) return false;
  const Flag above = Index(begin - 1) < x;
  return above & (x < end);
}

}  // namespace whitecap::kernels
