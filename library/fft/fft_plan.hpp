// A transform on one context. It prepares a variant for each placement and alignment when that is first wanted.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "library/api/handles.hpp"
#include "library/fft/hooks.hpp"
#include "library/fft/operands.hpp"
#include "library/fft/variant.hpp"
#include "whitecap/fft.h"

namespace whitecap::library {

class FftPlan {
 public:
  /// The two valid problems differ where real rows are padded in place.
  FftPlan(std::shared_ptr<Context> context, plan::Problem out_of_place, plan::Problem in_place, Hooks hooks = {});

  /// The passes for aligned pointers. Compiles nothing.
  [[nodiscard]] plan::Schedule schedule(bool in_place) const { return schedule_for(usual_request(in_place)); }
  void prepare(bool in_place) const;
  void execute(const whitecap_execution& execution) const;

 private:
  struct Slot {
    std::mutex mutex;
    std::atomic<bool> ready = false;  ///< Once it is, `variant` never changes.
    std::shared_ptr<const Variant> variant;
  };

  [[nodiscard]] plan::Request usual_request(bool in_place) const;
  [[nodiscard]] plan::Schedule schedule_for(const plan::Request& request) const;
  const std::shared_ptr<const Variant>& variant(const plan::Request& request) const;

  std::shared_ptr<Context> context_;
  std::int64_t workspace_limit_;
  std::array<Layout, 2> layouts_;  ///< Out of place, then in place.
  Hooks hooks_;
  mutable std::array<Slot, 16> slots_;
  std::array<plan::PassNames, 2> tuned_;  ///< Wisdom as it was when the plan was made, for each placement.
};

using Plans = Handles<whitecap_plan, const FftPlan>;

/// The body of a C entry point that creates a plan. `make` is given the context, and returns the plan.
template <typename Make>
whitecap_status create_plan(whitecap_context* context, whitecap_plan** plan, const Make& make) {
  return guard([&] {
    whitecap_plan*& result = required(plan, "the pointer for the plan");
    result = Plans::add(make(context_of(context)));
  });
}

}  // namespace whitecap::library
