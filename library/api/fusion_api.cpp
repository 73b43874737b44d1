// The C entry points for plans with hooks or padding, for convolutions and for random fields.
#include "library/api/fused_problems.hpp"
#include "library/api/plans.hpp"
#include "whitecap/fusion.h"

using namespace whitecap;
using namespace whitecap::library;

whitecap_status whitecap_plan_fused(whitecap_context* context, const whitecap_problem* problem,
                                    const whitecap_fusion* fusion, whitecap_plan** plan) {
  return create_plan(context, plan, [&](const std::shared_ptr<Context>& owner) {
    const plan::Problem valid = problem_of(problem, required(fusion, "the fusion"));
    auto result = std::make_shared<FftPlan>(
        owner, valid, valid, user_hooks({fusion->load_hook, fusion->store_hook}, valid.precision, backend_of(*owner)));
    // A GPU's compiler sees a hook only inside its kernel.
    if (valid.load_hook || valid.store_hook) result->prepare(false);
    return result;
  });
}

whitecap_status whitecap_plan_convolution(whitecap_context* context, const whitecap_convolution* convolution,
                                          whitecap_plan** plan) {
  return create_plan(context, plan, [&](const std::shared_ptr<Context>& owner) {
    return std::make_shared<PresetPlan>(owner, preset_of(required(convolution, "the convolution")));
  });
}

whitecap_status whitecap_plan_field(whitecap_context* context, const whitecap_field* field, whitecap_plan** plan) {
  return create_plan(context, plan, [&](const std::shared_ptr<Context>& owner) {
    return std::make_shared<PresetPlan>(owner, preset_of(required(field, "the field")));
  });
}

whitecap_status whitecap_plan_field_modes(whitecap_context* context, const whitecap_field* field, const int64_t* first,
                                          const whitecap_axis* block, whitecap_plan** plan) {
  return create_plan(context, plan, [&](const std::shared_ptr<Context>& owner) {
    return std::make_shared<PresetPlan>(owner, preset_of(required(field, "the field"), first, block));
  });
}
