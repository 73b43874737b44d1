// How a call is answered: by Whitecap, or else by the vendor's library, or else with a status and a message.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include "clients/dropin/common/vendor.hpp"

/// Opens the definition of an entry point. The build sets WHITECAP_PREFIX to cufft, hipfft, curand or hiprand.
#define ENTRY(name) extern "C" WHITECAP_API int WHITECAP_SPELL(WHITECAP_PREFIX, name)
#define WHITECAP_SPELL(prefix, name) WHITECAP_PASTE(prefix, name)
#define WHITECAP_PASTE(prefix, name) prefix##name

/// The Call of the entry point that it stands in.
#define CALL (whitecap::dropin::Call{__func__, __builtin_return_address(0)})

/// Stands for any list of up to twelve integers and pointers. On 64-bit Linux each has a register or a stack slot to
/// itself, and a function ignores those past its last parameter.
#define ANY_PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l
#define ANY_ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l

/// An entry point with no handle, for a feature that only the vendor's library has.
#define VENDORS_CALL(name, feature) \
  ENTRY(name)(ANY_PARAMETERS) { return whitecap::dropin::pass(CALL, feature, ANY_ARGUMENTS); }

namespace whitecap::dropin {

struct Call {
  const char* name;
  const void* caller;
};

/// Why Whitecap does not serve a call, and the status to return unless the vendor's library does.
struct Refusal : std::runtime_error {
  enum Kind {
    /// Whitecap's own limit or failure. The status alone would mislead, so the cause is printed.
    own,
    /// The vendor's library is known to refuse it too, but some version may not.
    shared,
    /// The vendor's library is not asked.
    certain,
  };
  Refusal(Kind its_kind, int its_status, const std::string& cause)
      : std::runtime_error(cause), kind(its_kind), status(its_status) {}
  Kind kind;
  int status;
};

inline void require(bool holds, int status, const char* cause) {
  if (!holds) throw Refusal(Refusal::shared, status, cause);
}

/// For a call that no library can serve.
inline void insist(bool holds, int status, const char* cause) {
  if (!holds) throw Refusal(Refusal::certain, status, cause);
}

/// For a feature that only the vendor's library has.
[[noreturn]] void lack(const std::string& feature);

using Serve = std::function<void()>;
using Forward = std::function<int(const VendorLibrary&, const Refusal&)>;

/// Runs `serve`, and if that throws, `forward`. Returns the call's status.
int serve_or_forward(const Call& call, const Serve& serve, const Forward& forward) noexcept;

/// Logs and counts a call that the vendor's library has answered, and returns its status.
int forwarded(const Call& call, const VendorLibrary& vendor, const std::string& reason, int status);

/// The library that takes a call just as it is, handles and all, or null.
const VendorLibrary* bypass(const Call& call);

/// Throws NoVendor if the library cannot work on this machine. The transforms and the generators each define it.
void check_usable(const VendorLibrary& vendor);

/// The whole of a call that has no handle.
template <typename... Arguments>
int answer(const Call& call, const Serve& serve, Arguments... arguments) {
  if (const VendorLibrary* const vendor = bypass(call)) return vendor->call(call.name, arguments...);
  return serve_or_forward(call, serve, [&](const VendorLibrary& vendor, const Refusal& refusal) {
    return forwarded(call, vendor, refusal.what(), vendor.call(call.name, arguments...));
  });
}

/// The same for a feature that only the vendor's library has.
template <typename... Arguments>
int pass(const Call& call, const char* feature, Arguments... arguments) {
  return answer(
      call, [&] { lack(feature); }, arguments...);
}

/// The vendor's library, or null. It is looked for only once.
const VendorLibrary* any_vendor(const Call& call);

/// The whole of GetVersion or GetProperty. Programs choose features by the answer, so the vendor's library gives it.
template <typename... Arguments>
int answer_version(const Call& call, const Serve& serve, Arguments... arguments) {
  if (const VendorLibrary* const vendor = any_vendor(call)) return vendor->call(call.name, arguments...);
  return answer(call, serve, arguments...);
}

/// Part 0, 1 or 2 of the version that the drop-in imitates.
void write_version_part(int part, int* value, int invalid_status);

}  // namespace whitecap::dropin
