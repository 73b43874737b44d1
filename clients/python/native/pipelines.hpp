// Owners of a pipeline and of its plan, for the binding and for XLA's handler.
#pragma once

#include <memory>

#include "binding.hpp"
#include "whitecap/pipeline.h"

namespace whitecap::python {

using PipelinePlan = std::shared_ptr<whitecap_pipeline_plan>;

struct PipelineHandle {
  std::shared_ptr<whitecap_pipeline> handle;

  /// Calls a C function whose last parameter receives a pipeline.
  template <typename Function, typename... Arguments>
  static PipelineHandle from(Function create, Arguments... arguments) {
    return {handle_of(whitecap_pipeline_destroy, create, arguments...)};
  }

  [[nodiscard]] whitecap_pipeline* get() const { return handle.get(); }

  [[nodiscard]] PipelinePlan plan(const Context& context, const std::int64_t* const* strides) const {
    return handle_of(whitecap_pipeline_plan_destroy, whitecap_pipeline_plan_create, context.get(), get(), strides);
  }
};

inline std::size_t workspace_of(const PipelinePlan& plan) {
  std::size_t bytes = 0;
  check(whitecap_pipeline_plan_workspace(plan.get(), &bytes));
  return bytes;
}

/// The package's one context for a device, which lasts as long as the process.
const Context& context_of(const std::string& device);

}  // namespace whitecap::python
