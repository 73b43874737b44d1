// One pass of a pipeline on its way to the tiler: its Maps, the arrays that they reach, and what that asks of memory.
#pragma once

#include "plan/fusion/formulas.hpp"
#include "plan/search/schedule.hpp"
#include "plan/search/tiling.hpp"

namespace whitecap::plan::fusion {

struct PassDraft {
  UntiledPass untiled;          ///< With no legs if the pass only has a Map. A reduction's is already tiled.
  std::vector<Operand> arrays;  ///< Those in workspace have numbers, and no offsets yet.
  std::vector<int> scalars;
  double bytes = 0;  ///< About what it moves.
  int course = -1;   ///< The number of the one that its legs are from.
};

/// Collects a pass's Maps, each of which is followed by a run of the legs, forwards or backwards, up to the last.
class Drafter {
 public:
  Drafter(Sizes sizes, bool f64, const kernels::Target& target)
      : sizes_(std::move(sizes)), f64_(f64), target_(target) {}

  /// The array, with its pointer in this pass.
  Stored reach(const Place& place, Stored array, bool written);
  /// The place among this pass's arguments of a scalar's part.
  int reach_scalar(int number);

  /// `order` has the formula's axes, the slowest first. `through` leads to its digits if legs come before and after it.
  void add(std::shared_ptr<PlacedFormula> formula, int channels, bool real, const std::vector<int>& order,
           Steps through = {});

  [[nodiscard]] const kernels::Map& latest() const { return maps_.back().step; }
  /// Gives the latest Map its next reduction.
  void reduce(std::shared_ptr<PlacedFormula> result, bool real, bool maximum);

  Digit new_digit(std::int64_t size) { return plan::new_digit(sizes_, size); }
  /// One digit that stands for all of these.
  Digit merged(const std::vector<Digit>& digits) { return merge(digits, true)[0]; }

  /// Idle spectators are merged where their strides allow, or with `merge_all` in any case.
  PassDraft finish(PassWork work, bool merge_all = false);

 private:
  /// An array as a Map meets it.
  struct ArrayUse {
    bool stores = false;
    pipeline::Type type;
    std::map<Digit, std::int64_t> strides;
    double bytes = 0;
    double share = 0;  ///< Of the Map's elements, those that it has places of its own for.
    int pointer = 0;
    std::int64_t start = 0;
  };

  struct Mapped {
    std::shared_ptr<PlacedFormula> formula;
    kernels::Map step;
    std::vector<ArrayUse> traffic;
    ArrayUse shared;  ///< The places of elements that share work, as if they were an array's.
    ArrayUse dense;   ///< What stands in for the largest array, if all are small.
  };

  [[nodiscard]] static const ArrayUse& largest(const Mapped& mapped, std::optional<bool> stores);
  [[nodiscard]] bool chains(Digit finer, Digit coarser) const;
  std::vector<Digit> merge(std::vector<Digit> idle, bool all);
  [[nodiscard]] kernels::Access side(bool stores) const;
  [[nodiscard]] kernels::Prefetched prefetched(const ArrayUse& use, const std::vector<Digit>& spectators) const;
  [[nodiscard]] std::vector<kernels::Prefetched> prefetched(const std::vector<Digit>& spectators) const;
  [[nodiscard]] Sum address_of(const ArrayUse& traffic) const;

  Sizes sizes_;
  bool f64_;
  const kernels::Target& target_;
  PassDraft draft_;
  std::vector<Stored> arrays_;
  std::vector<Mapped> maps_;
  std::vector<std::shared_ptr<PlacedFormula>> results_;  ///< Of reductions.
  std::map<Digit, Coordinates::Merged> merged_;
};

}  // namespace whitecap::plan::fusion
