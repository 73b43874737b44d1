// Follows the program's choice of GPU. cuFFT and cuRAND work in whichever CUDA context is current.
#include "clients/dropin/common/device.hpp"

#include <dlfcn.h>

#include <map>
#include <mutex>
#include <optional>
#include <tuple>

#include "clients/dropin/common/library.hpp"
#include "clients/dropin/common/loader.hpp"

namespace whitecap::dropin {
namespace {

template <typename... Arguments>
bool succeeds(void* runtime, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(runtime == nullptr ? nullptr : dlsym(runtime, name));
  return function != nullptr && function(arguments...) == 0;
}

void* cuda_driver() {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  return driver;
}

/// Null unless it is loaded.
void* hip_runtime() {
  for (const std::string& file : loaded_files()) {
    if (file_name(file).starts_with("libamdhip64.")) return dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  }
  return nullptr;
}

/// Whether a call to CUDA's driver succeeds.
template <typename... Arguments>
bool cuda(const char* name, Arguments... arguments) {
  return succeeds(cuda_driver(), name, arguments...);
}

/// The same for a call that CUDA and HIP share, named without its prefix.
template <typename... Arguments>
bool either_runtime(const std::string& name, Arguments... arguments) {
  return succeeds(is_nvidia() ? cuda_driver() : hip_runtime(), ((is_nvidia() ? "cu" : "hip") + name).c_str(),
                  arguments...);
}

struct Place {
  /// As whitecap_context_create takes it.
  std::string device;
  /// A CUDA context's address, and the number that tells it from earlier ones there, as after cudaDeviceReset.
  void* context = nullptr;
  unsigned long long id = 0;
};

bool read_current(Place& place) {
  return cuda("cuCtxGetCurrent", &place.context) && place.context != nullptr &&
         cuda("cuCtxGetId", place.context, &place.id);
}

/// A thread with no live context gets its device's primary one, as from the CUDA runtime inside cuFFT.
std::optional<Place> cuda_place() {
  Place place{"cuda:current"};
  if (read_current(place)) return place;
  int device = 0;
  if (!cuda("cuInit", 0)) return std::nullopt;
  if (place.context != nullptr) cuda("cuCtxGetDevice", &device);
  const bool made = cuda("cuDevicePrimaryCtxRetain", &place.context, device) && cuda("cuCtxSetCurrent", place.context);
  return made && read_current(place) ? std::optional(place) : std::nullopt;
}

Place current_place() {
  if (!environment("WHITECAP_DEVICE").empty()) return {};
  if (is_nvidia()) return cuda_place().value_or(Place{});
  try {
    return {Context("hip").device()};
  } catch (const Error&) {
    // The default device is the CPU if there is no GPU, and repeats the error if there is one that does not work.
    return {};
  }
}

/// Whether the program made the current context with cuCtxCreate, and so may destroy it.
bool is_programs_own(void* context) {
  int device = 0;
  unsigned flags = 0;
  int active = 0;
  void* primary = nullptr;
  if (context == nullptr || !cuda("cuCtxGetDevice", &device)) return false;
  if (cuda("cuDevicePrimaryCtxGetState", device, &flags, &active) && active != 0 &&
      cuda("cuDevicePrimaryCtxRetain", &primary, device)) {
    cuda("cuDevicePrimaryCtxRelease_v2", device);
  }
  return context != primary;
}

struct Opened {
  unsigned long long id = 0;
  std::weak_ptr<const Context> context;
  /// Keeps the kernels for later plans. A context in the program's own goes with its last plan, before cuCtxDestroy.
  std::shared_ptr<const Context> kept;
};

}  // namespace

std::shared_ptr<const Context> current_context(bool without_workspace) {
  static std::mutex mutex;
  // Never destroyed, because programs plan and execute in their static destructors.
  static auto& all = *new std::map<std::tuple<std::string, void*, bool>, Opened>;
  const Place place = current_place();
  const std::tuple key{place.device, place.context, without_workspace};
  const std::lock_guard lock(mutex);
  if (const auto found = all.find(key); found != all.end() && found->second.id == place.id) {
    if (std::shared_ptr<const Context> context = found->second.context.lock()) return context;
  }
  std::erase_if(all, [](const auto& entry) { return entry.second.context.expired(); });
  auto context = std::make_shared<const Context>(place.device);
  if (without_workspace) context->set_workspace_limit(0);
  all[key] = {place.id, context, is_programs_own(place.context) ? nullptr : context};
  return context;
}

bool is_capturing(whitecap_stream stream) {
  int status = 0;
  // The default stream cannot be captured.
  return stream != nullptr && either_runtime("StreamIsCapturing", stream, &status) && status != 0;
}

RelaxedCapture::RelaxedCapture() : swapped_(either_runtime("ThreadExchangeStreamCaptureMode", &mode_)) {}

RelaxedCapture::~RelaxedCapture() {
  if (swapped_) either_runtime("ThreadExchangeStreamCaptureMode", &mode_);
}

}  // namespace whitecap::dropin
