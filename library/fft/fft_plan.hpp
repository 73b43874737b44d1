// A transform on one context. It prepares a variant for each placement when that is first wanted.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>

#include "library/fft/hooks.hpp"
#include "library/fft/operands.hpp"
#include "library/fft/plan.hpp"
#include "library/fft/planner.hpp"

namespace whitecap::library {

class FftPlan final : public Plan {
 public:
  /// The two valid problems differ where real rows are padded in place.
  FftPlan(std::shared_ptr<Context> context, plan::Problem out_of_place, plan::Problem in_place, Hooks hooks = {});

  [[nodiscard]] whitecap_facts facts(bool in_place) const override;
  [[nodiscard]] std::string describe(bool in_place) const override;
  void prepare(bool in_place) const override;
  void execute(const whitecap_execution& execution) const override;

 private:
  struct Slot {
    std::mutex mutex;
    std::atomic<bool> ready = false;  ///< Once it is, `variant` never changes.
    std::shared_ptr<const Transform> variant;
  };

  [[nodiscard]] plan::Request usual_request(bool in_place) const;
  const std::shared_ptr<const Transform>& variant(bool in_place) const;

  std::shared_ptr<Context> context_;
  Planner& planner_;
  std::int64_t workspace_limit_;
  std::array<Layout, 2> layouts_;  ///< Out of place, then in place.
  Hooks hooks_;
  mutable std::array<Slot, 2> slots_;
  std::array<plan::Choices, 2> tuned_;  ///< Wisdom as it was when the plan was made, for each placement.
};

}  // namespace whitecap::library
