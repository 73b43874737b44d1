// The FFT library that Whitecap is timed and checked against: cuFFT, hipFFT, or FFTW on the CPU.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "clients/bench/device.hpp"
#include "clients/bench/suite.hpp"

namespace whitecap::bench {

/// A peer's transform. C2R may overwrite its input.
struct VendorPlan {
  std::size_t workspace_bytes = 0;
  /// Must be called before the first execution. All plans can share one workspace.
  std::function<void(void* workspace)> set_workspace;
  std::function<void(void* input, void* output)> execute;
  std::function<void(void* stream)> set_stream;  ///< Until then it is the default stream.
};

struct VendorFft {
  std::string name;  ///< With its version.
  /// Any thread that is bound to the device may call it. Only C2C reads the direction. Empty where the library has no
  /// such transform.
  std::function<std::optional<VendorPlan>(const Case&, whitecap_direction)> plan_case;

  VendorPlan plan(const clients::Transform& transform, whitecap_direction direction) const {
    return plan_case({.transform = transform}, direction).value();
  }
};

struct FftwOptions {
  bool measure = false;  ///< FFTW_MEASURE, or else FFTW_ESTIMATE.
  int threads = 0;       ///< 0 is every core.
  std::string wisdom;    ///< If set, measured plans are kept in this file with .f32 and .f64 added to its name.
};

VendorFft load_fftw(const FftwOptions& options);

/// Throws std::runtime_error if the platform's library is not installed.
VendorFft load_vendor_fft(Platform platform);

/// Another build of Whitecap, in the vendor's role.
VendorFft load_baseline(const std::string& path, const std::string& device);

}  // namespace whitecap::bench
