// A whitecap_convolution as a pipeline, behind the calls of an ordinary plan.
#pragma once

#include "library/fft/plan.hpp"
#include "library/pipeline/pipeline_plan.hpp"
#include "whitecap/fusion.h"

namespace whitecap::library {

/// Its inputs are the signal and the filter, and its scalar is the execution's scale. The batch axes come first.
struct ConvolutionPipeline {
  plan::pipeline::Graph graph;
  std::vector<plan::pipeline::Shape> strides;  ///< Of the two inputs and the output.
};

class ConvolutionPlan final : public Plan {
 public:
  ConvolutionPlan(std::shared_ptr<Context> context, const ConvolutionPipeline& convolution);

  static Tuning tune(const std::shared_ptr<Context>& context, const ConvolutionPipeline& convolution,
                     const Progress& progress);

  [[nodiscard]] whitecap_facts facts(bool in_place) const override { return pipeline(in_place).facts(); }
  [[nodiscard]] std::string describe(bool in_place) const override { return pipeline(in_place).describe(); }
  void prepare(bool in_place) const override { pipeline(in_place).prepare(); }
  void execute(const whitecap_execution& execution) const override;

 private:
  [[nodiscard]] const PipelinePlan& pipeline(bool in_place) const;

  PipelinePlan pipeline_;
};

}  // namespace whitecap::library
