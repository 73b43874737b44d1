// What only libcufft has.
#include "clients/dropin/fft_plan.hpp"

using namespace whitecap::dropin;

const Library whitecap::dropin::library{Vendor::nvidia, {12, 0, 0}, fft::not_supported, fft::status_of};

ENTRY(XtSetWorkAreaPolicy)(int handle, int policy, std::size_t* work_size) {
  return answer(__func__, [&] {
    const std::shared_ptr<fft::Plan> plan = fft::Plans::get(handle);
    constexpr int minimal = 0;
    require(policy == minimal, fft::invalid_plan, "the only policy is CUFFT_WORKAREA_MINIMAL");
    plan->forgo_workspace();
    if (work_size != nullptr) *work_size = 0;
  });
}

ENTRY(XtSetWorkArea)(int handle, void** area_of_each_gpu) {
  return answer(__func__, [&] {
    require(area_of_each_gpu != nullptr, fft::invalid_value, "the array of work areas is null");
    fft::Plans::get(handle)->set_work_area(area_of_each_gpu[0]);
  });
}

UNSUPPORTED(XtSetJITCallback, "callbacks")
UNSUPPORTED(XtQueryPlan, "plans over several GPUs")
UNSUPPORTED(SetPlanPropertyInt64, "properties of cuFFT's own planner")
UNSUPPORTED(GetPlanPropertyInt64, "properties of cuFFT's own planner")
UNSUPPORTED(ResetPlanProperty, "properties of cuFFT's own planner")
UNSUPPORTED(XtMakePlanGuru64, "undocumented calls")
UNSUPPORTED(Debug, "undocumented calls")
