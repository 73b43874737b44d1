// The functions that NVRTC and hiprtc share, and one compilation through them.
#pragma once

#include <string>
#include <vector>

#include "library/compile/vendor_api.hpp"
#include "library/support/shared_library.hpp"

namespace whitecap::library {

struct CompilerApi {
  static constexpr Vendor kind = Vendor::compiler;
  SharedLibrary library;
  bool cuda;
  WHITECAP_COMPILER_FUNCTIONS(WHITECAP_BIND_EITHER)
};

class Compilation {
 public:
  using SizeFunction = decltype(CompilerApi::binary_size);
  using BytesFunction = decltype(CompilerApi::binary);

  /// Throws WHITECAP_COMPILE_ERROR with the log. A log alone is no failure: chipStar always writes one.
  Compilation(const CompilerApi& api, const std::string& text, const std::vector<std::string>& options);
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  /// The log, the binary or another product, by the two functions that give its size and its bytes.
  [[nodiscard]] std::string read(SizeFunction size, BytesFunction bytes) const;

 private:
  struct Program {
    const CompilerApi& api;
    void* handle = nullptr;
    ~Program() {
      if (handle != nullptr) api.destroy(&handle);
    }
  };
  Program program_;
};

}  // namespace whitecap::library
