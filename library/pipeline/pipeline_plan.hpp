// A pipeline on one context: its passes, and the checks of an execution's arrays.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "library/fft/variant.hpp"
#include "plan/cpu/pipeline.hpp"
#include "plan/pipeline/graph.hpp"
#include "whitecap/pipeline.h"

namespace whitecap::library {

/// The strides of each input and then each output, from a caller's lists. Throws if an output's elements overlap.
std::vector<plan::pipeline::Shape> strides_of(const plan::pipeline::Graph& graph, const std::int64_t* const* given);

class PipelinePlan {
 public:
  PipelinePlan(std::shared_ptr<Context> context, const plan::pipeline::Graph& graph,
               const std::int64_t* const* strides);

  [[nodiscard]] std::int64_t workspace_bytes() const {
    return on_vectors_ ? on_vectors_->workspace_bytes() : schedule_.workspace_bytes;
  }
  [[nodiscard]] std::string describe() const {
    return on_vectors_ ? on_vectors_->describe() : plan::describe(schedule_);
  }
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
  };

  const std::shared_ptr<const Transform>& variant() const;
  void check_arrays(const Submission& submission, const whitecap_pipeline_execution& execution) const;

  std::shared_ptr<Context> context_;
  std::optional<plan::cpu::Pipeline> on_vectors_;  ///< The CPU's way, where it has one.
  plan::Schedule schedule_;                        ///< Otherwise.
  std::vector<Array> arrays_;
  bool takes_scalars_ = false;
  mutable std::mutex mutex_;
  mutable std::atomic<bool> ready_ = false;  ///< Once it is, `variant_` never changes.
  mutable std::shared_ptr<const Transform> variant_;
};

}  // namespace whitecap::library
