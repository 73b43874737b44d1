// Tuning and wisdom in C++.
#ifndef WHITECAP_WISDOM_HPP
#define WHITECAP_WISDOM_HPP

#include <exception>
#include <functional>
#include <string>

#include "whitecap/fft.hpp"
#include "whitecap/fusion.hpp"
#include "whitecap/pipeline.hpp"
#include "whitecap/wisdom.h"

namespace whitecap {

using Progress = std::function<void(int step, int steps, const std::string& finding)>;

/// Calls a C function that tunes. Once `progress` has thrown it is not called again, and its exception follows the
/// tuning.
template <typename Function, typename... Arguments>
whitecap_tuning tuning_of(const Progress& progress, Function function, Arguments... arguments) {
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
  whitecap_tuning result{};
  check(function(arguments..., relay, &listener, &result));
  if (listener.failure) std::rethrow_exception(listener.failure);
  return result;
}

/// As whitecap_tune.
inline whitecap_tuning tune(const Context& context, const Problem& problem,
                            whitecap_placement placement = WHITECAP_OUT_OF_PLACE, const Progress& progress = {}) {
  const whitecap_problem view = problem.view();
  return tuning_of(progress, whitecap_tune, context.get(), &view, placement);
}

/// As whitecap_tune_pipeline, with the strides of a PipelinePlan.
inline whitecap_tuning tune_pipeline(const Context& context, const Pipeline& pipeline,
                                     const std::vector<Value::Shape>& strides = {}, const Progress& progress = {}) {
  return tuning_of(progress, whitecap_tune_pipeline, context.get(), pipeline.get(), pipeline.view_of(strides).data());
}

/// As whitecap_tune_convolution.
inline whitecap_tuning tune_convolution(const Context& context, const Convolution& convolution,
                                        const Progress& progress = {}) {
  const whitecap_convolution view = convolution.view();
  return tuning_of(progress, whitecap_tune_convolution, context.get(), &view);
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
