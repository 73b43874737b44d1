// What all generators share: the choice of engine, the checks of a draw, and the move to the vendor's library.
#include "clients/dropin/random/generator.hpp"

namespace whitecap::dropin::rng {
namespace {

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

std::unique_ptr<Generator> Generator::create(const Origin& origin) {
  const int type = origin.type;
  const auto is = [&](int curand, int hiprand) { return type == either(curand, hiprand); };
  if (is(100, 400) || is(101, 401)) return pseudo_generator(origin, WHITECAP_XORWOW);
  if (is(121, 402)) return pseudo_generator(origin, WHITECAP_MRG32K3A);
  if (is(161, 405)) return pseudo_generator(origin, WHITECAP_PHILOX);
  if (is(141, 403)) lack("MTGP32");
  if (is(142, 404)) lack("MT19937");
  if (is(200, 500) || is(201, 501)) return sobol_generator(origin, 32, false);
  if (is(202, 502)) return sobol_generator(origin, 32, true);
  if (is(203, 503)) return sobol_generator(origin, 64, false);
  if (is(204, 504)) return sobol_generator(origin, 64, true);
  if (type == 0 && is_nvidia()) lack("the test generator");
  throw Refusal(Refusal::shared, type_error, "there is no generator type " + std::to_string(type));
}

Generator::Generator(const Origin& origin, const std::string& engine)
    : origin_(origin),
      context_(origin.on_host ? host_context() : current_context()),
      label_(engine + (origin.on_host ? " on the host" : "")),
      draws_(Record::served, library.name + (": " + label_)) {}

void Generator::generate(const whitecap_distribution& distribution, void* output, std::size_t count) {
  if (count == 0) return;
  if (distribution.kind == WHITECAP_BITS) {
    insist((distribution.type == WHITECAP_TYPE_U64) == (word_type() == WHITECAP_TYPE_U64), type_error,
           "this generator's words have another size");
  }
  insist(count <= INT64_MAX && output != nullptr, out_of_range, "the output is null, or the count is too large");
  fill(distribution, output, static_cast<std::int64_t>(count));
  draws_.count();
}

std::unique_ptr<Twin> Generator::new_twin(const VendorLibrary& vendor) const {
  Handle handle = 0;
  vendor.require(origin_.on_host ? "CreateGeneratorHost" : "CreateGenerator", &handle, origin_.type);
  auto twin = std::make_unique<Twin>(vendor, handle, destroy_call);
  if (!origin_.on_host) twin->require("SetStream", stream_);
  return twin;
}

}  // namespace whitecap::dropin::rng
