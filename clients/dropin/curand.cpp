// What only libcurand has.
#include "clients/dropin/generator.hpp"

using namespace whitecap::dropin;

// cuRAND has no status for a missing feature. It answers TYPE_ERROR where a generator lacks one.
const Library whitecap::dropin::library{Vendor::nvidia, {10, 4, 0}, rng::type_error, rng::status_of};

ENTRY(GetProperty)(int property, int* value) {
  return answer(__func__, [&] { write_version_part(property, value, rng::out_of_range); });
}

UNSUPPORTED(GeneratePoissonMethod, "a choice of method for Poisson counts")
