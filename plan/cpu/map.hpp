// Runs a formula over a region of an array, a strip of elements at a time.
#pragma once

#include <functional>

#include "kernels/cpu/dispatch.hpp"
#include "plan/cpu/node.hpp"
#include "plan/cpu/steps.hpp"
#include "plan/cpu/strip_code.hpp"
#include "plan/search/schedule.hpp"

namespace whitecap::plan::cpu {

/// The address that an array's first element has, or would have if more than a block of it were kept.
using Origins = std::function<std::uintptr_t(int array)>;

/// The memory of a region's elements, or some of it if that takes more than a list of equal runs.
Prefetcher::Region footprint(std::uintptr_t origin, const Affine& address, int element_bytes, const Interval* region);

class Map {
 public:
  /// For one of a step's formulas.
  Map(const kernels::cpu::VectorSet& set, const Formula& formula, const Step& step,
      const std::vector<StoredArray>& arrays);

  [[nodiscard]] std::int64_t scratch_bytes() const;
  /// About the cycles for one element.
  [[nodiscard]] double cost() const { return cost_; }

  /// For the elements that `wanted` has in common with the formula's region, on the calling thread.
  void run(const Interval* wanted, const Origins& origins, const Operands& operands, const Run& run) const;

  /// Has the memory fetched that such a run would reach in the arrays that are `distant`.
  void look_ahead(const Interval* wanted, const Origins& origins, const std::function<bool(int array)>& distant,
                  Prefetcher& prefetcher) const;

 private:
  /// An access, in bytes. The last is the result's.
  struct Link {
    int array = none;
    int element_bytes = 0;
    int plain_parts = 0;  ///< Of an element, if they are numbers like a strip's and it has no guards or quotients.
    Affine address;
    std::vector<Guard> guards;
    std::vector<int> quotients;
    kernels::cpu::StripCodelets::Transfer transfer = nullptr;
    const kernels::cpu::StripCodelets* codelets = nullptr;
  };

  struct Axis {
    int number = 0;
    std::int64_t continues = 0;  ///< If the next faster axis has this length, the two can be taken as one.
  };

  class Walk;

  void add_link(const Access& access, const std::vector<StoredArray>& arrays,
                const kernels::cpu::StripCodelets& codelets);
  [[nodiscard]] std::int64_t chaining_length(int slower, int faster) const;

  Variables variables_;
  Region region_;
  StripCode code_;
  double cost_;
  std::vector<Link> links_;
  std::optional<Formula::Product> product_;  ///< If one codelet can do it all, wherever the rows are contiguous.
  std::vector<Axis> axes_;                   ///< The fastest first.
  int transposed_ = none;                    ///< Another axis than that, along which some array is contiguous.
};

}  // namespace whitecap::plan::cpu
