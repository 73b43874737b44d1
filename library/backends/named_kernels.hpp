// GPU kernels that are written by hand, and so cannot be interpreted. While one compiles, the host may stand in for it.
#pragma once

#include <optional>

#include "library/backends/lazy_kernel.hpp"

namespace whitecap::library {

class NamedKernels {
 public:
  NamedKernels(Context& context, Compiling compiling) : context_(context), compiling_(compiling) {}

  /// The kernel whose text `name` identifies. `source` builds that text, unless the kernel is known.
  ///
  /// A caller that could compute its results on the host, with the same bits, says how many they are. Null tells it to.
  std::shared_ptr<const LoadedKernel> get(const std::string& name, const std::function<KernelSource()>& source,
                                          std::optional<std::uint64_t> host_values = std::nullopt);

  void trim() { known_.clear(); }

 private:
  struct Known {
    Known(Context& context, std::function<KernelSource()> print) : kernel(context, std::move(print)) {}

    mutable LazyKernel kernel;
    mutable std::atomic<std::uint64_t> host_values = 0;  ///< Those that callers have offered to compute so far.
  };

  static constexpr std::size_t max_kernels = 256;

  Context& context_;
  Compiling compiling_;
  Memo<std::string, Known> known_{max_kernels, SIZE_MAX};
};

}  // namespace whitecap::library
