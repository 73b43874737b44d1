// What only libhiprand has: values of 8 and 16 bits.
#include <cmath>

#include "clients/dropin/random/generator.hpp"

using namespace whitecap::dropin;
using rng::generate;
using rng::Handle;
using std::size_t;

const Library whitecap::dropin::library{.vendor = Vendor::amd,
                                        .name = "hipRAND",
                                        .prefix = "hiprand",
                                        .soname = WHITECAP_SONAME,
                                        .variable = "WHITECAP_HIPRAND_LIBRARY",
                                        .version = {3, 2, 0},
                                        .not_supported = rng::not_implemented,
                                        .status_of = rng::status_of};

namespace {

/// HIP's `half`, which is passed as a 16-bit integer is.
struct Half {
  std::uint16_t bits;

  operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    if (exponent == 31) return NAN;
    const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 != 0 ? -size : size;
  }
};

}  // namespace

ENTRY(GenerateChar)(Handle handle, unsigned char* output, size_t count) {
  return generate(CALL, handle, whitecap_bits(WHITECAP_TYPE_U8), output, count);
}

ENTRY(GenerateShort)(Handle handle, unsigned short* output, size_t count) {
  return generate(CALL, handle, whitecap_bits(WHITECAP_TYPE_U16), output, count);
}

ENTRY(GenerateUniformHalf)(Handle handle, void* output, size_t count) {
  return generate(CALL, handle, whitecap_uniform(WHITECAP_TYPE_F16, 0, 1, WHITECAP_OPEN_CLOSED), output, count);
}

ENTRY(GenerateNormalHalf)(Handle handle, void* output, size_t count, Half mean, Half sigma) {
  return generate(CALL, handle, whitecap_normal(WHITECAP_TYPE_F16, mean, sigma), output, count, mean, sigma);
}

ENTRY(GenerateLogNormalHalf)(Handle handle, void* output, size_t count, Half mean, Half sigma) {
  return generate(CALL, handle, whitecap_log_normal(WHITECAP_TYPE_F16, mean, sigma), output, count, mean, sigma);
}
