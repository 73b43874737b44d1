// What only libcurand has.
#include "clients/dropin/random/generator.hpp"

using namespace whitecap::dropin;

// cuRAND has no status for a missing feature. It answers TYPE_ERROR where a generator lacks one.
const Library whitecap::dropin::library{.vendor = Vendor::nvidia,
                                        .name = "cuRAND",
                                        .prefix = "curand",
                                        .soname = WHITECAP_SONAME,
                                        .variable = "WHITECAP_CURAND_LIBRARY",
                                        .version = {10, 4, 0},
                                        .not_supported = rng::type_error,
                                        .status_of = rng::status_of};

ENTRY(GetProperty)(int property, int* value) {
  return answer_version(
      CALL, [&] { write_version_part(property, value, rng::out_of_range); }, property, value);
}

ENTRY(GeneratePoissonMethod)(rng::Handle handle, unsigned* output, std::size_t count, double lambda, int method) {
  return rng::Generators::pass(CALL, handle, "a choice of method for Poisson counts", output, count, lambda, method);
}
