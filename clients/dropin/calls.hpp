// What the four libraries share: how a call is refused and logged, and which context it runs on.
#pragma once

#include <exception>
#include <functional>
#include <stdexcept>
#include <string>

#include "whitecap/context.hpp"

/// Opens the definition of an entry point. The build sets WHITECAP_PREFIX to cufft, hipfft, curand or hiprand.
#define ENTRY(name) extern "C" WHITECAP_API int WHITECAP_SPELL(WHITECAP_PREFIX, name)
#define WHITECAP_SPELL(prefix, name) WHITECAP_PASTE(prefix, name)
#define WHITECAP_PASTE(prefix, name) prefix##name

/// An entry point that only refuses. It declares no parameters, which the calling convention allows.
#define UNSUPPORTED(name, feature)                                                      \
  ENTRY(name)() {                                                                       \
    return whitecap::dropin::answer(__func__, [] { whitecap::dropin::lack(feature); }); \
  }

namespace whitecap::dropin {

enum class Vendor { nvidia, amd };

/// What tells one library from the others. Each defines `library` in the file that bears its name.
struct Library {
  Vendor vendor;
  int version[3];
  int not_supported;
  int (*status_of)(whitecap_status);
};
extern const Library library;

inline bool is_nvidia() { return library.vendor == Vendor::nvidia; }

/// A number that the vendors disagree on.
inline int either(int nvidia, int amd) { return is_nvidia() ? nvidia : amd; }

/// A call that the vendor's library refuses too, and the status that it gives.
struct Refusal : std::runtime_error {
  Refusal(int vendor_status, const std::string& cause) : std::runtime_error(cause), status(vendor_status) {}
  int status;
};

inline void require(bool holds, int status, const char* cause) {
  if (!holds) throw Refusal(status, cause);
}

/// Fails a call that only the vendor's library can serve.
[[noreturn]] void lack(const std::string& feature);

/// Runs an entry point's body and returns its status. A failure that the vendor's library would not have had is always
/// printed, because its status alone would mislead. Other calls are printed under WHITECAP_LOG.
int answer(const char* entry, const std::function<void()>& body) noexcept;

/// The body of GetProperty: part 0, 1 or 2 of the version.
void write_version_part(int part, int* value, int invalid_status);

/// This thread's current GPU of the library's vendor. WHITECAP_DEVICE overrides it, and without one it is the CPU.
std::string current_device();

/// The context that all of a device's plans and generators share, or its twin that allows plans no workspace.
Context shared_context(const std::string& device, bool without_workspace = false);

}  // namespace whitecap::dropin
