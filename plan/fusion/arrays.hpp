// Gives an array to each value that goes through memory, and to each junction the formula that reaches them.
#pragma once

#include "plan/fusion/draft.hpp"
#include "plan/fusion/junctions.hpp"

namespace whitecap::plan::fusion {

struct Located {
  Place place;
  Stored array;
};

/// The order of an array's axes once it has one more in front: for its channels, or for a reduction's partial results.
std::vector<int> behind_channels(std::vector<int> order);

class Arrays {
 public:
  Arrays(std::shared_ptr<const Tasks> all, const Junctions& junctions) : all_(std::move(all)), junctions_(junctions) {}

  [[nodiscard]] const Tasks& tasks() const { return *all_; }
  [[nodiscard]] const Junctions& junctions() const { return junctions_; }

  /// An array of its own in workspace. If it is `padded`, its rows start on cache lines where that costs little room.
  Located new_array(bool complex, bool f64, const Box& box, const std::vector<int>& order, bool padded = false);

  /// Whether a task's value goes to memory.
  [[nodiscard]] bool is_stored(int task) const;

  /// Whether a leaf is worked out at that junction.
  [[nodiscard]] bool is_at(Id leaf, int junction) const;

  /// The formula of a junction's tasks. Its reductions only take in their terms.
  std::shared_ptr<JunctionFormula> formula_of(int junction, Coordinates coordinates, Drafter& drafter);

  /// The formula that is given a reduction's result and stores it, or else what its epilogue makes of it.
  std::shared_ptr<JunctionFormula> result_of(int reduction, Coordinates coordinates, Drafter& drafter);

  /// Whether a task is the only reader of a reduction, element for element, and reads nothing else: the division of a
  /// mean, say. It needs no pass.
  [[nodiscard]] bool is_epilogue(int task) const;

  std::vector<std::int64_t> workspace_bytes;  ///< By the number of an array in workspace.

 private:
  Stored reach(Id leaf, bool written, Drafter& drafter);
  Located array_of(Id leaf);

  std::shared_ptr<const Tasks> all_;
  const Junctions& junctions_;
  std::map<Id, Located> leaves_;
};

}  // namespace whitecap::plan::fusion
