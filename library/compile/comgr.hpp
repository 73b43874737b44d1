// AMD's code object manager, which does hiprtc's work and can tell what it compiles for and what it has compiled.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "library/compile/compiler.hpp"
#include "library/compile/vendor_api.hpp"
#include "library/support/shared_library.hpp"

namespace whitecap::library {

class Comgr {
 public:
  /// The one that a hiprtc uses. chipStar has none.
  static std::optional<Comgr> of(const SharedLibrary& hiprtc);

  [[nodiscard]] std::vector<std::string> architectures() const;

  /// Those of a code object's first kernel. What its metadata does not give is 0.
  [[nodiscard]] Resources resources(const std::string& binary) const;

 private:
  explicit Comgr(SharedLibrary loaded) : library(loaded) {}

  static constexpr Vendor kind = Vendor::compiler;
  SharedLibrary library;
  WHITECAP_COMGR_FUNCTIONS(WHITECAP_BIND)
};

}  // namespace whitecap::library
