// HIP's run-time compiler, from ROCm or chipStar.
#include <algorithm>
#include <mutex>

#include "library/compile/comgr.hpp"
#include "library/compile/compiler.hpp"
#include "library/compile/compiler_api.hpp"
#include "library/support/errors.hpp"

namespace whitecap::library {
namespace {

/// chipStar ignores -ffp-contract, and its barrier orders shared memory but not global memory. PoCL, which may be under
/// it, gives a function that is not inlined its own copy of a __shared__ variable.
std::string for_chipstar(const std::string& text) {
  return "#pragma clang fp contract(off)\n"
         "#define __syncthreads() (__threadfence(), __syncthreads())\n"
         "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)\n"
         "#line 1\n" +
         text + "\n#pragma clang attribute pop\n";
}

class Hiprtc final : public Compiler {
 public:
  [[nodiscard]] std::string version() const override { return version_; }

  [[nodiscard]] std::vector<std::string> options(const std::string& architecture) const override {
    if (architecture == spirv_architecture) return {"-std=c++17", "-O3"};
    return {"-std=c++17", "-O3", "-ffp-contract=off", "--offload-arch=" + architecture};
  }

  [[nodiscard]] Compiled compile(const std::string& text, const std::string& architecture) const override {
    if (architecture == spirv_architecture) return {binary_of(for_chipstar(text), architecture)};
    // hiprtc ends the process when it is given an architecture that it does not know.
    if (std::ranges::count(architectures_, architecture) == 0) {
      throw Error(WHITECAP_UNAVAILABLE, version_ + " cannot compile for " + architecture +
                                            (comgr_ ? ": install a newer ROCm" : ": install ROCm's libamd_comgr"));
    }
    std::string binary = binary_of(text, architecture);
    const Resources resources = comgr_->resources(binary);
    return {std::move(binary), resources};
  }

 private:
  [[nodiscard]] std::string binary_of(const std::string& text, const std::string& architecture) const {
    // ROCm 5.2's crashes if two threads compile at once.
    const std::lock_guard lock(compiling_);
    return Compilation(api_, text, options(architecture)).read(api_.binary_size, api_.binary);
  }

  mutable std::mutex compiling_;
  CompilerApi api_{
      SharedLibrary::require("WHITECAP_HIPRTC_LIBRARY",
                             {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5", "libamdhip64.so.5", "libCHIP.so"},
                             rocm_folders(), "install ROCm's HIP runtime, which includes hiprtc"),
      false};
  // hiprtcVersion gives the same answer in every release.
  std::string version_ = "hiprtc (" + api_.library.identity() + ")";
  std::optional<Comgr> comgr_ = Comgr::of(api_.library);
  std::vector<std::string> architectures_ = comgr_ ? comgr_->architectures() : std::vector<std::string>();
};

}  // namespace

std::unique_ptr<Compiler> load_hiprtc() { return std::make_unique<Hiprtc>(); }

}  // namespace whitecap::library
