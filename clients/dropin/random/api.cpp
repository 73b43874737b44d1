// The entry points that cuRAND and hipRAND have in common, compiled once in each spelling.
#include "clients/dropin/random/generator.hpp"

using namespace whitecap::dropin;
using namespace whitecap::dropin::rng;
using std::size_t;

// Host generators and tables need no GPU.
void whitecap::dropin::check_usable(const VendorLibrary& /*vendor*/) {}

namespace {

int create(const Call& call, Handle* handle, int type, bool on_host) {
  return Generators::create(
      call, handle, not_initialized,
      [&] {
        return Generator::create({call, type, on_host});
      },
      type);
}

}  // namespace

ENTRY(CreateGenerator)(Handle* handle, int type) { return create(CALL, handle, type, false); }

ENTRY(CreateGeneratorHost)(Handle* handle, int type) { return create(CALL, handle, type, true); }

ENTRY(DestroyGenerator)(Handle handle) { return Generators::destroy(CALL, handle); }

ENTRY(SetStream)(Handle handle, whitecap_stream stream) {
  return Generators::use_member(CALL, handle, &Generator::set_stream, stream);
}

ENTRY(SetPseudoRandomGeneratorSeed)(Handle handle, unsigned long long seed) {
  return Generators::use_member(CALL, handle, &Generator::set_seed, seed);
}

ENTRY(SetGeneratorOffset)(Handle handle, unsigned long long offset) {
  return Generators::use_member(CALL, handle, &Generator::set_offset, offset);
}

ENTRY(SetGeneratorOrdering)(Handle handle, int ordering) {
  return Generators::use_member(CALL, handle, &Generator::set_ordering, ordering);
}

ENTRY(GenerateSeeds)(Handle handle) { return Generators::use_member(CALL, handle, &Generator::generate_seeds); }

ENTRY(Generate)(Handle handle, unsigned* output, size_t count) {
  return generate(CALL, handle, whitecap_bits(WHITECAP_TYPE_U32), output, count);
}

ENTRY(GenerateUniform)(Handle handle, float* output, size_t count) {
  return generate(CALL, handle, whitecap_uniform(WHITECAP_TYPE_F32, 0, 1, WHITECAP_OPEN_CLOSED), output, count);
}

ENTRY(GenerateUniformDouble)(Handle handle, double* output, size_t count) {
  return generate(CALL, handle, whitecap_uniform(WHITECAP_TYPE_F64, 0, 1, WHITECAP_OPEN_CLOSED), output, count);
}

ENTRY(GenerateNormal)(Handle handle, float* output, size_t count, float mean, float sigma) {
  return generate(CALL, handle, whitecap_normal(WHITECAP_TYPE_F32, mean, sigma), output, count, mean, sigma);
}

ENTRY(GenerateNormalDouble)(Handle handle, double* output, size_t count, double mean, double sigma) {
  return generate(CALL, handle, whitecap_normal(WHITECAP_TYPE_F64, mean, sigma), output, count, mean, sigma);
}

ENTRY(GenerateLogNormal)(Handle handle, float* output, size_t count, float mean, float sigma) {
  return generate(CALL, handle, whitecap_log_normal(WHITECAP_TYPE_F32, mean, sigma), output, count, mean, sigma);
}

ENTRY(GenerateLogNormalDouble)(Handle handle, double* output, size_t count, double mean, double sigma) {
  return generate(CALL, handle, whitecap_log_normal(WHITECAP_TYPE_F64, mean, sigma), output, count, mean, sigma);
}

ENTRY(GeneratePoisson)(Handle handle, unsigned* output, size_t count, double lambda) {
  return generate(CALL, handle, whitecap_poisson(WHITECAP_TYPE_U32, lambda), output, count, lambda);
}

ENTRY(GenerateLongLong)(Handle handle, unsigned long long* output, size_t count) {
  return generate(CALL, handle, whitecap_bits(WHITECAP_TYPE_U64), output, count);
}

ENTRY(SetQuasiRandomGeneratorDimensions)(Handle handle, unsigned dimensions) {
  return Generators::use_member(CALL, handle, &Generator::set_dimensions, dimensions);
}

ENTRY(GetVersion)(int* version) {
  const auto serve = [&] {
    require(version != nullptr, out_of_range, "the pointer for the version is null");
    const auto [major, minor, patch] = library.version;
    *version = major * either(1000, 100000) + minor * 100 + patch;
  };
  return answer_version(CALL, serve, version);
}

constexpr const char* device_tables = "tables for the vendor's device API";

ENTRY(CreatePoissonDistribution)(double lambda, void** distribution) {
  return pass(CALL, device_tables, lambda, distribution);
}

VENDORS_CALL(DestroyDistribution, device_tables)
VENDORS_CALL(GetDirectionVectors32, device_tables)
VENDORS_CALL(GetDirectionVectors64, device_tables)
VENDORS_CALL(GetScrambleConstants32, device_tables)
VENDORS_CALL(GetScrambleConstants64, device_tables)
