// What only libhipfft has.
#include <cmath>

#include "clients/dropin/fft/api.hpp"

using namespace whitecap::dropin;
using namespace whitecap::dropin::fft;

const Library whitecap::dropin::library{.vendor = Vendor::amd,
                                        .name = "hipFFT",
                                        .prefix = "hipfft",
                                        .soname = WHITECAP_SONAME,
                                        .variable = "WHITECAP_HIPFFT_LIBRARY",
                                        .version = {1, 0, 31},
                                        .not_supported = not_supported,
                                        .status_of = status_of};

ENTRY(ExtPlanScaleFactor)(Handle handle, double scale) {
  const auto serve = [&] {
    require(std::isfinite(scale), invalid_value, "the scale is not finite");
    Plans::get(handle).set_scale(scale);
  };
  return Plans::use(CALL, handle, serve, scale);
}
