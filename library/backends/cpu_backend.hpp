// The CPU's back end, and its plans on vector codelets.
#pragma once

#include "library/backends/backend.hpp"

namespace whitecap::library {

std::unique_ptr<Backend> make_cpu_backend(Context& context);

/// Null for a problem that only the interpreter can do.
std::shared_ptr<const Transform> plan_on_vectors(const plan::Problem& problem, const plan::Request& request,
                                                 const std::string& name);
std::shared_ptr<const PipelineTransform> plan_on_vectors(const plan::pipeline::Graph& graph,
                                                         const std::vector<plan::pipeline::Shape>& strides);

}  // namespace whitecap::library
