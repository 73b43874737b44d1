// The stand-in's modules and launches, with AMD's limits.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "tests/library/stand_in/grid.hpp"
#include "tests/library/stand_in/stand_in.hpp"

namespace whitecap::stand_in {
namespace {

/// A module has one kernel, and its function's handle is the module's.
struct Module {
  std::shared_ptr<void> library;  ///< Null if it is hollow.
  int device = 0;
  KernelBody body = nullptr;
  const std::size_t* sizes = nullptr;  ///< Of the parameters, ending with 0.
};

template <typename Handle>
Module& module_of(Handle* handle) {
  return *reinterpret_cast<Module*>(handle);
}

std::shared_ptr<void> load(std::string_view code) {
  static int loads = 0;  // The loader tells libraries apart by their paths.
  const std::filesystem::path path = std::filesystem::temp_directory_path() /
                                     ("stand-in-" + std::to_string(getpid()) + "-" + std::to_string(++loads) + ".so");
  std::ofstream(path, std::ios::binary) << code;
  void* const library = dlopen(path.c_str(), RTLD_NOW);
  std::filesystem::remove(path);
  if (library == nullptr) crash(dlerror());
  return {library, dlclose};
}

}  // namespace
}  // namespace whitecap::stand_in

using namespace whitecap::stand_in;

hipError_t hipModuleLoadData(hipModule_t* handle, const void* image) {
  const Lock lock(mutex());
  if (spoils_capture()) return hipErrorStreamCaptureUnsupported;
  if (strikes(__func__)) return hipErrorSharedObjectInitFailed;
  std::size_t bytes = 0;
  std::memcpy(&bytes, image, sizeof bytes);
  auto module = std::make_unique<Module>();
  if (bytes > 0) module->library = load({static_cast<const char*>(image) + sizeof bytes, bytes});
  static_cast<void>(hipGetDevice(&module->device));
  *handle = reinterpret_cast<hipModule_t>(module.release());
  objects().insert(*handle);
  ++state().held.modules;
  return hipSuccess;
}

hipError_t hipModuleUnload(hipModule_t handle) {
  const Lock lock(mutex());
  if (spoils_capture()) return hipErrorStreamCaptureUnsupported;
  if (objects().erase(handle) == 0) crash("a module was unloaded twice");
  delete &module_of(handle);
  --state().held.modules;
  return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t handle, const char* name) {
  const Lock lock(mutex());
  if (strikes(__func__)) return hipErrorNotFound;
  if (Module& module = module_of(handle); module.library) {
    const auto symbol = [&](const std::string& prefix) { return dlsym(module.library.get(), (prefix + name).c_str()); };
    if (symbol("call_") == nullptr) return hipErrorNotFound;
    module.body = reinterpret_cast<KernelBody>(symbol("call_"));
    module.sizes = reinterpret_cast<const std::size_t* (*)()>(symbol("sizes_"))();
  }
  *function = reinterpret_cast<hipFunction_t>(handle);
  return hipSuccess;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                                 unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                                 hipStream_t stream, void** parameters, void** extra) {
  if (state().before_launch) state().before_launch();
  const Lock lock(mutex());
  const Module& module = module_of(function);
  int device = 0;
  int shared_limit = 0;
  static_cast<void>(hipGetDevice(&device));
  static_cast<void>(hipDeviceGetAttribute(&shared_limit, hipDeviceAttributeMaxSharedMemoryPerBlock, device));
  if (device != module.device) return hipErrorInvalidDevice;
  if (blocks_y * blocks_z * threads_y * threads_z != 1 || extra != nullptr)
    crash("only plain one-dimensional launches are modelled");
  if (blocks == 0 || threads == 0 || threads > 1024 || std::uint64_t{blocks} * threads > UINT32_MAX ||
      shared_bytes > static_cast<unsigned>(shared_limit)) {
    return hipErrorInvalidConfiguration;
  }
  if (strikes(__func__)) return hipErrorLaunchFailure;
  ++state().launches;
  if (!module.library) {
    enqueue(stream, [] {});
    return hipSuccess;
  }

  std::vector<std::vector<char>> values;
  for (std::size_t index = 0; module.sizes[index] != 0; ++index) {
    const auto* const value = static_cast<const char*>(parameters[index]);
    values.emplace_back(value, value + module.sizes[index]);
  }
  enqueue(stream, [=, body = module.body, loaded = std::weak_ptr(module.library)]() mutable {
    const std::shared_ptr<void> library = loaded.lock();
    if (!library) crash("a kernel was unloaded before it ran");
    std::vector<void*> arguments;
    for (std::vector<char>& value : values) arguments.push_back(value.data());
    run_grid(body, *static_cast<Place*>(dlsym(library.get(), "stand_in_place")), blocks, threads, shared_bytes,
             arguments.data());
  });
  return hipSuccess;
}
