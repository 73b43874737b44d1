// How a call is answered: by Whitecap, or else by the vendor's library, or else with a status and a message.
#include "clients/dropin/common/calls.hpp"

#include <cstdio>

#include "clients/dropin/common/device.hpp"
#include "clients/dropin/common/tally.hpp"

namespace whitecap::dropin {
namespace {

bool logging() {
  static const bool wanted = !environment("WHITECAP_LOG").empty() && environment("WHITECAP_LOG") != "0";
  return wanted;
}

std::optional<Refusal> attempt(const Serve& serve) {
  try {
    serve();
    return std::nullopt;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const Error& error) {
    return Refusal(Refusal::own, library.status_of(error.status()), error.what());
  } catch (const std::bad_alloc&) {
    return Refusal(Refusal::own, library.status_of(WHITECAP_OUT_OF_MEMORY), "the host is out of memory");
  } catch (const std::exception& error) {
    return Refusal(Refusal::own, library.status_of(WHITECAP_INTERNAL_ERROR), error.what());
  }
}

int fail(const Call& call, const Refusal& refusal, const std::string& obstacle) {
  std::string line = call.name + (" returns " + std::to_string(refusal.status)) + ": " + refusal.what();
  if (refusal.kind == Refusal::own) line += "; the vendor's library cannot take over: " + obstacle;
  if (refusal.kind == Refusal::own || logging()) std::fprintf(stderr, "whitecap: %s\n", line.c_str());
  Tally(Record::failed, line).count();
  return refusal.status;
}

}  // namespace

void lack(const std::string& feature) {
  throw Refusal(Refusal::own, library.not_supported, "Whitecap does not support " + feature);
}

int serve_or_forward(const Call& call, const Serve& serve, const Forward& forward) noexcept {
  static const Tally calls(Record::called, library.name);
  calls.count();
  const std::optional<Refusal> refusal = attempt(serve);
  if (!refusal) {
    if (logging()) std::fprintf(stderr, "whitecap: %s returns 0: success\n", call.name);
    return 0;
  }
  if (refusal->kind == Refusal::certain) return fail(call, *refusal, "");
  try {
    const VendorLibrary vendor = VendorLibrary::of(call.caller);
    // Without Whitecap, the vendor's library would have made its allocations before any capture began.
    const RelaxedCapture relaxed;
    check_usable(vendor);
    return forward(vendor, *refusal);
  } catch (const std::exception& obstacle) {
    return fail(call, *refusal, obstacle.what());
  }
}

int forwarded(const Call& call, const VendorLibrary& vendor, const std::string& reason, int status) {
  if (logging()) {
    std::fprintf(stderr, "whitecap: %s returns %d from %s: %s\n", call.name, status, vendor.path().c_str(),
                 reason.c_str());
  }
  if (reporting()) {
    Tally(Record::vendor, vendor.path()).count();
    Tally(Record::forwarded, library.name + (": " + reason)).count();
  }
  return status;
}

const VendorLibrary* any_vendor(const Call& call) {
  if (environment(library.variable) == "none") return nullptr;
  static const std::optional<VendorLibrary> vendor = [&]() -> std::optional<VendorLibrary> {
    try {
      return VendorLibrary::of(call.caller);
    } catch (const NoVendor&) {
      return std::nullopt;
    }
  }();
  return vendor ? &*vendor : nullptr;
}

const VendorLibrary* bypass(const Call& call) {
  if (VendorLibrary::entered() != nullptr || is_nvidia()) return VendorLibrary::entered();
  // Built for NVIDIA's platform, hipFFT and hipRAND have another ABI, and call cuFFT and cuRAND, which are replaced.
  static const VendorLibrary* const wrapper = [&] {
    const VendorLibrary* const vendor = any_vendor(call);
    const auto has = [&](const char* name) { return vendor != nullptr && vendor->symbol(name) != nullptr; };
    return has("cufftCreate") || has("curandGenerate") ? vendor : nullptr;
  }();
  return wrapper;
}

void write_version_part(int part, int* value, int invalid_status) {
  require(part >= 0 && part < 3, invalid_status, "there is no such property");
  require(value != nullptr, invalid_status, "the pointer for the value is null");
  *value = library.version[part];
}

}  // namespace whitecap::dropin
