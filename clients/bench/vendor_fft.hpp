// The FFT library that Whitecap is timed and checked against: cuFFT, hipFFT, or FFTW on the CPU.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "clients/bench/device.hpp"
#include "clients/common/transform.hpp"

namespace whitecap::bench {

/// An out-of-place transform on the default stream. C2R may overwrite its input.
struct VendorPlan {
  std::size_t workspace_bytes = 0;
  /// Must be called before the first execution. All plans can share one workspace.
  std::function<void(void* workspace)> set_workspace;
  std::function<void(void* input, void* output)> execute;
};

struct VendorFft {
  std::string name;  ///< With its version.
  /// Any thread that is bound to the device may call it. Only C2C reads the direction.
  std::function<VendorPlan(const clients::Transform&, whitecap_direction)> plan;
};

struct FftwOptions {
  bool measure = false;  ///< FFTW_MEASURE, or else FFTW_ESTIMATE.
  int threads = 0;       ///< 0 is every core.
  std::string wisdom;    ///< If set, measured plans are kept in this file with .f32 and .f64 added to its name.
};

VendorFft load_fftw(const FftwOptions& options);

/// Throws std::runtime_error if the platform's library is not installed.
VendorFft load_vendor_fft(Platform platform);

}  // namespace whitecap::bench
