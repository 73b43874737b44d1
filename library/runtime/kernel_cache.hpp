// Source text in, a loaded kernel out: from memory, else from the disk, else from the compiler.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "library/compile/compiler.hpp"
#include "library/compile/disk_cache.hpp"
#include "library/device/driver.hpp"
#include "library/support/memo.hpp"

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
  Function function_;
  std::size_t bytes_;
};

/// For GPUs only. Threads that want the same kernel compile it once.
class KernelCache {
 public:
  explicit KernelCache(std::shared_ptr<Driver> driver);

  std::shared_ptr<const LoadedKernel> get(const KernelSource& source);

  /// For a kernel that a short name identifies: a hit neither builds nor reads the text.
  std::shared_ptr<const LoadedKernel> get(const std::string& name, const std::function<KernelSource()>& source);

  [[nodiscard]] const DiskCache& disk() const { return disk_; }
  void clear() { loaded_.clear(); }

 private:
  std::shared_ptr<const LoadedKernel> load(const KernelSource& source);

  std::shared_ptr<Driver> driver_;
  DiskCache disk_;
  Memo<std::string, LoadedKernel> loaded_;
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
