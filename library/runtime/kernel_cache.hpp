// A kernel's binary from the disk or from the compiler, and that binary loaded on a GPU.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "library/compile/compiler.hpp"
#include "library/compile/disk_cache.hpp"
#include "library/device/driver.hpp"

namespace whitecap::library {

/// A kernel on a GPU. Its end waits for the device, so queued launches still run.
class LoadedKernel {
 public:
  LoadedKernel(std::shared_ptr<Driver> driver, const std::string& binary, const KernelSource& source);
  ~LoadedKernel();
  LoadedKernel(const LoadedKernel&) = delete;
  LoadedKernel& operator=(const LoadedKernel&) = delete;

  [[nodiscard]] Function function() const { return function_; }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<Driver> driver_;
  std::unique_ptr<DeviceMemory> fence_;
  std::size_t bytes_;
  Function function_;
};

/// Compiles a kernel for any GPU target and, if it can, leaves it in the disk cache.
Compiled compile_and_store(const KernelSource& source, const kernels::Target& target,
                           const DiskCache& disk = DiskCache::from_environment());

/// A kernel's binary, if the disk cache has it.
std::optional<std::string> read_kernel(const KernelSource& source, const kernels::Target& target,
                                       const DiskCache& disk);

/// Makes sure that the disk cache holds a kernel. Throws WHITECAP_UNAVAILABLE if the cache cannot be written.
void fill_disk_cache(const KernelSource& source, const kernels::Target& target);

}  // namespace whitecap::library
