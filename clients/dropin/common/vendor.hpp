// The vendor's own library, which takes the calls that Whitecap does not serve.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "clients/dropin/common/library.hpp"

namespace whitecap::dropin {

/// The vendor's library is absent, or cannot take over.
struct NoVendor : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class VendorLibrary {
 public:
  /// The library that the code at this address would have called without the preload. Throws NoVendor.
  static VendorLibrary of(const void* caller);

  /// The same, if the process has loaded it already.
  static std::optional<VendorLibrary> loaded(const void* caller);

  /// The library that this thread is inside. The loader sends its calls to its own functions to the drop-in.
  static const VendorLibrary* entered() { return entered_; }

  /// Whether the process is exiting, and the library's static objects may be gone.
  static bool closed();

  [[nodiscard]] std::string path() const;

  /// Looks in the library and in those that it depends on.
  [[nodiscard]] void* symbol(const char* name) const;

  /// The arguments must have the types of the function's parameters, though an integer may be wider.
  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(symbol(name));
    if (function == nullptr) return library.not_supported;
    const VendorLibrary* const outer = std::exchange(entered_, this);
    const int status = function(arguments...);
    entered_ = outer;
    return status;
  }

  /// A call that must succeed, named without its prefix. Throws NoVendor.
  template <typename... Arguments>
  void require(const char* name, Arguments... arguments) const {
    const std::string whole = library.prefix + std::string(name);
    if (const int status = call(whole.c_str(), arguments...)) {
      throw NoVendor(whole + " of " + path() + " returns " + std::to_string(status));
    }
  }

 private:
  explicit VendorLibrary(void* handle) : handle_(handle) {}

  static inline thread_local const VendorLibrary* entered_ = nullptr;
  void* handle_;
};

}  // namespace whitecap::dropin
