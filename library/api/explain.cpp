// The C entry point that shows any target's plan, source and compiled kernels, with no device.
#include "library/api/problems.hpp"
#include "library/device/devices.hpp"
#include "library/fft/variant.hpp"
#include "library/fft/wisdom_store.hpp"
#include "plan/cpu/transform.hpp"

namespace whitecap::library {
namespace {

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

std::string explain(const plan::Problem& problem, bool in_place, const char* target_name, unsigned flags) {
  const kernels::Target target = target_named(target_name);
  if (const unsigned unknown = flags & ~unsigned{WHITECAP_EXPLAIN_SOURCE | WHITECAP_EXPLAIN_COMPILE}) {
    throw std::invalid_argument("there is no explain flag " + std::to_string(unknown));
  }
  if (flags != 0 && target.dialect == kernels::Dialect::interpreter) {
    throw std::invalid_argument("the CPU compiles no kernels, so it has no source: name a GPU target such as sm_90");
  }
  if (target == kernels::find_target("cpu")) return plan::cpu::Transform(problem, {.in_place = in_place}).describe();
  const plan::Schedule schedule = schedule_on(target_name, problem, in_place);
  if (flags == 0) return plan::describe(schedule);
  std::string text;
  std::size_t number = 0;
  for (const KernelSource& source : sources_of(schedule, target))
    text += explain_kernel(source, target, flags, ++number);
  return text + plan::describe(schedule);
}

}  // namespace
}  // namespace whitecap::library

using namespace whitecap::library;

whitecap_status whitecap_explain(const whitecap_problem* problem, whitecap_placement placement, const char* target,
                                 unsigned flags, char** text) {
  return guard([&] {
    char*& result = required(text, "the pointer for the text");
    result = export_text(explain(problem_of(problem), is_in_place(placement), target, flags));
  });
}
