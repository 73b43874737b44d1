// The one place that asks what kind of device a context has.
#include "library/backends/backend.hpp"

#include "library/backends/cpu_backend.hpp"
#include "library/backends/gpu_backend.hpp"

namespace whitecap::library {
namespace {

/// A CPU context that plans for another target interprets that target's kernels.
bool has_vector_codelets(const kernels::Target& target) {
  static const kernels::Target cpu = *kernels::find_target("cpu");
  return target == cpu;
}

}  // namespace

void log_prepared(const Transform& transform, const std::string& name, const Stopwatch& watch) {
  if (!logging()) return;
  std::string text = transform.describe();
  text.pop_back();
  log("plan %s, prepared in %ld us:\n%s", name.c_str(), watch.microseconds(), text.c_str());
}

std::shared_ptr<const Transform> own_plan(const kernels::Target& target, const plan::Problem& problem,
                                          const plan::Request& request, const std::string& name) {
  return has_vector_codelets(target) ? plan_on_vectors(problem, request, name) : nullptr;
}

std::shared_ptr<const PipelineTransform> own_plan(const kernels::Target& target, const plan::pipeline::Graph& graph,
                                                  const std::vector<plan::pipeline::Shape>& strides) {
  return has_vector_codelets(target) ? plan_on_vectors(graph, strides) : nullptr;
}

Backend& backend_of(Context& context) {
  const bool cpu = context.target().dialect == kernels::Dialect::interpreter;
  return context.part<Backend>([&] { return cpu ? make_cpu_backend(context) : make_gpu_backend(context); });
}

}  // namespace whitecap::library
