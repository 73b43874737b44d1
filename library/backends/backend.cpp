// The one place that asks what kind of device a context has.
#include "library/backends/backend.hpp"

namespace whitecap::library {

Backend& backend_of(Context& context) {
  const bool cpu = context.target().dialect == kernels::Dialect::interpreter;
  return context.part<Backend>([&] { return cpu ? make_cpu_backend(context) : make_gpu_backend(context); });
}

}  // namespace whitecap::library
