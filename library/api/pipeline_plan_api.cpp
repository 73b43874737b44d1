// The C entry points for pipelines' plans and their execution.
#include "library/api/pipelines.hpp"
#include "library/pipeline/pipeline_plan.hpp"

using namespace whitecap::library;

namespace {

using PipelinePlans = Handles<whitecap_pipeline_plan, const PipelinePlan>;

std::shared_ptr<const PipelinePlan> plan_of(const whitecap_pipeline_plan* handle) {
  return PipelinePlans::get(handle, "the plan");
}

}  // namespace

whitecap_status whitecap_pipeline_plan_create(whitecap_context* context, const whitecap_pipeline* pipeline,
                                              const int64_t* const* strides, whitecap_pipeline_plan** plan) {
  return guard([&] {
    whitecap_pipeline_plan*& result = required(plan, "the pointer for the plan");
    const std::shared_ptr<Context> owner = context_of(context);
    const auto threads = owner->driver().limit_threads();
    result = PipelinePlans::add(std::make_shared<PipelinePlan>(owner, *graph_of(pipeline), strides));
  });
}

whitecap_status whitecap_pipeline_plan_destroy(whitecap_pipeline_plan* plan) {
  return guard([&] { PipelinePlans::remove(plan, "the plan"); });
}

whitecap_status whitecap_pipeline_plan_prepare(const whitecap_pipeline_plan* plan) {
  return guard([&] { plan_of(plan)->prepare(); });
}

whitecap_status whitecap_pipeline_plan_workspace(const whitecap_pipeline_plan* plan, size_t* bytes) {
  return guard([&] {
    size_t& result = required(bytes, "the pointer for the size");
    result = plan_of(plan)->workspace_bytes();
  });
}

whitecap_status whitecap_pipeline_plan_facts(const whitecap_pipeline_plan* plan, whitecap_facts* facts) {
  return guard([&] {
    whitecap_facts& result = required(facts, "the pointer for the facts");
    result = plan_of(plan)->facts();
  });
}

whitecap_status whitecap_pipeline_plan_describe(const whitecap_pipeline_plan* plan, char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    result = export_text(plan_of(plan)->describe());
  });
}

whitecap_status whitecap_pipeline_execute(const whitecap_pipeline_plan* plan,
                                          const whitecap_pipeline_execution* execution) {
  return guard([&] { plan_of(plan)->execute(required(execution, "the execution")); });
}
