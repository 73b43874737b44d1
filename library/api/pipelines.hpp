// The handles of pipelines.
#pragma once

#include "library/api/handles.hpp"
#include "plan/pipeline/operations.hpp"
#include "whitecap/pipeline.h"

namespace whitecap::library {

using Pipelines = Handles<whitecap_pipeline, plan::pipeline::Graph>;

inline std::shared_ptr<plan::pipeline::Graph> graph_of(const whitecap_pipeline* handle) {
  return Pipelines::get(handle, "the pipeline");
}

plan::pipeline::TransformOptions options_of(const whitecap_transform& given);

}  // namespace whitecap::library
