// A generator of cuRAND's and hipRAND's host API: Whitecap's in that vendor's ordering, with its rules for reseeding.
#include "clients/dropin/random/generator.hpp"

#include <array>

namespace whitecap::dropin::rng {
namespace {

enum Ordering { best = 100, standard = 101, seeded = 102, legacy = 103, dynamic = 104 };

whitecap_engine engine_of(int type) {
  const auto is = [&](int curand, int hiprand) { return type == either(curand, hiprand); };
  if (is(100, 400) || is(101, 401)) return WHITECAP_XORWOW;
  if (is(121, 402)) return WHITECAP_MRG32K3A;
  if (is(161, 405)) return WHITECAP_PHILOX;
  if (is(141, 403)) lack("MTGP32");
  if (is(142, 404)) lack("MT19937");
  for (int k = 0; k < 5; ++k) {
    if (is(200 + k, 500 + k)) lack("quasi-random generators");
  }
  if (type == 0 && is_nvidia()) lack("the test generator");
  throw Refusal(Refusal::shared, type_error, "there is no generator type " + std::to_string(type));
}

whitecap_ordering ordering_of(int ordering) {
  if (!is_nvidia()) return WHITECAP_ORDERING_ROCRAND;
  return ordering == legacy ? WHITECAP_ORDERING_CURAND_LEGACY : WHITECAP_ORDERING_CURAND;
}

std::shared_ptr<const Context> host_context() {
  static const auto* const context = new std::shared_ptr(std::make_shared<const Context>("cpu"));
  return *context;
}

}  // namespace

int status_of(whitecap_status status) {
  switch (status) {
    case WHITECAP_INVALID_ARGUMENT:
    case WHITECAP_LIMIT_EXCEEDED:
      return out_of_range;
    case WHITECAP_OUT_OF_MEMORY:
      return allocation_failed;
    case WHITECAP_UNAVAILABLE:
      return initialization_failed;
    case WHITECAP_DEVICE_ERROR:
      return launch_failure;
    default:
      return internal_error;
  }
}

Generator::Generator(int type, bool on_host)
    : type_(type),
      start_{.engine = engine_of(type), .ordering = ordering_of(standard)},
      ordering_(standard),
      on_host_(on_host),
      context_(on_host ? host_context() : current_context()),
      source_(*context_, start_),
      draws_(Record::served, library.name + (": " + label())) {}

// hipRAND goes back to the offset that was last set. cuRAND adds what it has drawn to that offset, but for Philox it
// adds groups of four values to a count of values, and at an offset of 0 it keeps its place inside the group.
void Generator::restart(whitecap_generator_state settings) {
  std::uint64_t offset = vendor_offset_;
  if (is_nvidia()) {
    const std::uint64_t now = source_.state().offset;
    const std::uint64_t unit = start_.engine == WHITECAP_PHILOX ? 4 : 1;
    offset += now / unit - start_.offset / unit;
    settings.offset = offset == 0 ? now : offset;
  }
  source_.set_state(settings);
  start_ = settings;
  history_ = {};
  vendor_offset_ = offset;
}

void Generator::set_seed(std::uint64_t seed) {
  if (is_nvidia() && seed == start_.seed) return;
  whitecap_generator_state settings = start_;
  settings.seed = seed;
  restart(settings);
}

void Generator::set_offset(std::uint64_t offset) {
  whitecap_generator_state settings = start_;
  settings.offset = offset;
  source_.set_state(settings);
  start_ = settings;
  history_ = {};
  vendor_offset_ = offset;
}

void Generator::set_ordering(int ordering, bool has_vendor) {
  if (ordering == seeded && start_.engine == WHITECAP_XORWOW) lack("the seeded ordering");
  // It promises no particular values, so the default ordering will do where the vendor's library is absent.
  if (ordering == dynamic && !on_host_ && has_vendor) lack("the dynamic ordering");
  insist(ordering == best || ordering == standard || ordering == legacy || (ordering == dynamic && !on_host_),
         out_of_range, "this generator has no such ordering");
  if (is_nvidia() && ordering == ordering_) return;
  whitecap_generator_state settings = start_;
  settings.ordering = ordering_of(ordering);
  restart(settings);
  ordering_ = ordering;
}

void Generator::generate_seeds() {
  if (is_nvidia()) restart(start_);
}

void Generator::generate(const whitecap_distribution& distribution, void* output, std::size_t count) {
  if (count == 0) return;
  const bool in_pairs = distribution.kind == WHITECAP_NORMAL || distribution.kind == WHITECAP_LOG_NORMAL;
  insist(!in_pairs || count % 2 == 0 || !is_nvidia() || start_.engine == WHITECAP_PHILOX, length_not_multiple,
         "this generator makes normal values in pairs");
  insist(distribution.kind != WHITECAP_POISSON || distribution.a > 0, out_of_range, "lambda must be positive");
  insist(count <= INT64_MAX && output != nullptr, out_of_range, "the output is null, or the count is too large");
  source_.fill(distribution, output, static_cast<std::int64_t>(count), stream_);
  history_.add(distribution, count);
  draws_.count();
}

std::string Generator::label() const {
  return std::array{"Philox", "XORWOW", "MRG32k3a"}[start_.engine] + std::string(on_host_ ? " on the host" : "");
}

std::unique_ptr<Twin> Generator::twin(const VendorLibrary& vendor, const Refusal& /*refusal*/) const {
  Handle handle = 0;
  vendor.require(on_host_ ? "CreateGeneratorHost" : "CreateGenerator", &handle, type_);
  auto twin = std::make_unique<Twin>(vendor, handle, destroy_call);
  if (ordering_ != standard) twin->require("SetGeneratorOrdering", ordering_);
  twin->require("SetPseudoRandomGeneratorSeed", start_.seed);
  twin->require("SetGeneratorOffset", start_.offset + history_.skipped());
  // The program's stream may be capturing.
  const Stream aside(*context_);
  if (!on_host_) {
    twin->require("SetStream", aside.get());
    twin->require("GenerateSeeds");
  }
  history_.repeat(*twin, *context_, aside);
  if (!on_host_) twin->require("SetStream", stream_);
  return twin;
}

}  // namespace whitecap::dropin::rng
