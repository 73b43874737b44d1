#include "library/pipeline/convolution_plan.hpp"

#include "library/fft/operands.hpp"

namespace whitecap::library {
namespace {

PipelineOptions options() {
  return {.names = {"the input", "the filter", "the output"}, .ample_workspace = plan::ample_workspace};
}

}  // namespace

ConvolutionPlan::ConvolutionPlan(std::shared_ptr<Context> context, const ConvolutionPipeline& convolution)
    : pipeline_(std::move(context), convolution.graph, convolution.strides, options()) {}

Tuning ConvolutionPlan::tune(const std::shared_ptr<Context>& context, const ConvolutionPipeline& convolution,
                             const Progress& progress) {
  return PipelinePlan::tune(context, convolution.graph, convolution.strides, options(), progress);
}

const PipelinePlan& ConvolutionPlan::pipeline(bool in_place) const {
  if (in_place) throw std::invalid_argument("a convolution cannot run in place");
  return pipeline_;
}

void ConvolutionPlan::execute(const whitecap_execution& execution) const {
  check_settings(execution);
  const std::array inputs{execution.input, execution.filter};
  const std::array scale{execution.scale, 0.0};
  pipeline_.execute({inputs.data(), &execution.output, scale.data(), execution.stream, execution.workspace,
                     execution.workspace_bytes, execution.threads});
}

}  // namespace whitecap::library
