// What a run under the checking interpreter needs: a target, and the memory behind each pointer.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "kernels/checker/checker.hpp"
#include "kernels/ir/target.hpp"

namespace whitecap::accuracy {

/// A known target, or "tiny" or "tiny-cluster", whose blocks are so small that short transforms need every trick of
/// long ones.
inline kernels::Target target_named(const std::string& name) {
  std::optional<kernels::Target> target = kernels::find_target(name);
  if (name == "tiny" || name == "tiny-cluster") {
    target = {.name = name,
              .dialect = kernels::Dialect::cuda,
              .wave = 8,
              .max_threads = 32,
              .shared_bytes = 2048,
              .max_cluster = name == "tiny" ? 1 : 4,
              .multiprocessor_threads = 128,
              .multiprocessor_shared_bytes = 8192};
  }
  if (!target) throw std::invalid_argument("there is no target '" + name + "'");
  return *target;
}

/// For each pointer, the extent that it lies in.
inline kernels::Regions regions_of(const kernels::Arguments& arguments,
                                   std::initializer_list<std::span<const std::byte>> extents) {
  kernels::Regions regions;
  for (const std::span<const std::byte> extent : extents) {
    for (std::size_t p = 0; p < regions.size(); ++p) {
      const auto* pointer = static_cast<const std::byte*>(arguments.pointers[p]);
      if (!std::less{}(pointer, extent.data()) && std::less{}(pointer, extent.data() + extent.size()))
        regions[p] = extent;
    }
  }
  return regions;
}

}  // namespace whitecap::accuracy
