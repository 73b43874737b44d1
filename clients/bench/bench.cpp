// Makes what more than one mode needs.
#include "clients/bench/bench.hpp"

#include <iostream>

namespace whitecap::bench {

std::optional<VendorFft> Bench::vendor_fft() const {
  if (!use_vendor) return {};
  try {
    return load_vendor_fft(device->platform());
  } catch (const std::runtime_error& error) {
    std::cerr << "whitecap-bench: going on without the vendor's library: " << error.what() << '\n';
    return {};
  }
}

Plan prepared_plan(const Context& context, const clients::Transform& transform, unsigned flags) {
  Problem problem = clients::dense_problem(transform);
  problem.flags = flags;
  Plan plan(context, problem);
  plan.prepare();
  return plan;
}

}  // namespace whitecap::bench
