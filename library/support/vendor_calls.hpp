// Calls into vendors' libraries, which survive neither a fork nor their own exit handlers.
//
// exit() waits for the calls in progress. Another thread that then starts one sleeps, so that it normally ends with the
// process; if the process lives on for some seconds, as when a static destructor joins that thread, the call fails.
#pragma once

#include <cstdint>
#include <type_traits>

namespace whitecap::library {

enum class Vendor : std::uint8_t { runtime, compiler };

/// Call once such a library is loaded and initialised.
void watch_vendor(Vendor vendor);

/// Throws WHITECAP_UNAVAILABLE, with the reason, where such a library is out of bounds.
void require_vendor(Vendor vendor);

/// Holds exit() back. Calls may nest.
class VendorCall {
 public:
  explicit VendorCall(Vendor vendor) noexcept;
  ~VendorCall();
  VendorCall(const VendorCall&) = delete;
  VendorCall& operator=(const VendorCall&) = delete;

  [[nodiscard]] bool allowed() const { return allowed_; }

 private:
  Vendor vendor_;
  bool allowed_;
};

/// What a call that is not allowed returns: CUDA's and HIP's number for a runtime that has shut down.
constexpr int vendor_shut_down = 4;

template <Vendor Kind, typename Signature>
class VendorFunction;

/// A function that returns an error's number, or text.
template <Vendor Kind, typename Result, typename... Parameters>
class VendorFunction<Kind, Result(Parameters...)> {
 public:
  explicit VendorFunction(Result (*function)(Parameters...)) : function_(function) {}

  Result operator()(Parameters... arguments) const {
    const VendorCall call(Kind);
    if (call.allowed()) return function_(arguments...);
    if constexpr (std::is_pointer_v<Result>) {
      return "the process is exiting";
    } else {
      return vendor_shut_down;
    }
  }

 private:
  Result (*function_)(Parameters...);
};

}  // namespace whitecap::library
