// The C entry points for tuning and wisdom.
#include "library/api/fused_problems.hpp"
#include "library/api/pipelines.hpp"
#include "library/api/problems.hpp"
#include "library/fft/planner.hpp"
#include "library/fft/wisdom_file.hpp"
#include "library/tune/tuner.hpp"
#include "whitecap/wisdom.h"

using namespace whitecap::library;

namespace {

/// The body of an entry point that tunes. `run` is given the context, and the caller's callback as a Progress.
template <typename Run>
whitecap_status tuning(whitecap_context* context, whitecap_progress progress, void* user, whitecap_tuning* result,
                       const Run& run) {
  return guard([&] {
    const std::shared_ptr<Context> owner = context_of(context);
    const auto threads = owner->driver().limit_threads();
    const Tuning found = run(owner, [&](int step, int steps, const std::string& finding) {
      if (progress != nullptr) progress(user, step, steps, finding.c_str());
    });
    if (result != nullptr) *result = {!found.passes.empty(), found.model_seconds, found.seconds};
  });
}

}  // namespace

whitecap_status whitecap_tune(whitecap_context* context, const whitecap_problem* problem, whitecap_placement placement,
                              whitecap_progress progress, void* user, whitecap_tuning* result) {
  return tuning(context, progress, user, result, [&](const std::shared_ptr<Context>& owner, const Progress& relay) {
    return tune(*owner, problem_of(problem), is_in_place(placement), relay);
  });
}

whitecap_status whitecap_tune_pipeline(whitecap_context* context, const whitecap_pipeline* pipeline,
                                       const int64_t* const* strides, whitecap_progress progress, void* user,
                                       whitecap_tuning* result) {
  return tuning(context, progress, user, result, [&](const std::shared_ptr<Context>& owner, const Progress& relay) {
    const whitecap::plan::pipeline::Graph graph = *graph_of(pipeline);  // The callback may add to the caller's.
    return PipelinePlan::tune(owner, graph, strides_of(graph, strides), {}, relay);
  });
}

whitecap_status whitecap_tune_convolution(whitecap_context* context, const whitecap_convolution* convolution,
                                          whitecap_progress progress, void* user, whitecap_tuning* result) {
  return tuning(context, progress, user, result, [&](const std::shared_ptr<Context>& owner, const Progress& relay) {
    return PresetPlan::tune(owner, preset_of(required(convolution, "the convolution")), relay);
  });
}

whitecap_status whitecap_wisdom_file(const whitecap_context* context, char** path) {
  return guard([&] {
    char*& result = required(path, "the pointer for the path");
    result = export_text(planner_of(*context_of(context)).wisdom().file().string());
  });
}

whitecap_status whitecap_wisdom_export(const whitecap_context* context, char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    result = export_text(whitecap::plan::print_wisdom(planner_of(*context_of(context)).wisdom().all()));
  });
}

whitecap_status whitecap_wisdom_import(whitecap_context* context, const char* text) {
  return guard([&] {
    planner_of(*context_of(context)).wisdom().add(whitecap::plan::parse_wisdom(&required(text, "the text")));
  });
}

whitecap_status whitecap_wisdom_load(whitecap_context* context, const char* path) {
  return guard([&] { planner_of(*context_of(context)).wisdom().add(read_wisdom_file(&required(path, "the path"))); });
}

whitecap_status whitecap_wisdom_save(whitecap_context* context, const char* path) {
  return guard([&] {
    const std::shared_ptr<Context> owner = context_of(context);
    WisdomStore& wisdom = planner_of(*owner).wisdom();
    if (path == nullptr && wisdom.file().empty())
      throw Error(WHITECAP_UNAVAILABLE, "there is no wisdom file: name one in WHITECAP_WISDOM");
    std::error_code missing;
    if (path == nullptr || std::filesystem::equivalent(path, wisdom.file(), missing)) return wisdom.save();
    add_to_wisdom_file(path, wisdom.all());
  });
}
