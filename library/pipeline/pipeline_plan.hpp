// A pipeline on one context: its passes, and the checks of an execution's arrays.
#pragma once

#include <optional>

#include "library/backends/backend.hpp"
#include "plan/pipeline/batch.hpp"
#include "whitecap/pipeline.h"

namespace whitecap::library {

/// The strides of each input and then each output, from a caller's lists. Throws if an output's elements overlap.
std::vector<plan::pipeline::Shape> strides_of(const plan::pipeline::Graph& graph, const std::int64_t* const* given);

struct PipelineOptions {
  std::vector<std::string> names;  ///< Of the inputs and the outputs, for messages, if they are not to be numbered.
  std::int64_t ample_workspace = INT64_MAX;  ///< A batch is cut to stay below this even where the context allows more.
};

class PipelinePlan {
 public:
  /// `strides` are as strides_of gives them.
  PipelinePlan(std::shared_ptr<Context> context, const plan::pipeline::Graph& graph,
               const std::vector<plan::pipeline::Shape>& strides, const PipelineOptions& options);
  PipelinePlan(std::shared_ptr<Context> context, const plan::pipeline::Graph& graph, const std::int64_t* const* strides)
      : PipelinePlan(std::move(context), graph, strides_of(graph, strides), {}) {}

  [[nodiscard]] std::int64_t workspace_bytes() const { return passes_->workspace_bytes(); }
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] whitecap_facts facts() const;
  void prepare() const;
  void execute(const whitecap_pipeline_execution& execution) const;

 private:
  /// An input or an output that the passes reach.
  struct Array {
    std::string name;
    std::size_t number = 0;
    bool output = false;
    plan::Span span;
    int alignment = 1;
    std::int64_t step = 0;  ///< Bytes from one entry of a batch that is cut to the next.
  };

  void plan_for(const plan::pipeline::Graph& graph, const std::vector<plan::pipeline::Shape>& strides);
  /// Plans a few entries of a batch at a time, if that needs no more workspace than the limit. Returns the batch.
  std::optional<plan::pipeline::BatchAxis> cut_to(std::int64_t limit, const plan::pipeline::Graph& graph,
                                                  const std::vector<plan::pipeline::Shape>& strides);
  void check_arrays(const Submission& submission, const whitecap_pipeline_execution& execution) const;

  std::shared_ptr<Context> context_;
  std::shared_ptr<const PipelineTransform> passes_;
  plan::Loop loop_;
  std::size_t inputs_;
  std::size_t outputs_;
  std::vector<Array> arrays_;
  bool takes_scalars_ = false;
};

}  // namespace whitecap::library
