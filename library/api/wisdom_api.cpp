// The C entry points for tuning and wisdom.
#include "library/api/problems.hpp"
#include "library/fft/planner.hpp"
#include "library/fft/wisdom_file.hpp"
#include "library/tune/tuner.hpp"
#include "whitecap/wisdom.h"

using namespace whitecap::library;

whitecap_status whitecap_tune(whitecap_context* context, const whitecap_problem* problem, whitecap_placement placement,
                              whitecap_progress progress, void* user, whitecap_tuning* result) {
  return guard([&] {
    const Tuning tuning = tune(*context_of(context), problem_of(problem), is_in_place(placement),
                               [&](int step, int steps, const std::string& finding) {
                                 if (progress != nullptr) progress(user, step, steps, finding.c_str());
                               });
    if (result != nullptr) *result = {!tuning.passes.empty(), tuning.model_seconds, tuning.seconds};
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
