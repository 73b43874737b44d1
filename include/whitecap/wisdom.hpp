// Tuning and wisdom in C++.
#ifndef WHITECAP_WISDOM_HPP
#define WHITECAP_WISDOM_HPP

#include <exception>
#include <functional>
#include <string>

#include "whitecap/fft.hpp"
#include "whitecap/wisdom.h"

namespace whitecap {

using Progress = std::function<void(int step, int steps, const std::string& finding)>;

/// As whitecap_tune. Once `progress` has thrown it is not called again, and its exception follows the tuning.
inline whitecap_tuning tune(const Context& context, const Problem& problem,
                            whitecap_placement placement = WHITECAP_OUT_OF_PLACE, const Progress& progress = {}) {
  struct Listener {
    const Progress& progress;
    std::exception_ptr failure;
  } listener{progress, nullptr};
  const whitecap_progress relay = [](void* user, int step, int steps, const char* finding) {
    auto& told = *static_cast<Listener*>(user);
    try {
      if (told.progress && !told.failure) told.progress(step, steps, finding);
    } catch (...) {
      told.failure = std::current_exception();
    }
  };
  const whitecap_problem view = problem.view();
  whitecap_tuning result{};
  check(whitecap_tune(context.get(), &view, placement, relay, &listener, &result));
  if (listener.failure) std::rethrow_exception(listener.failure);
  return result;
}

/// The path of the context's wisdom file; empty if it has none.
inline std::string wisdom_file(const Context& context) { return text_of(whitecap_wisdom_file, context.get()); }

/// All of the context's wisdom as text, other devices' included.
inline std::string export_wisdom(const Context& context) { return text_of(whitecap_wisdom_export, context.get()); }

/// Adds wisdom to the context, replacing entries for the same problems. A damaged text adds nothing.
inline void import_wisdom(const Context& context, const std::string& text) {
  if (text.find('\0') != std::string::npos) throw Error(WHITECAP_INVALID_ARGUMENT, "the wisdom holds zero bytes");
  check(whitecap_wisdom_import(context.get(), text.c_str()));
}

/// The same from a file.
inline void load_wisdom(const Context& context, const std::string& path) {
  check(whitecap_wisdom_load(context.get(), path.c_str()));
}

/// Merges the context's wisdom into a file, by default its own.
inline void save_wisdom(const Context& context, const std::string& path = "") {
  check(whitecap_wisdom_save(context.get(), path.empty() ? nullptr : path.c_str()));
}

}  // namespace whitecap

#endif
