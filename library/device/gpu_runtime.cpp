// A vendor's runtime library, loaded and initialised: the functions that HIP and CUDA share, and its devices.
#include "library/device/gpu_runtime.hpp"

#include <array>

#include "library/device/target_text.hpp"

namespace whitecap::library {

void GpuRuntime::fail(int result, const std::string& action) const {
  require_vendor(kind);
  forget_error();
  throw Error(result == vendor::error_out_of_memory ? WHITECAP_OUT_OF_MEMORY : WHITECAP_DEVICE_ERROR,
              "cannot " + action + ": " + error_text(result) + (cuda ? " (CUDA error " : " (HIP error ") +
                  std::to_string(result) + ")");
}

void GpuRuntime::start() const {
  const int result = init(0);
  const bool absent = result == vendor::error_no_device || result == vendor::error_invalid_device ||
                      (cuda && result == vendor::cuda::error_stub_library);
  if (absent || (result == 0 && count() == 0)) {
    forget_error();
    throw NoGpu(library.path().string() + " finds no device");
  }
  check(result, "start the GPU's driver (WHITECAP_DEVICE=cpu does without it)");
  watch_vendor(kind);
}

int GpuRuntime::count() const {
  int devices = 0;
  const int result = device_count(&devices);
  if (result != vendor::error_no_device) check(result, "count the devices");
  return devices;
}

int GpuRuntime::current() const {
  int device = 0;
  check(current_device(&device), "read the current device");
  return device;
}

int GpuRuntime::version_number() const {
  int number = 0;
  check(version(&number), "read the runtime's version");
  return number;
}

int GpuRuntime::attribute_of(int device, int number) const {
  int value = 0;
  check(attribute(&value, number, device), "read a device's attributes");
  return value;
}

std::string GpuRuntime::id_of(int device) const { return (cuda ? "cuda:" : "hip:") + std::to_string(device); }

void GpuRuntime::require_device(int device) const {
  if (device < count()) return;
  throw Error(WHITECAP_UNAVAILABLE,
              "there is no device " + id_of(device) + ": the driver finds " + std::to_string(count()));
}

DeviceDescription GpuRuntime::describe(int device) const {
  require_device(device);
  std::array<char, 256> name{};
  check(device_name(name.data(), name.size() - 1, device), "read a device's name");
  return {id_of(device), name.data(), within_ranges(target_of(device))};
}

}  // namespace whitecap::library
