// What only libhipfft has.
#include <cmath>

#include "clients/dropin/fft_plan.hpp"

using namespace whitecap::dropin;

const Library whitecap::dropin::library{Vendor::amd, {1, 0, 31}, fft::not_supported, fft::status_of};

ENTRY(ExtPlanScaleFactor)(std::intptr_t handle, double scale) {
  return answer(__func__, [&] {
    require(std::isfinite(scale), fft::invalid_value, "the scale is not finite");
    fft::Plans::get(handle)->set_scale(scale);
  });
}
