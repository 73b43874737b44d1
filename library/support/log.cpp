// The trace that WHITECAP_LOG sends to standard error.
#include "library/support/log.hpp"

#include <cstdarg>
#include <cstdio>

#include "library/support/process.hpp"

namespace whitecap::library {
namespace {

thread_local bool silent = false;

}  // namespace

Silence::Silence() { silent = true; }
Silence::~Silence() { silent = false; }

bool logging() noexcept {
  static const bool wanted = !environment("WHITECAP_LOG").empty() && environment("WHITECAP_LOG") != "0";
  return wanted && !silent;
}

void log(const char* format, ...) noexcept {
  if (!logging()) return;
  va_list arguments;
  va_start(arguments, format);
  flockfile(stderr);
  std::fputs("whitecap: ", stderr);
  std::vfprintf(stderr, format, arguments);
  std::fputc('\n', stderr);
  funlockfile(stderr);
  va_end(arguments);
}

}  // namespace whitecap::library
