// What tells one drop-in library from the others.
#pragma once

#include <cstdlib>
#include <string>

#include "whitecap/context.h"

namespace whitecap::dropin {

enum class Vendor { nvidia, amd };

struct Library {
  Vendor vendor;
  /// Such as "cuFFT".
  const char* name;
  /// Such as "cufft".
  const char* prefix;
  const char* soname;
  /// Callers that open whichever version is loaded reach this library in place of the older one. May be null.
  const char* older_soname;
  /// The variable that gives the path of the vendor's own library.
  const char* variable;
  int version[3];
  int not_supported;
  int (*status_of)(whitecap_status);
};

/// Each library defines it in the file that bears its name.
extern const Library library;

inline bool is_nvidia() { return library.vendor == Vendor::nvidia; }

/// A number that the vendors disagree on.
inline int either(int nvidia, int amd) { return is_nvidia() ? nvidia : amd; }

/// Empty if the variable is not set.
inline std::string environment(const char* name) {
  const char* const value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace whitecap::dropin
