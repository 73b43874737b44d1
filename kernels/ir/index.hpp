// Integer expressions and conditions, kept symbolic so that most of them never become instructions.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/ir/builder.hpp"

namespace whitecap::kernels {

/// A condition, known while generating or computed by each thread.
class Flag {
 public:
  Flag(bool known) : known_(known) {}  // NOLINT(google-explicit-constructor)
  Flag(Builder& builder, Value value) : builder_(&builder), value_(value) {}

  [[nodiscard]] bool always() const { return value_ == no_value && known_; }
  [[nodiscard]] bool never() const { return value_ == no_value && !known_; }
  /// no_value if the condition is known.
  [[nodiscard]] Value value() const { return value_; }

  friend Flag operator&(const Flag& a, const Flag& b);

 private:
  Builder* builder_ = nullptr;
  Value value_ = no_value;
  bool known_ = false;
};

/// A constant plus multiples of computed integers, with bounds.
///
/// A remainder is kept as x − d·(x / d). Digits taken from one number therefore fuse again by cancellation wherever
/// their strides chain, and the addresses of a thread's elements differ by constants that cost no arithmetic.
class Index {
 public:
  Index(std::int64_t constant = 0)  // NOLINT(google-explicit-constructor)
      : constant_(constant), low_(constant), high_(constant) {}
  Index(Builder& builder, Value value);

  /// A value that the launch supplies: a thread's, a block's or a cluster's number, or an argument.
  static Index given(Builder& builder, Op op, std::int64_t high, std::int64_t immediate = 0);

  [[nodiscard]] bool is_constant() const { return terms_.empty(); }
  [[nodiscard]] std::int64_t constant() const { return constant_; }
  [[nodiscard]] std::int64_t low() const { return low_; }
  [[nodiscard]] std::int64_t high() const { return high_; }

  /// The same number, for use only where it is known to lie in [low, high].
  [[nodiscard]] Index within(std::int64_t low, std::int64_t high) const;

  /// Emits the number without its constant: the block's part plus the thread's.
  Value variable(Builder& builder) const;
  Value value(Builder& builder) const;

  friend Index operator+(Index sum, const Index& b);
  friend Index operator-(Index a, const Index& b) { return std::move(a) + b * -1; }
  friend Index operator*(Index a, std::int64_t factor);
  /// For a ≥ 0.
  friend Index operator/(const Index& a, std::int64_t d);
  friend Index operator%(const Index& a, std::int64_t d);
  friend Index minimum(const Index& a, const Index& b);
  friend Flag operator<(const Index& a, const Index& b);

 private:
  /// The bounds that follow from the terms alone.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> term_bounds() const;

  Builder* builder_ = nullptr;
  std::vector<std::pair<Value, std::int64_t>> terms_;  ///< Values, ascending, with their nonzero factors.
  std::int64_t constant_ = 0;
  std::int64_t low_ = 0;
  std::int64_t high_ = 0;
};

/// begin ≤ x < end
Flag in_range(const Index& x, std::int64_t begin, std::int64_t end);

}  // namespace whitecap::kernels
