// What only libcufft has. WHITECAP_MAJOR is 11 for CUDA 12's, and 12 for CUDA 13's.
#include "clients/dropin/fft/api.hpp"

using namespace whitecap::dropin;
using namespace whitecap::dropin::fft;

constexpr bool cuda_12 = WHITECAP_MAJOR == 11;

const Library whitecap::dropin::library{.vendor = Vendor::nvidia,
                                        .name = "cuFFT",
                                        .prefix = "cufft",
                                        .soname = WHITECAP_SONAME,
                                        .older_soname = cuda_12 ? nullptr : "libcufft.so.11",
                                        .variable = "WHITECAP_CUFFT_LIBRARY",
                                        .version = {WHITECAP_MAJOR, cuda_12 ? 4 : 0, cuda_12 ? 1 : 0},
                                        .not_supported = not_supported,
                                        .status_of = status_of};

ENTRY(XtSetWorkAreaPolicy)(Handle handle, int policy, std::size_t* work_size) {
  const auto serve = [&] {
    Plan& plan = Plans::get(handle);
    constexpr int minimal = 0;
    require(policy == minimal, invalid_plan, "the only policy is CUFFT_WORKAREA_MINIMAL");
    plan.forgo_workspace();
    if (work_size != nullptr) *work_size = 0;
  };
  return Plans::use(CALL, handle, serve, policy, work_size);
}

ENTRY(XtSetWorkArea)(Handle handle, void** area_of_each_gpu) {
  const auto serve = [&] {
    require(area_of_each_gpu != nullptr, invalid_value, "the array of work areas is null");
    Plans::get(handle).set_work_area(area_of_each_gpu[0]);
  };
  return set_up_work_area(CALL, handle, serve, area_of_each_gpu);
}

constexpr const char* properties = "properties of cuFFT's own planner";
constexpr const char* guru = "the guru planner of cuFFTW";
constexpr const char* undocumented = "undocumented calls";

VENDORS_PLAN_CALL(XtSetJITCallback, callbacks)
VENDORS_PLAN_CALL(XtQueryPlan, several_gpus)
VENDORS_PLAN_CALL(SetPlanPropertyInt64, properties)
VENDORS_PLAN_CALL(GetPlanPropertyInt64, properties)
VENDORS_PLAN_CALL(ResetPlanProperty, properties)
VENDORS_PLAN_CALL(XtMakePlanGuru64, guru)
VENDORS_CALL(Debug, undocumented)

#if WHITECAP_MAJOR == 11

extern "C" WHITECAP_API int __cufftXtSetJITCallback_12_7(Handle handle, ANY_PARAMETERS) {
  return Plans::pass(CALL, handle, callbacks, ANY_ARGUMENTS);
}

// Only the first releases of CUDA 12 have these.
VENDORS_PLAN_CALL(MakePlanGuru64, guru)
VENDORS_PLAN_CALL(XtSetDistribution, several_gpus)
VENDORS_CALL(EnterCS, undocumented)
VENDORS_CALL(LeaveCS, undocumented)

#else

// Later releases of CUDA 13 have these.
constexpr const char* device_api = "cuFFT's device API";
VENDORS_CALL(DescriptionCreate, device_api)
VENDORS_CALL(DescriptionDestroy, device_api)
VENDORS_CALL(DescriptionGetTraitInt64, device_api)
VENDORS_CALL(DescriptionSetTraitInt64, device_api)
VENDORS_CALL(DeviceCreate, device_api)
VENDORS_CALL(DeviceDestroy, device_api)
VENDORS_CALL(DeviceGetDatabaseStr, device_api)
VENDORS_CALL(DeviceGetDatabaseStrSize, device_api)
VENDORS_CALL(DeviceGetDeviceFunctionTraitInt64, device_api)
VENDORS_CALL(DeviceGetDeviceFunctions, device_api)
VENDORS_CALL(DeviceGetLTOIRSizes, device_api)
VENDORS_CALL(DeviceGetLTOIRs, device_api)
VENDORS_CALL(DeviceGetNumDeviceFunctions, device_api)
VENDORS_CALL(DeviceGetNumLTOIRs, device_api)
VENDORS_CALL(DeviceGetSemanticVersion, device_api)
VENDORS_CALL(DeviceGetVersion, device_api)
VENDORS_CALL(DeviceIsSupported, device_api)

#endif
