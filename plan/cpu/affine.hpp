// Indices as functions of an element's position: sums of multiples of its own indices, and of quotients of such sums.
#pragma once

#include <compare>
#include <cstdint>
#include <utility>
#include <vector>
#include "kernels/support/numbers.hpp"

namespace whitecap::plan::cpu {

/// The integers from `begin` up to `end`, without it.
struct Interval {
  std::int64_t begin;
  std::int64_t end;

  [[nodiscard]] std::int64_t length() const { return end - begin; }
};

/// An interval of each axis.
using Region = std::vector<Interval>;

Region all_of(const std::vector<std::int64_t>& shape);
double elements_in(const Region& region);

using kernels::floor_quotient;

/// Its arithmetic wraps round, which only happens far outside an array.
struct Affine {
  std::int64_t constant = 0;
  std::vector<std::pair<int, std::int64_t>> terms;  ///< Variables in rising order, each with a factor that is not 0.

  static Affine variable(int number) { return {0, {{number, 1}}}; }
  [[nodiscard]] std::int64_t factor_of(int variable) const;

  /// Without the constant.
  [[nodiscard]] std::int64_t linear_at(const std::int64_t* values) const {
    std::uint64_t sum = 0;
    for (const auto& [variable, factor] : terms) sum += static_cast<std::uint64_t>(factor) * values[variable];
    return static_cast<std::int64_t>(sum);
  }
  [[nodiscard]] std::int64_t at(const std::int64_t* values) const {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(constant) + linear_at(values));
  }

  auto operator<=>(const Affine&) const = default;
};

Affine operator+(const Affine& a, const Affine& b);
Affine operator*(const Affine& a, std::int64_t factor);

/// The sum of each index times its stride.
Affine address_of(const std::vector<Affine>& indices, const std::vector<std::int64_t>& strides);

/// The indices of a region's axes, and after them the quotients that have been needed.
class Variables {
 public:
  struct Quotient {
    Affine dividend;
    std::int64_t divisor = 1;
    bool operator==(const Quotient&) const = default;
  };

  explicit Variables(Region region) : bounds_(std::move(region)), rank_(static_cast<int>(bounds_.size())) {}

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int count() const { return static_cast<int>(bounds_.size()); }
  [[nodiscard]] Region region() const { return {bounds_.begin(), bounds_.begin() + rank_}; }
  [[nodiscard]] const Quotient& definition(int variable) const { return quotients_[variable - rank_]; }
  [[nodiscard]] bool has_quotients(const Affine& x) const { return !x.terms.empty() && x.terms.back().first >= rank_; }

  /// It holds all of x's values, and maybe more.
  [[nodiscard]] Interval bounds(const Affine& x) const;

  /// Rounded down. It takes a new variable only for what the bounds do not settle.
  Affine quotient(const Affine& x, std::int64_t divisor);
  Affine remainder(const Affine& x, std::int64_t divisor) { return x + quotient(x, divisor) * -divisor; }

  /// The quotients that these are made from, in rising order.
  [[nodiscard]] std::vector<int> quotients_in(const std::vector<const Affine*>& all) const;

 private:
  std::vector<Interval> bounds_;
  int rank_;
  std::vector<Quotient> quotients_;
};

}  // namespace whitecap::plan::cpu
