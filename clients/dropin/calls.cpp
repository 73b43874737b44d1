// What the four libraries share: how a call is refused and logged, and which context it runs on.
#include "clients/dropin/calls.hpp"

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

namespace whitecap::dropin {
namespace {

struct Lack : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string environment(const char* name) {
  const char* const value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

bool logging() {
  static const bool wanted = !environment("WHITECAP_LOG").empty() && environment("WHITECAP_LOG") != "0";
  return wanted;
}

int report(const char* entry, int status, const char* cause, bool printed) {
  if (printed) std::fprintf(stderr, "whitecap: %s returns %d: %s\n", entry, status, cause);
  return status;
}

}  // namespace

void lack(const std::string& feature) { throw Lack("the drop-in library does not support " + feature); }

int answer(const char* entry, const std::function<void()>& body) noexcept {
  try {
    body();
    return report(entry, 0, "success", logging());
  } catch (const Refusal& refusal) {
    return report(entry, refusal.status, refusal.what(), logging());
  } catch (const Lack& lacking) {
    return report(entry, library.not_supported, lacking.what(), true);
  } catch (const Error& error) {
    return report(entry, library.status_of(error.status()), error.what(), true);
  } catch (const std::bad_alloc&) {
    return report(entry, library.status_of(WHITECAP_OUT_OF_MEMORY), "the host is out of memory", true);
  } catch (const std::exception& error) {
    return report(entry, library.status_of(WHITECAP_INTERNAL_ERROR), error.what(), true);
  }
}

void write_version_part(int part, int* value, int invalid_status) {
  require(part >= 0 && part < 3, invalid_status, "there is no such property");
  require(value != nullptr, invalid_status, "the pointer for the value is null");
  *value = library.version[part];
}

std::string current_device() {
  if (environment("WHITECAP_DEVICE").empty()) {
    try {
      return Context(is_nvidia() ? "cuda" : "hip").device();
    } catch (const Error&) {
      // The default device is the CPU if there is no GPU, and repeats the error if there is one that does not work.
    }
  }
  return Context().device();
}

Context shared_context(const std::string& device, bool without_workspace) {
  static std::mutex mutex;
  // Never destroyed, because programs plan and execute in their static destructors.
  static auto& contexts = *new std::map<std::pair<std::string, bool>, Context>;
  const std::lock_guard lock(mutex);
  const auto [entry, added] = contexts.try_emplace({device, without_workspace}, device);
  if (added && without_workspace) entry->second.set_workspace_limit(0);
  return entry->second;
}

}  // namespace whitecap::dropin
