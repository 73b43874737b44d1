#include "kernels/fft/reducer.hpp"

#include <cmath>
#include <limits>

#include "kernels/support/numbers.hpp"

namespace whitecap::kernels {
namespace {

/// The most partial results that a thread reads between two barriers.
constexpr std::int64_t most_terms = 32;

}  // namespace

Reducer::Reducer(const Pass& pass, const Stage& stage, const Reduction& reduction, Builder& builder, Index thread)
    : reduction_(reduction), builder_(builder), thread_(std::move(thread)), threads_(pass.threads) {
  std::int64_t count = 1;
  std::int64_t period = 1;  // After so many lanes the lines repeat.
  std::size_t through_lines = 0;
  for (const Digit digit : stage.lanes) {
    const bool spectator = std::ranges::count(pass.spectators, digit, &Spectator::digit) != 0;
    const std::int64_t size = pass.tile_size(digit);
    lanes_.push_back({spectator ? digit : no_digit, size});
    count *= size;
    if (!spectator || size == 1) continue;
    lines_ *= size;
    period = count;
    through_lines = lanes_.size();
  }
  same_line_ = threads_ % period == 0 && count > threads_;
  if (same_line_) {
    lanes_.resize(through_lines);
    lanes_.push_back({no_digit, threads_ / period});
    count = threads_;
  }
  partials_ = count / lines_;
  pitch_ = lines_ | 1;
  terms_.resize(ceil_quotient(count, threads_));
}

Complex Reducer::or_neutral(const Complex& term, const Flag& guard) const {
  if (!reduction_.maximum) return masked(builder_, term, guard);
  return {selected(builder_, guard, term.re, literal(builder_, -std::numeric_limits<double>::infinity()))};
}

void Reducer::add(std::int64_t round, const Complex& term, const Flag& guard) {
  terms_[same_line_ ? 0 : round].push_back(or_neutral(term, guard));
}

Complex Reducer::combined(std::vector<Complex> terms) const {
  return terms.empty() ? or_neutral({}, false) : reduced(builder_, std::move(terms), reduction_.maximum);
}

Index Reducer::address_of(const Index& lane) const {
  Index address;
  std::int64_t faster = 1;
  std::array<std::int64_t, 2> weights{1, pitch_};
  for (const auto& [spectator, size] : lanes_) {
    std::int64_t& weight = weights[spectator == no_digit ? 1 : 0];
    address = address + digit_of(lane, faster, size) * weight;
    weight *= size;
    faster *= size;
  }
  return address;
}

void Reducer::enter_line(const Index& line, Position& position) const {
  position.at = position.origin;
  std::int64_t faster = 1;
  for (const auto& [spectator, size] : lanes_) {
    if (spectator == no_digit) continue;
    position.at[spectator] = position.origin[spectator] + digit_of(line, faster, size);
    faster *= size;
  }
}

void Reducer::finish(const Array& shared, Position& position,
                     const std::function<void(const Complex&)>& deliver) const {
  for (std::int64_t round = 0; round < std::ssize(terms_); ++round) {
    const Index lane = thread_ + round * threads_;
    const std::int64_t count = lines_ * partials_;
    shared.store(address_of(minimum(lane, count - 1)), combined(terms_[round]), lane < count);
  }
  for (std::int64_t left = partials_;;) {
    builder_.emit({.op = Op::barrier});
    // A thread combines every partial result of a line that is `groups` apart, and puts that in the place of the first.
    const std::int64_t groups =
        left <= most_terms ? 1 : std::max<std::int64_t>(ceil_quotient(left, most_terms), std::llround(std::sqrt(left)));
    for (std::int64_t first = 0; first < lines_ * groups; first += threads_) {
      position.active = thread_ + first < lines_ * groups;
      const Index job = minimum(thread_ + first, lines_ * groups - 1);
      const Index line = digit_of(job, 1, lines_);
      const Index group = job / lines_;
      std::vector<Complex> terms;
      for (std::int64_t further = 0; further < left; further += groups) {
        const Flag exists = group + further < left;
        terms.push_back(or_neutral(shared.load(line + (group + further) * pitch_, position.active & exists), exists));
      }
      if (groups > 1) {
        shared.store(line + group * pitch_, combined(terms), position.active);
      } else {
        enter_line(line, position);
        deliver(combined(terms));
      }
    }
    if (groups == 1) return;
    left = groups;
  }
}

}  // namespace whitecap::kernels
