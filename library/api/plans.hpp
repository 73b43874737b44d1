// The handles of plans.
#pragma once

#include "library/api/handles.hpp"
#include "library/fft/fft_plan.hpp"

namespace whitecap::library {

using Plans = Handles<whitecap_plan, const Plan>;

/// The body of a C entry point that creates a plan. `make` is given the context, and returns the plan.
template <typename Make>
whitecap_status create_plan(whitecap_context* context, whitecap_plan** plan, const Make& make) {
  return guard([&] {
    whitecap_plan*& result = required(plan, "the pointer for the plan");
    const std::shared_ptr<Context> owner = context_of(context);
    const auto threads = owner->driver().limit_threads();
    result = Plans::add(make(owner));
  });
}

}  // namespace whitecap::library
