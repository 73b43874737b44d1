// A kernel's binary from the disk or from the compiler, and that binary loaded on a GPU.
#include "library/runtime/kernel_cache.hpp"

#include "library/runtime/kernel_names.hpp"
#include "library/support/errors.hpp"
#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

Compiled compile(const KernelSource& source, const kernels::Target& target) {
  const Stopwatch watch;
  Compiled compiled = load_compiler(target.dialect).compile(source.text, target.name);
  log("compile %s for %s: %ld ms, %d registers, %d bytes of spills", source.entry.c_str(), target.name.c_str(),
      watch.microseconds() / 1000, compiled.resources.registers, compiled.resources.spill_bytes);
  return compiled;
}

}  // namespace

LoadedKernel::LoadedKernel(std::shared_ptr<Driver> driver, const std::string& binary, const KernelSource& source)
    : driver_(std::move(driver)), fence_(std::make_unique<DeviceMemory>(driver_, 1)), bytes_(binary.size()) {
  const DeviceScope scope(*driver_);
  function_ = driver_->load(binary, source.entry.c_str(), source.shared_bytes);
}

LoadedKernel::~LoadedKernel() {
  // Unloading need not wait for queued launches, and synchronising the device would spoil any capture in progress.
  // Freeing memory waits and spoils nothing.
  fence_.reset();
  clean_up(*driver_, [&] { driver_->unload(function_); });
}

Compiled compile_and_store(const KernelSource& source, const kernels::Target& target, const DiskCache& disk) {
  Compiled compiled = compile(source, target);
  if (const std::error_code error = disk.write(disk_key(source.text, target), compiled.binary))
    log("kernel not saved: %s", error.message().c_str());
  return compiled;
}

std::optional<std::string> read_kernel(const KernelSource& source, const kernels::Target& target,
                                       const DiskCache& disk) {
  const std::string key = disk_key(source.text, target);
  std::optional<std::string> binary = disk.read(key);
  if (binary) log("read %s from %s", source.entry.c_str(), disk.file_of(key).c_str());
  return binary;
}

void fill_disk_cache(const KernelSource& source, const kernels::Target& target) {
  const DiskCache disk = DiskCache::from_environment();
  const std::string key = disk_key(source.text, target);
  if (disk.read(key)) return;
  if (const std::error_code error = disk.write(key, compile(source, target).binary)) {
    throw Error(WHITECAP_UNAVAILABLE, "cannot write to the kernel cache (" + disk.describe() + "): " + error.message());
  }
}

}  // namespace whitecap::library
