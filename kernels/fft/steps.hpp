// What each kind of step does to the elements of one thread.
#pragma once

#include <functional>
#include <span>

#include "kernels/fft/butterfly.hpp"
#include "kernels/fft/pass.hpp"
#include "kernels/fft/tables.hpp"

namespace whitecap::kernels {

/// The values of the digits at the element in hand.
struct Position {
  std::vector<Index> at;
  std::vector<Index> origin;  ///< A spectator's first value in this tile; 0 for other digits.
  Flag active = true;         ///< False in a stage's spare threads, which repeat another's work and store nothing.

  [[nodiscard]] Index of(const Sum& sum) const;
  [[nodiscard]] Index in_tile(Digit digit) const { return at[digit] - origin[digit]; }
};

/// The elements that a thread holds for one set of butterflies; the first digit is the fastest.
struct Registers {
  std::vector<Digit> digits;
  Signal values;
};

/// Memory, read or written at the current position wherever the flag holds.
using Source = std::function<Complex(const Flag&)>;
using Sink = std::function<void(const Complex&, const Flag&)>;

/// Emits one stage's steps. Those up to the last gather wrap its source, and those from the first scatter its sink.
class StageSteps {
 public:
  /// `bypass` is shared memory for the one value of each Rader transform that its convolution leaves out.
  StageSteps(const Pass& pass, const Stage& stage, Tables& tables, const Array& bypass, const Source& filter,
             Position& position);

  Registers read(const Source& source);
  void transform(Registers& registers);
  void write(const Registers& registers, const Sink& sink);

 private:
  using Steps = std::span<const Step>;

  Complex gather(Steps steps, const Source& source, const Flag& guard);
  void scatter(Steps steps, const Complex& value, const Sink& sink, const Flag& guard);
  void butterflies(const Butterfly& step, Registers& registers) const;
  Complex pointwise(const Step& step, const Complex& value, const Flag& guard);
  Complex twiddle(const Twiddle& step, const Flag& guard);
  void visit(const Registers& registers, std::size_t element);
  [[nodiscard]] Index bypass_slot(const Sum& convolved) const;

  const Pass& pass_;
  const Stage& stage_;
  Tables& tables_;
  const Array& bypass_;
  const Source& filter_;
  Position& position_;
  Steps gathers_;
  Steps work_;
  Steps scatters_;
};

}  // namespace whitecap::kernels
