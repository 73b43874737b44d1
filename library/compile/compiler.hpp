// The run-time compilers, NVRTC and hiprtc. Neither needs a device.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kernels/ir/target.hpp"

namespace whitecap::library {

/// Self-contained C++17 for either compiler. Products and sums are never contracted: write fma where one is meant.
struct KernelSource {
  std::string text;
  std::string entry;     ///< The `extern "C"` name of the kernel.
  int shared_bytes = 0;  ///< The most dynamic shared memory that a launch will ask for.
};

/// The name of every target that chipStar drives.
constexpr const char* spirv_architecture = "spirv";

/// What a compiled kernel takes from a multiprocessor.
struct Resources {
  int registers = 0;
  int spill_bytes = 0;
  int scratch_bytes = 0;
  int static_shared_bytes = 0;
};

struct Compiled {
  std::string binary;
  Resources resources;
};

class Compiler {
 public:
  virtual ~Compiler() = default;

  /// Tells one build of the compiler from another.
  [[nodiscard]] virtual std::string version() const = 0;
  [[nodiscard]] virtual std::vector<std::string> options(const std::string& architecture) const = 0;
  /// Whether it has the instructions with which a cluster's blocks exchange data.
  [[nodiscard]] virtual bool has_clusters() const { return false; }
  /// Throws WHITECAP_COMPILE_ERROR with the compiler's log.
  [[nodiscard]] virtual Compiled compile(const std::string& text, const std::string& architecture) const = 0;
};

std::unique_ptr<Compiler> load_nvrtc();
std::unique_ptr<Compiler> load_hiprtc();

/// Loads a GPU dialect's compiler once. Throws WHITECAP_UNAVAILABLE, saying what to install.
const Compiler& load_compiler(kernels::Dialect dialect);

}  // namespace whitecap::library
