// A vendor's runtime library, loaded and initialised: the functions that HIP and CUDA share, and its devices.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "library/compile/vendor_api.hpp"
#include "library/device/driver.hpp"
#include "library/support/errors.hpp"
#include "library/support/shared_library.hpp"

namespace whitecap::library {

/// This machine has no GPU of some vendor, as opposed to one that fails.
class NoGpu : public Error {
 public:
  explicit NoGpu(const std::string& reason) : Error(WHITECAP_UNAVAILABLE, reason) {}
};

class GpuRuntime {
 public:
  GpuRuntime(SharedLibrary loaded, bool is_cuda, bool can_capture = true)
      : library(loaded), cuda(is_cuda), captures(can_capture) {}
  virtual ~GpuRuntime() = default;

  static constexpr Vendor kind = Vendor::runtime;
  const SharedLibrary library;
  const bool cuda;
  const bool captures;  ///< Whether it has the calls that tell of graph captures.
  WHITECAP_RUNTIME_FUNCTIONS(WHITECAP_BIND_EITHER)

  /// Throws unless a call succeeded. `action` completes "cannot".
  void check(int result, const char* action) const {
    if (result != 0) fail(result, action);
  }
  [[noreturn]] void fail(int result, const std::string& action) const;

  [[nodiscard]] int count() const;
  [[nodiscard]] int version_number() const;
  [[nodiscard]] int attribute_of(int device, int number) const;
  [[nodiscard]] const vendor::Attributes& attributes() const {
    return cuda ? vendor::cuda::attributes : vendor::hip::attributes;
  }

  /// The thread's device, or 0 if it has none.
  [[nodiscard]] virtual int current() const;
  [[nodiscard]] virtual std::string version_text() const = 0;
  [[nodiscard]] virtual std::string error_text(int result) const = 0;
  /// After a call of ours has failed, keeps that from reaching the host program's own error checks.
  virtual void forget_error() const {}

  /// Neither wakes the device nor needs its compiler.
  [[nodiscard]] DeviceDescription describe(int device) const;
  [[nodiscard]] virtual std::shared_ptr<Driver> open(int device) const = 0;
  /// The thread's device, in the CUDA context that is current even if the program made that itself.
  [[nodiscard]] virtual std::shared_ptr<Driver> open_current() const { return open(current()); }

 protected:
  /// Ends a subclass's constructor. Throws NoGpu if there is no device.
  void start() const;
  [[nodiscard]] std::string id_of(int device) const;
  void require_device(int device) const;
  /// The typical card of its architecture, corrected by what this one reports.
  [[nodiscard]] virtual kernels::Target target_of(int device) const = 0;
};

std::unique_ptr<GpuRuntime> load_cuda(SharedLibrary library);
std::unique_ptr<GpuRuntime> load_hip(SharedLibrary library);

}  // namespace whitecap::library
