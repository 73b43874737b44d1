// A device with everything that its plans and generators share.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "library/device/driver.hpp"
#include "library/runtime/graphs.hpp"
#include "library/runtime/kernel_cache.hpp"
#include "library/support/errors.hpp"
#include "library/support/memo.hpp"
#include "whitecap/context.h"

namespace whitecap::library {

class WorkspacePool;

/// What a higher layer keeps for each context, such as its caches.
class ContextPart {
 public:
  ContextPart() = default;
  virtual ~ContextPart() = default;
  ContextPart(const ContextPart&) = delete;
  ContextPart& operator=(const ContextPart&) = delete;

  /// Drops what it only caches.
  virtual void trim() {}
};

class Context {
 public:
  /// Plans for `target`, whose limits must not exceed the device's.
  Context(std::shared_ptr<Driver> driver, kernels::Target target);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  [[nodiscard]] Driver& driver() const { return *driver_; }
  [[nodiscard]] const kernels::Target& target() const { return target_; }
  [[nodiscard]] WorkspacePool& workspace() const { return *workspace_; }
  [[nodiscard]] GraphKeeper& graphs() { return graphs_; }

  /// This context's one object of a type, which `make` returns as a unique_ptr when it is first wanted.
  template <typename Part, typename Make>
  Part& part(const Make& make) {
    const std::lock_guard lock(parts_mutex_);
    for (const auto& [type, existing] : parts_) {
      if (type == typeid(Part)) return static_cast<Part&>(*existing);
    }
    std::unique_ptr<Part> made = make();
    return static_cast<Part&>(*parts_.emplace_back(typeid(Part), std::move(made)).second);
  }

  /// Where a GPU's kernels are kept between processes.
  [[nodiscard]] const DiskCache& disk() const { return disk_; }
  std::shared_ptr<const LoadedKernel> load(const std::string& binary, const KernelSource& source);

  /// Device memory, empty or holding host bytes. Both are safe while streams are capturing.
  std::shared_ptr<DeviceMemory> allocate(std::size_t bytes);
  std::shared_ptr<DeviceMemory> upload(std::span<const std::byte> bytes);

  /// As `upload`, but once for each name while the context caches it.
  std::shared_ptr<const DeviceMemory> constant(const std::string& name, std::span<const std::byte> bytes);

  /// Gives back idle workspace, and the tables and kernels that only the caches hold.
  void trim();

  /// Runs `body`; if the device is out of memory, trims and runs it once more.
  template <typename Body>
  auto trimming_if_full(const Body& body) {
    try {
      return body();
    } catch (const Error& error) {
      if (error.status() != WHITECAP_OUT_OF_MEMORY) throw;
    }
    trim();
    return body();
  }

 private:
  std::shared_ptr<Driver> driver_;
  kernels::Target target_;
  DiskCache disk_ = DiskCache::from_environment();
  Memo<std::string, DeviceMemory> constants_;
  std::unique_ptr<WorkspacePool> workspace_;
  GraphKeeper graphs_;
  std::recursive_mutex parts_mutex_;  ///< Making one part may ask for another.
  std::vector<std::pair<std::type_index, std::unique_ptr<ContextPart>>> parts_;
};

/// The context behind a caller's handle. Throws std::invalid_argument for a null or destroyed one.
std::shared_ptr<Context> context_of(const whitecap_context* handle);

/// A new handle for a context.
whitecap_context* export_context(std::shared_ptr<Context> context);

}  // namespace whitecap::library
