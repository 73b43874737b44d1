// A transform on one context. It prepares a variant for each placement when that is first wanted.
#include "library/fft/fft_plan.hpp"

namespace whitecap::library {

FftPlan::FftPlan(std::shared_ptr<Context> context, plan::Problem out_of_place, plan::Problem in_place, Hooks hooks)
    : context_(std::move(context)),
      planner_(planner_of(*context_)),
      workspace_limit_(context_->workspace().limit()),
      layouts_{Layout(std::move(out_of_place)), Layout(std::move(in_place))},
      hooks_(std::move(hooks)) {
  for (const bool placed : {false, true})
    tuned_[placed] = planner_.wisdom().passes(layouts_[placed].problem, usual_request(placed));
}

plan::Request FftPlan::usual_request(bool in_place) const {
  return {.in_place = in_place, .workspace_limit = workspace_limit_};
}

whitecap_facts FftPlan::facts(bool in_place) const {
  const auto threads = context_->driver().limit_threads();
  return planner_.facts(layouts_[in_place].problem, usual_request(in_place), tuned_[in_place]);
}

std::string FftPlan::describe(bool in_place) const {
  const auto threads = context_->driver().limit_threads();
  return planner_.describe(layouts_[in_place].problem, usual_request(in_place), tuned_[in_place]);
}

void FftPlan::prepare(bool in_place) const {
  const DeviceScope scope(context_->driver());
  variant(in_place)->prepare();
}

const std::shared_ptr<const Transform>& FftPlan::variant(bool in_place) const {
  Slot& slot = slots_[in_place];
  if (slot.ready) return slot.variant;
  const std::lock_guard lock(slot.mutex);
  if (!slot.ready) {
    slot.variant =
        planner_.transform(layouts_[in_place].problem, usual_request(in_place), tuned_[in_place], hooks_.sources);
    slot.ready = true;
  }
  return slot.variant;
}

void FftPlan::execute(const whitecap_execution& execution) const {
  check_settings(execution);
  const bool inverse = execution.direction == WHITECAP_INVERSE;
  const bool in_place = runs_in_place(layouts_[0].problem, execution);
  const Layout& layout = layouts_[in_place];
  const plan::Problem& problem = layout.problem;
  if (layout.empty) return;

  Submission submission(*context_, execution.stream, execution.threads);
  check_arrays(submission, layout, execution);
  const std::shared_ptr<const Transform>& prepared = variant(in_place);

  const std::int64_t workspace_bytes = prepared->workspace_bytes();
  if (execution.workspace != nullptr && workspace_bytes > 0)
    check_workspace(submission, layout, execution, workspace_bytes);
  submission.keep(prepared);
  const kernels::HookArguments hooks{.data = {execution.load_data, execution.store_data},
                                     .native = hooks_.native.functions};
  prepared->run(submission, {.input = const_cast<void*>(execution.input),
                             .input_imaginary = const_cast<void*>(execution.input_imaginary),
                             .output = execution.output,
                             .output_imaginary = execution.output_imaginary,
                             .workspace = execution.workspace != nullptr ? execution.workspace
                                                                         : submission.workspace(workspace_bytes),
                             .inverse = inverse && problem.kind == plan::Kind::c2c,
                             .scale = execution.scale,
                             .hooks = &hooks});
}

}  // namespace whitecap::library
