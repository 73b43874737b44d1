// A device with everything that its plans and generators share.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "library/driver.hpp"
#include "library/errors.hpp"
#include "library/kernel_cache.hpp"
#include "library/memo.hpp"
#include "whitecap/context.h"

namespace whitecap::library {

class Variant;
struct VariantKey;
class WorkspacePool;

class Context {
 public:
  explicit Context(std::shared_ptr<Driver> driver);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  [[nodiscard]] Driver& driver() const { return *driver_; }
  [[nodiscard]] const kernels::Target& target() const { return driver_->description().target; }
  [[nodiscard]] bool is_cpu() const { return target().dialect == kernels::Dialect::interpreter; }
  [[nodiscard]] WorkspacePool& workspace() const { return *workspace_; }
  [[nodiscard]] Memo<VariantKey, Variant>& variants() const { return *variants_; }

  /// A GPU kernel by its text, or by a short name that identifies the text.
  std::shared_ptr<const LoadedKernel> kernel(const KernelSource& source);
  std::shared_ptr<const LoadedKernel> kernel(const std::string& name, const std::function<KernelSource()>& source);

  /// Device memory, empty or holding host bytes. Both are safe while streams are capturing.
  std::shared_ptr<DeviceMemory> allocate(std::size_t bytes);
  std::shared_ptr<DeviceMemory> upload(std::span<const std::byte> bytes);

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

  /// Keeps an object for as long as the graph that a stream is capturing, or failing that, as this context.
  void keep_for_graph(Stream stream, std::shared_ptr<const void> object);

 private:
  std::shared_ptr<Driver> driver_;
  KernelCache kernels_;
  std::unique_ptr<Memo<VariantKey, Variant>> variants_;
  std::unique_ptr<WorkspacePool> workspace_;
  std::mutex kept_mutex_;
  std::vector<std::shared_ptr<const void>> kept_;
};

/// The context behind a caller's handle. Throws std::invalid_argument for a null or destroyed one.
std::shared_ptr<Context> context_of(const whitecap_context* handle);

}  // namespace whitecap::library
