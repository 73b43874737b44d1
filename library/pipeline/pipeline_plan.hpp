// A pipeline on one context: its passes, and the checks of an execution's arrays.
#pragma once

#include <optional>

#include "library/backends/backend.hpp"
#include "library/tune/tuner.hpp"
#include "plan/pipeline/batch.hpp"
#include "rng/field.hpp"
#include "whitecap/pipeline.h"

namespace whitecap::library {

/// As in "axis 2".
std::string axis_name(std::size_t axis);

/// Checks a caller's strides as kernels::check_strides does. That of an axis of one element or none may be anything,
/// and becomes 0.
void settle_strides(const plan::pipeline::Shape& shape, plan::pipeline::Shape& strides, bool written,
                    const std::function<std::string(std::size_t)>& name, const std::string& noun);

/// The strides of each input and then each output, from a caller's lists. Throws if an output's elements overlap.
std::vector<plan::pipeline::Shape> strides_of(const plan::pipeline::Graph& graph, const std::int64_t* const* given);

struct PipelineOptions {
  std::vector<std::string> names;  ///< Of the inputs and the outputs, for messages, if they are not to be numbered.
  std::int64_t ample_workspace = INT64_MAX;  ///< A plan stays below this if it can, even where the context allows more.
  std::optional<std::int64_t> workspace_limit;      ///< In place of the context's.
  rng::FieldRoutine field;                          ///< If the graph draws a field's modes.
  std::shared_ptr<const DeviceMemory> field_table;  ///< That routine's data.
};

class PipelinePlan {
 public:
  /// `strides` are as strides_of gives them.
  PipelinePlan(std::shared_ptr<Context> context, const plan::pipeline::Graph& graph,
               const std::vector<plan::pipeline::Shape>& strides, const PipelineOptions& options);
  PipelinePlan(std::shared_ptr<Context> context, const plan::pipeline::Graph& graph, const std::int64_t* const* strides)
      : PipelinePlan(std::move(context), graph, strides_of(graph, strides), {}) {}

  /// Tunes what a plan with these arguments runs, which is one piece if it cuts a batch.
  static Tuning tune(const std::shared_ptr<Context>& context, const plan::pipeline::Graph& graph,
                     const std::vector<plan::pipeline::Shape>& strides, const PipelineOptions& options,
                     const Progress& progress);

  [[nodiscard]] std::int64_t workspace_bytes() const { return passes_->workspace_bytes(); }
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] whitecap_facts facts() const;
  void prepare() const;
  /// `seed` is the field's.
  void execute(const whitecap_pipeline_execution& execution, std::uint64_t seed = 0) const;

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

  /// What the passes are planned for.
  struct Piece {
    plan::Request request;
    std::optional<plan::pipeline::BatchAxis> batch;  ///< If one is cut,
    std::optional<plan::pipeline::Graph> graph;      ///< and the graph of the entries that run at once.
  };

  explicit PipelinePlan(std::shared_ptr<Context> context) : context_(std::move(context)) {}

  /// Plans by the cost model, within the limits on workspace.
  Piece plan_within_limits(const plan::pipeline::Graph& graph, const std::vector<plan::pipeline::Shape>& strides,
                           const PipelineOptions& options);
  void plan_for(const plan::pipeline::Graph& graph, const std::vector<plan::pipeline::Shape>& strides);
  /// Plans a few entries of a batch at a time, or else dearer passes, if that needs no more workspace than the limit.
  /// Returns the batch.
  std::optional<plan::pipeline::BatchAxis> fit_to(std::int64_t limit, const plan::pipeline::Graph& graph,
                                                  const std::vector<plan::pipeline::Shape>& strides);
  void check_arrays(const Submission& submission, const whitecap_pipeline_execution& execution) const;

  std::shared_ptr<Context> context_;
  rng::FieldRoutine field_;
  std::shared_ptr<const DeviceMemory> field_table_;
  std::shared_ptr<const PipelineTransform> passes_;
  bool scheduled_ = false;  ///< Whether there are passes, and the fusing planner chose them.
  plan::Loop loop_;
  std::size_t inputs_ = 0;
  std::size_t outputs_ = 0;
  std::vector<Array> arrays_;
  bool takes_scalars_ = false;
};

}  // namespace whitecap::library
