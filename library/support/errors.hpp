// Exceptions inside the library, and the one place where they become the C API's statuses.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "library/support/process.hpp"
#include "whitecap/context.h"

namespace whitecap::library {

/// A failure with its status. Bad input is a std::invalid_argument, and input past a limit a std::length_error.
class Error : public std::runtime_error {
 public:
  Error(whitecap_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] whitecap_status status() const { return status_; }

 private:
  whitecap_status status_;
};

/// Inside a catch block: keeps the exception's message for whitecap_last_error and returns its status.
whitecap_status report_exception() noexcept;

/// Runs the body of a C entry point.
template <typename Body>
whitecap_status guard(const Body& body) noexcept {
  try {
    const ActiveCall call;
    body();
    return WHITECAP_SUCCESS;
  } catch (...) {
    return report_exception();
  }
}

/// The object behind a caller's pointer, which must not be null.
template <typename T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is null");
  return *pointer;
}

/// A copy that the caller frees with whitecap_text_free.
char* export_text(std::string_view text);

}  // namespace whitecap::library
