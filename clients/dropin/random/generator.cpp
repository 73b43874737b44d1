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

std::unique_ptr<Generator> Generator::create(int type, bool on_host) {
  const auto is = [&](int curand, int hiprand) { return type == either(curand, hiprand); };
  if (is(100, 400) || is(101, 401)) return pseudo_generator(type, on_host, WHITECAP_XORWOW);
  if (is(121, 402)) return pseudo_generator(type, on_host, WHITECAP_MRG32K3A);
  if (is(161, 405)) return pseudo_generator(type, on_host, WHITECAP_PHILOX);
  if (is(141, 403)) lack("MTGP32");
  if (is(142, 404)) lack("MT19937");
  if (is(202, 502) || is(204, 504)) lack("the vendor's scrambled Sobol points");
  if (is(200, 500) || is(201, 501) || is(203, 503)) {
    if (!is_nvidia()) lack("hipRAND's Sobol points");
    return sobol_generator(type, on_host, type == 203 ? 64 : 32);
  }
  if (type == 0 && is_nvidia()) lack("the test generator");
  throw Refusal(Refusal::shared, type_error, "there is no generator type " + std::to_string(type));
}

Generator::Generator(int type, bool on_host, const std::string& engine)
    : on_host_(on_host),
      context_(on_host ? host_context() : current_context()),
      type_(type),
      label_(engine + (on_host ? " on the host" : "")),
      draws_(Record::served, library.name + (": " + label_)) {}

void Generator::generate(const whitecap_distribution& distribution, void* output, std::size_t count) {
  if (distribution.kind == WHITECAP_BITS) {
    insist((distribution.type == WHITECAP_TYPE_U64) == (word_type() == WHITECAP_TYPE_U64), type_error,
           "this generator's words have another size");
  }
  if (count == 0) return;
  insist(count <= INT64_MAX && output != nullptr, out_of_range, "the output is null, or the count is too large");
  fill(distribution, output, static_cast<std::int64_t>(count));
  draws_.count();
}

std::unique_ptr<Twin> Generator::twin(const VendorLibrary& vendor, const Refusal& /*refusal*/) const {
  Handle handle = 0;
  vendor.require(on_host_ ? "CreateGeneratorHost" : "CreateGenerator", &handle, type_);
  auto twin = std::make_unique<Twin>(vendor, handle, destroy_call);
  // The program's stream may be capturing.
  const Stream aside(*context_);
  if (!on_host_) twin->require("SetStream", aside.get());
  catch_up(*twin, aside);
  aside.synchronize();
  if (!on_host_) twin->require("SetStream", stream_);
  return twin;
}

}  // namespace whitecap::dropin::rng
