// Exceptions inside the library, and the one place where they become the C API's statuses.
#include "library/support/errors.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

#include "library/support/log.hpp"

namespace whitecap::library {
namespace {

// An array, so that reporting allocates nothing and still works after the thread's destructors have run.
thread_local std::array<char, 4096> last_error{};

whitecap_status report(whitecap_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  log("error: %s", message);
  return status;
}

}  // namespace

whitecap_status report_exception() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(error.status(), error.what());
  } catch (const std::invalid_argument& error) {
    return report(WHITECAP_INVALID_ARGUMENT, error.what());
  } catch (const std::length_error& error) {
    return report(WHITECAP_LIMIT_EXCEEDED, error.what());
  } catch (const std::bad_alloc&) {
    return report(WHITECAP_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(WHITECAP_INTERNAL_ERROR, error.what());
  } catch (...) {
    return report(WHITECAP_INTERNAL_ERROR, "an exception of unknown type was thrown");
  }
}

char* export_text(std::string_view text) {
  char* copy = strndup(text.data(), text.size());
  if (copy == nullptr) throw std::bad_alloc();
  return copy;
}

}  // namespace whitecap::library

const char* whitecap_last_error() { return whitecap::library::last_error.data(); }

void whitecap_text_free(char* text) { std::free(text); }
