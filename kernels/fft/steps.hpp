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

/// The digit of that weight and size in a number.
Index digit_of(const Index& number, std::int64_t weight, std::int64_t size);

/// An element's value in each channel. Where all are zero, it may be empty.
using Channels = Signal;

/// The elements that a thread holds for one set of butterflies; the first digit is the fastest.
struct Registers {
  std::vector<Digit> digits;
  std::vector<Channels> elements;
};

/// Memory, read or written at the current position wherever the flag holds.
using Source = std::function<Channels(const Flag&)>;
using Sink = std::function<void(const Channels&, const Flag&)>;

/// What steps need of the kernel around them.
struct Surroundings {
  Builder& builder;
  Tables& tables;
  const Array& bypass;  ///< Shared memory for the one value of each Rader transform that its convolution leaves out.
  /// Runs a Map's formula at the current position. It stores only where `owned` holds too.
  std::function<Channels(const Map&, const Channels&, const Flag& exists, const Flag& owned)> map;
};

/// Emits one stage's steps. Those up to the last gather wrap its source, and those from the first scatter its sink.
class StageSteps {
 public:
  /// The source has so many channels.
  StageSteps(const Pass& pass, const Stage& stage, int channels, const Surroundings& around, Position& position);

  Registers read(const Source& source);
  void transform(Registers& registers);
  void write(const Registers& registers, const Sink& sink);

 private:
  using Steps = std::span<const Step>;

  Channels gather(Steps steps, const Source& source, const Flag& guard);
  void scatter(Steps steps, const Channels& values, const Sink& sink, const Flag& guard);
  Channels map_through(const Map& map, Steps steps, const Channels& values, const Flag& guard, const Flag& owned);
  void butterflies(const Butterfly& step, Registers& registers) const;
  Channels pointwise(const Step& step, Channels values, const Flag& guard);
  Complex twiddle(const Twiddle& step, const Flag& guard);
  void visit(const Registers& registers, std::size_t element);
  [[nodiscard]] Flag scatters(const Reindex& reindex, const Tap& tap) const;
  [[nodiscard]] Index bypass_slot(const Sum& convolved, std::size_t channel) const;

  const Pass& pass_;
  const Stage& stage_;
  int channels_;
  const Surroundings& around_;
  Tables& tables_;
  Position& position_;
  Steps gathers_;
  Steps work_;
  Steps scatters_;
};

}  // namespace whitecap::kernels
