// The formulas of a pipeline's Map steps: a junction's work, and the loads and stores of transforms between their
// passes.
#pragma once

#include <memory>

#include "kernels/fft/formula.hpp"
#include "plan/fusion/tasks.hpp"

namespace whitecap::plan::fusion {

/// An array in memory, as one pass reaches it.
struct Stored {
  int pointer = 0;  ///< An index into Arguments::pointers.
  pipeline::Type type;
  Shape strides;
  Box box;  ///< The elements that it has. The first of them is at the pointer.
};

/// How a pass's digits give an element's index along each axis.
struct Coordinates {
  /// Where spectators have been merged, a digit is (carrier / weight) mod size.
  struct Merged {
    kernels::Digit carrier = kernels::no_digit;
    std::int64_t weight = 1;
    std::int64_t size = 1;
  };

  std::vector<kernels::Sum> positions;
  Box domain;  ///< By axis, the indices that the positions count through.
  std::map<kernels::Digit, Merged> merged;

  [[nodiscard]] Indices of(const kernels::Element& element) const;
};

/// A formula whose digits can still be merged.
class PlacedFormula : public kernels::Formula {
 public:
  explicit PlacedFormula(Coordinates placed) : coordinates(std::move(placed)) {}

  Coordinates coordinates;
};

/// One channel of a tile in an array of several, whose first axis counts them.
struct Channel {
  Stored array;
  std::int64_t number = 0;
};

/// Moves channels between a tile and their arrays.
class Transfer final : public PlacedFormula {
 public:
  enum class Way : std::uint8_t {
    load,    ///< With zeros outside the arrays' boxes.
    store,   ///< What lies inside them.
    reduce,  ///< Loads the terms of a reduction.
  };

  /// `placed` has the axes behind the channels'. `counter` is added to each channel's number.
  Transfer(std::vector<Channel> channels, Way way, Coordinates placed, kernels::Sum counter);

  [[nodiscard]] kernels::Signal emit(const kernels::Element& element) const override;

 private:
  std::vector<Channel> channels_;
  Way way_;
};

/// Takes a channel for each transform that finishes, or else zeros, and gives one for each that starts.
class JunctionFormula final : public PlacedFormula {
 public:
  struct Member {
    int task = 0;
    Task::Job job = Task::Job::keep;  ///< Here: a reduction's result arrives as a transform's does.
    std::vector<Id> placement;
    std::optional<Stored> stored;
  };

  JunctionFormula(std::shared_ptr<const Tasks> all, Coordinates placed)
      : PlacedFormula(std::move(placed)), tasks(std::move(all)) {}

  [[nodiscard]] kernels::Signal emit(const kernels::Element& element) const override;

  std::shared_ptr<const Tasks> tasks;
  std::vector<Member> members;
  std::map<Id, Stored> arrays;  ///< The leaves that it loads.
  std::map<Id, int> scalars;    ///< Indices into Arguments::reals. An imaginary part is at the next.
};

}  // namespace whitecap::plan::fusion
