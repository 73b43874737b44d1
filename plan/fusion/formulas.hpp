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
  Coordinates coordinates;
};

/// One channel of a tile in an array of several, whose first axis counts them.
struct Channel {
  Stored array;
  std::int64_t number = 0;
};

/// Loads channels, with zeros outside their arrays' boxes, or stores what lies inside. The first coordinate is added to
/// each channel's number.
class Transfer final : public PlacedFormula {
 public:
  Transfer(std::vector<Channel> channels, bool stores) : channels_(std::move(channels)), stores_(stores) {}

  [[nodiscard]] kernels::Signal emit(const kernels::Element& element) const override;

 private:
  std::vector<Channel> channels_;
  bool stores_;
};

/// Takes a channel for each transform that finishes, and gives one for each that starts.
class JunctionFormula final : public PlacedFormula {
 public:
  struct Member {
    int task = 0;
    std::vector<Id> placement;
    std::optional<Stored> stored;
  };

  [[nodiscard]] kernels::Signal emit(const kernels::Element& element) const override;

  std::shared_ptr<const Tasks> tasks;
  std::vector<Member> members;
  std::map<Id, Stored> arrays;  ///< The leaves that it loads.
  std::map<Id, int> scalars;    ///< Indices into Arguments::reals. An imaginary part is at the next.
};

}  // namespace whitecap::plan::fusion
