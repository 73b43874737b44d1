// Sums and maxima over a tile: first in each thread's registers, and then by a tree in shared memory.
//
// The order of the terms is fixed, so two runs give the same bits.
#pragma once

#include "kernels/fft/steps.hpp"
#include "kernels/ir/memory.hpp"

namespace whitecap::kernels {

/// Works out one Reduction, whose terms arise in one stage. Each *line*, a value of every spectator, has a result.
class Reducer {
 public:
  Reducer(const Pass& pass, const Stage& stage, const Reduction& reduction, Builder& builder, Index thread);

  /// Takes in a term of the thread's set of butterflies number `round`, where the guard holds.
  void add(std::int64_t round, const Complex& term, const Flag& guard);

  /// The elements of shared memory that `finish` uses.
  [[nodiscard]] std::int64_t elements() const { return pitch_ * partials_; }

  /// Gives each result to `deliver`, with `position` at its line. No thread may still be reading `shared`.
  void finish(const Array& shared, Position& position, const std::function<void(const Complex&)>& deliver) const;

 private:
  struct Lane {
    Digit spectator = no_digit;
    std::int64_t size = 1;
  };

  [[nodiscard]] Complex or_neutral(const Complex& term, const Flag& guard) const;
  [[nodiscard]] Complex combined(std::vector<Complex> terms) const;
  [[nodiscard]] Index address_of(const Index& lane) const;
  void enter_line(const Index& line, Position& position) const;

  const Reduction& reduction_;
  Builder& builder_;
  Index thread_;
  int threads_;
  bool same_line_ = true;    ///< A thread keeps to one line in all rounds, so it has one partial result.
  std::vector<Lane> lanes_;  ///< What the partial results are numbered by, the fastest first.
  std::int64_t lines_ = 1;
  std::int64_t partials_ = 1;                ///< Of a line.
  std::int64_t pitch_ = 1;                   ///< From one of those to the next. It is odd, against bank conflicts.
  std::vector<std::vector<Complex>> terms_;  ///< For each of a thread's partial results.
};

}  // namespace whitecap::kernels
