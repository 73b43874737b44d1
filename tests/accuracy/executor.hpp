// What runs the cases: the checking interpreter for any target, or the public API on a device.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/accuracy/case.hpp"

namespace whitecap::accuracy {

/// One plane of the input or output, in an executor's memory.
struct Plane {
  std::byte* origin = nullptr;        ///< The element whose indices are all 0.
  std::span<const std::byte> extent;  ///< From its lowest element to its highest.
};

struct Planes {
  Plane input;
  Plane input_imaginary;
  Plane output;
  Plane output_imaginary;
};

/// Runs a plan. Its work is finished before the next copy.
using Transform = std::function<void(const Planes&)>;

/// The library declined a case, as it may one in place or under a workspace limit.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Any number of threads may share one.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Aligned to at least 16 bytes.
  [[nodiscard]] virtual std::shared_ptr<std::byte> allocate(std::size_t bytes) const = 0;
  virtual void copy(void* destination, const void* source, std::size_t bytes) const = 0;
  [[nodiscard]] virtual Transform plan(const Case& test) const = 0;
  [[nodiscard]] virtual std::string describe(const Case& test) const = 0;

  /// The names that cases should be spread over.
  [[nodiscard]] virtual std::vector<std::string> targets() const = 0;
  [[nodiscard]] virtual bool is_gpu() const = 0;
};

/// The one that this program was linked with.
const Executor& executor();

}  // namespace whitecap::accuracy
