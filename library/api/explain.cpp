// The C entry points that show any target's plan, source and compiled kernels, with no device.
#include "kernels/fft/generator.hpp"
#include "kernels/fft/step_listing.hpp"
#include "kernels/ir/listing.hpp"
#include "library/api/pipelines.hpp"
#include "library/api/problems.hpp"
#include "library/device/devices.hpp"
#include "library/fft/variant.hpp"
#include "library/fft/wisdom_store.hpp"
#include "library/pipeline/pipeline_plan.hpp"

namespace whitecap::library {
namespace {

constexpr unsigned source_flags = WHITECAP_EXPLAIN_SOURCE | WHITECAP_EXPLAIN_COMPILE;
constexpr unsigned listing_flags = WHITECAP_EXPLAIN_STEPS | WHITECAP_EXPLAIN_IR;

std::string explain_kernel(const KernelSource& source, const kernels::Target& target, unsigned flags,
                           std::size_t number) {
  const std::string heading = "kernel " + std::to_string(number);
  std::string text;
  if ((flags & WHITECAP_EXPLAIN_SOURCE) != 0) text += "// " + heading + "\n" + source.text + "\n";
  if ((flags & WHITECAP_EXPLAIN_COMPILE) != 0) {
    const Resources used = compile_and_store(source, target).resources;
    text += heading + ": " + std::to_string(used.registers) + " registers, " + std::to_string(used.spill_bytes) +
            " bytes of spills, " + std::to_string(used.scratch_bytes) + " bytes of scratch, " +
            std::to_string(source.shared_bytes + used.static_shared_bytes) + " bytes of shared memory\n";
  }
  return text;
}

kernels::Target checked_target(const char* name, unsigned flags) {
  kernels::Target target = target_named(name);
  check_flags(flags, source_flags | listing_flags, "explain flag");
  if ((flags & source_flags) != 0 && target.dialect == kernels::Dialect::interpreter) {
    throw std::invalid_argument("the CPU compiles no kernels, so it has no source: name a GPU target such as sm_90");
  }
  return target;
}

std::string explain(const plan::Schedule& schedule, const kernels::Target& target, unsigned flags) {
  std::string text;
  for (std::size_t index = 0; index < schedule.passes.size(); ++index) {
    const kernels::Pass& pass = schedule.passes[index].pass;
    const std::string of_pass = " of pass " + std::to_string(index + 1) + "\n";
    if ((flags & WHITECAP_EXPLAIN_STEPS) != 0) text += "steps" + of_pass + kernels::listing_of(pass);
    if ((flags & WHITECAP_EXPLAIN_IR) != 0)
      text += "program" + of_pass + kernels::listing_of(kernels::draft(pass, target).program);
  }
  if ((flags & source_flags) == 0) return text + plan::describe(schedule);
  std::size_t number = 0;
  for (const KernelSource& source : sources_of(schedule, target))
    text += explain_kernel(source, target, flags, ++number);
  return text + plan::describe(schedule);
}

/// A back end's own plan has no programs to list, so the flags then show those that its interpreter would run.
std::string explain(const Transform* own, const std::function<plan::Schedule()>& schedule,
                    const kernels::Target& target, unsigned flags) {
  if (own == nullptr) return explain(schedule(), target, flags);
  if (flags == 0) return own->describe();
  return "The CPU runs vector code of its own. This is its reference interpreter's plan.\n" +
         explain(schedule(), target, flags);
}

}  // namespace
}  // namespace whitecap::library

using namespace whitecap::library;

whitecap_status whitecap_explain(const whitecap_problem* problem, whitecap_placement placement, const char* target,
                                 unsigned flags, char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    const whitecap::plan::Problem valid = problem_of(problem);
    const whitecap::kernels::Target chosen = checked_target(target, flags);
    const bool in_place = is_in_place(placement);
    const auto own = own_plan(chosen, valid, {.in_place = in_place}, "");
    const auto schedule = [&] { return schedule_on(target, valid, in_place); };
    result = export_text(explain(own.get(), schedule, chosen, flags));
  });
}

whitecap_status whitecap_pipeline_explain(const whitecap_pipeline* pipeline, const int64_t* const* strides,
                                          const char* target, unsigned flags, char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    const auto graph = graph_of(pipeline);
    const whitecap::kernels::Target chosen = checked_target(target, flags);
    const auto all = strides_of(*graph, strides);
    const auto schedule = [&] { return schedule_on(target, {*graph, all}); };
    result = export_text(explain(own_plan(chosen, *graph, all).get(), schedule, chosen, flags));
  });
}
