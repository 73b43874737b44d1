// A pipeline cut at its transforms, so that they run on vector codelets and only what lies between is interpreted.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plan/cpu/transform.hpp"
#include "plan/pipeline/graph.hpp"

namespace whitecap::plan::cpu {

/// One transform, or else the passes of a pipeline that has none.
struct Segment {
  std::vector<Place> inputs;
  std::vector<Place> outputs;
  Schedule maps;
  std::shared_ptr<const Transform> transform;
  bool inverse = false;
  double scale = 1;
};

struct SegmentedPipeline {
  std::vector<Segment> segments;
  std::int64_t array_bytes = 0;  ///< The workspace of each segment begins after the arrays that lie between them.
  std::int64_t workspace_bytes = 0;

  /// As plan::describe.
  [[nodiscard]] std::string describe() const;
};

/// Takes the arguments of fusion::make_schedule. Empty for a pipeline that is better left to that.
std::optional<SegmentedPipeline> segmented(const pipeline::Graph& graph, const std::vector<pipeline::Shape>& strides,
                                           const kernels::Target& target);

}  // namespace whitecap::plan::cpu
