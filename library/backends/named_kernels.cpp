// Decides whether a call waits for a named kernel or is left to the host.
#include "library/backends/named_kernels.hpp"

#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

/// The host computes and copies so many in about a tenth of a compilation.
constexpr std::uint64_t most_host_values = 1 << 22;

/// A call's overhead, counted in values.
constexpr std::uint64_t values_a_call = 1 << 12;

}  // namespace

std::shared_ptr<const LoadedKernel> NamedKernels::get(const std::string& name,
                                                      const std::function<KernelSource()>& source,
                                                      std::optional<std::uint64_t> host_values) {
  const std::shared_ptr<const Known> known =
      known_.get(name, [&] { return std::make_shared<Known>(context_, [text = source()] { return text; }); });
  LazyKernel& kernel = known->kernel;
  if (!kernel.is_loaded() && host_values && compiling_ != Compiling::wait &&
      (known->host_values += *host_values + values_a_call) <= most_host_values) {
    kernel.start(false);
    if (!kernel.is_settled()) {
      log("compute %llu values on the host while their kernel compiles", static_cast<unsigned long long>(*host_values));
      return nullptr;
    }
  }
  return kernel.get();
}

}  // namespace whitecap::library
