// A real transform in place with strides along its halved axis, which Whitecap plans only out of place.
#pragma once

#include <cstddef>

#include "clients/dropin/fft/layout.hpp"
#include "whitecap/fft.hpp"

namespace whitecap::dropin::fft {

bool needs_staging_in_place(const Layout& layout);

/// The spectrum passes through a dense buffer, which the plan keeps as the vendors' plans keep their work areas.
class StagedTransform {
 public:
  StagedTransform(const Context& context, const Layout& layout);

  void execute(void* data, const whitecap_execution& settings) const;

 private:
  /// Into the buffer and out of it: one is the transform, and the other a copy.
  std::vector<whitecap::Plan> steps_;
  Buffer<std::byte> spectrum_;
};

}  // namespace whitecap::dropin::fft
