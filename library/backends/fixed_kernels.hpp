// The GPU kernels that serve every problem, and so are compiled once for a machine: the interpreter and the table
// kernel.
#pragma once

#include <array>
#include <memory>
#include <mutex>

#include "kernels/backends/gpu_tables.hpp"
#include "library/backends/lazy_kernel.hpp"
#include "library/backends/table_memory.hpp"

namespace whitecap::library {

KernelSource interpreter_kernel(kernels::Scalar precision, const kernels::Target& device);
KernelSource table_kernel(kernels::Scalar precision);

class FixedKernels {
 public:
  explicit FixedKernels(Context& context) : context_(context) {}

  [[nodiscard]] bool has_interpreter(kernels::Scalar precision);
  std::shared_ptr<const LoadedKernel> interpreter(kernels::Scalar precision);

  /// Tables in device memory, ready for any stream; null if there are none.
  std::shared_ptr<const DeviceMemory> fill(const kernels::TableSet& tables);

  void trim();

 private:
  struct Kernels {
    Kernels(Context& context, kernels::Scalar precision);

    LazyKernel interpreter;
    LazyKernel tables;
  };

  std::shared_ptr<Kernels> kernels_of(kernels::Scalar precision);
  std::shared_ptr<void> stream();
  /// Null if the device has no room.
  std::shared_ptr<DeviceMemory> take_scratch(std::size_t bytes);
  void keep_scratch(std::shared_ptr<DeviceMemory> scratch);
  void fill(std::byte* table, const kernels::TableFilling& filling, const std::byte* roots);

  Context& context_;
  TableMemory memory_{context_};
  std::mutex mutex_;
  std::array<std::shared_ptr<Kernels>, 2> kernels_;  ///< For f32 and f64.
  std::shared_ptr<void> stream_;
  std::shared_ptr<DeviceMemory> idle_scratch_;
};

}  // namespace whitecap::library
