// The entry points that cuRAND and hipRAND have in common, compiled once in each spelling.
#include "clients/dropin/generator.hpp"

using namespace whitecap::dropin;
using namespace whitecap::dropin::rng;
using std::size_t;

namespace {

int create(const char* entry, Handle* handle, int type, bool on_host) {
  return answer(entry, [&] {
    require(handle != nullptr, not_initialized, "the pointer for the generator is null");
    *handle = Generators::add(std::make_shared<Generator>(type, on_host));
  });
}

int refuse_type(const char* entry, Handle handle, const char* cause) {
  return answer(entry, [&] {
    Generators::get(handle);
    throw Refusal(type_error, cause);
  });
}

}  // namespace

ENTRY(CreateGenerator)(Handle* handle, int type) { return create(__func__, handle, type, false); }

ENTRY(CreateGeneratorHost)(Handle* handle, int type) { return create(__func__, handle, type, true); }

ENTRY(DestroyGenerator)(Handle handle) {
  return answer(__func__, [&] { Generators::remove(handle); });
}

ENTRY(SetStream)(Handle handle, whitecap_stream stream) {
  return answer(__func__, [&] { Generators::get(handle)->set_stream(stream); });
}

ENTRY(SetPseudoRandomGeneratorSeed)(Handle handle, unsigned long long seed) {
  return answer(__func__, [&] { Generators::get(handle)->set_seed(seed); });
}

ENTRY(SetGeneratorOffset)(Handle handle, unsigned long long offset) {
  return answer(__func__, [&] { Generators::get(handle)->set_offset(offset); });
}

ENTRY(SetGeneratorOrdering)(Handle handle, int ordering) {
  return answer(__func__, [&] { Generators::get(handle)->set_ordering(ordering); });
}

ENTRY(GenerateSeeds)(Handle handle) {
  return answer(__func__, [&] { Generators::get(handle)->generate_seeds(); });
}

ENTRY(Generate)(Handle handle, unsigned* output, size_t count) {
  return generate(__func__, handle, whitecap_bits(WHITECAP_TYPE_U32), output, count);
}

ENTRY(GenerateUniform)(Handle handle, float* output, size_t count) {
  return generate(__func__, handle, whitecap_uniform(WHITECAP_TYPE_F32, 0, 1, WHITECAP_OPEN_CLOSED), output, count);
}

ENTRY(GenerateUniformDouble)(Handle handle, double* output, size_t count) {
  return generate(__func__, handle, whitecap_uniform(WHITECAP_TYPE_F64, 0, 1, WHITECAP_OPEN_CLOSED), output, count);
}

ENTRY(GenerateNormal)(Handle handle, float* output, size_t count, float mean, float sigma) {
  return generate(__func__, handle, whitecap_normal(WHITECAP_TYPE_F32, mean, sigma), output, count);
}

ENTRY(GenerateNormalDouble)(Handle handle, double* output, size_t count, double mean, double sigma) {
  return generate(__func__, handle, whitecap_normal(WHITECAP_TYPE_F64, mean, sigma), output, count);
}

ENTRY(GenerateLogNormal)(Handle handle, float* output, size_t count, float mean, float sigma) {
  return generate(__func__, handle, whitecap_log_normal(WHITECAP_TYPE_F32, mean, sigma), output, count);
}

ENTRY(GenerateLogNormalDouble)(Handle handle, double* output, size_t count, double mean, double sigma) {
  return generate(__func__, handle, whitecap_log_normal(WHITECAP_TYPE_F64, mean, sigma), output, count);
}

ENTRY(GeneratePoisson)(Handle handle, unsigned* output, size_t count, double lambda) {
  return generate(__func__, handle, whitecap_poisson(WHITECAP_TYPE_U32, lambda), output, count);
}

ENTRY(GenerateLongLong)(Handle handle, unsigned long long* /*output*/, size_t /*count*/) {
  return refuse_type(__func__, handle, "this generator makes 32-bit words");
}

ENTRY(SetQuasiRandomGeneratorDimensions)(Handle handle, unsigned /*dimensions*/) {
  return refuse_type(__func__, handle, "this generator is not quasi-random");
}

ENTRY(GetVersion)(int* version) {
  return answer(__func__, [&] {
    require(version != nullptr, out_of_range, "the pointer for the version is null");
    const auto [major, minor, patch] = library.version;
    *version = major * either(1000, 100000) + minor * 100 + patch;
  });
}

UNSUPPORTED(CreatePoissonDistribution, "tables for the vendor's device API")
UNSUPPORTED(DestroyDistribution, "tables for the vendor's device API")
UNSUPPORTED(GetDirectionVectors32, "quasi-random generators")
UNSUPPORTED(GetDirectionVectors64, "quasi-random generators")
UNSUPPORTED(GetScrambleConstants32, "quasi-random generators")
UNSUPPORTED(GetScrambleConstants64, "quasi-random generators")
