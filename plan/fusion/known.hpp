// What the planner knows of values that are made from indices and constants alone, such as wavenumbers and their masks.
#pragma once

#include <map>
#include <optional>

#include "plan/fusion/ranges.hpp"
#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::fusion {

class Known {
 public:
  explicit Known(const pipeline::Graph& graph);

  /// Whether f32 arithmetic gives the node's values to within a few roundings, whatever its type says: nothing in it
  /// cancels, overflows or decides a close comparison.
  [[nodiscard]] bool suits_f32(pipeline::Id id) const { return facts_[id].suits_f32; }

  /// For a truth value that varies along one axis, a box outside which it is false.
  std::optional<Box> where_true(pipeline::Id id);

 private:
  struct Facts {
    bool known = false;  ///< And with no sum that may cancel rounded terms.
    bool suits_f32 = false;
    bool whole = false;  ///< Integers that f32 holds.
    bool nonnegative = false;
    double largest = 0;
  };

  [[nodiscard]] Facts facts_of(const pipeline::Node& node) const;
  [[nodiscard]] Facts facts_of_function(const pipeline::Node& node) const;
  /// The values of a known node with at most one axis longer than 1. A NaN stands for a comparison that is too close to
  /// call.
  const std::vector<double>& table(pipeline::Id id);

  const pipeline::Graph& graph_;
  std::vector<Facts> facts_;
  std::map<pipeline::Id, std::vector<double>> tables_;
};

}  // namespace whitecap::plan::fusion
