#include "library/pipeline/preset_plan.hpp"

#include "library/fft/operands.hpp"

namespace whitecap::library {
namespace {

PipelineOptions options_for(Context& context, const Preset& preset) {
  if (!preset.field) return {{"the input", "the filter", "the output"}, plan::ample_workspace};
  // One copy of the modes, with room to pad their rows.
  const plan::pipeline::Node& field = preset.graph[preset.graph.outputs[0]];
  const std::int64_t bytes = plan::pipeline::elements(field.shape) * size_of(working_precision(field.type.scalar));
  return {.names = {"the output"},
          .ample_workspace = bytes + bytes / 4,
          .field = preset.field->routine,
          .field_table = context.upload(preset.field->table)};
}

}  // namespace

PresetPlan::PresetPlan(const std::shared_ptr<Context>& context, const Preset& preset)
    : pipeline_(context, preset.graph, preset.strides, options_for(*context, preset)),
      has_inputs_(!preset.graph.inputs.empty()) {}

Tuning PresetPlan::tune(const std::shared_ptr<Context>& context, const Preset& preset, const Progress& progress) {
  return PipelinePlan::tune(context, preset.graph, preset.strides, options_for(*context, preset), progress);
}

const PipelinePlan& PresetPlan::pipeline(bool in_place) const {
  if (in_place && has_inputs_) throw std::invalid_argument("a convolution cannot run in place");
  return pipeline_;
}

void PresetPlan::execute(const whitecap_execution& execution) const {
  check_settings(execution);
  const std::array inputs{execution.input, execution.filter};
  const std::array scale{execution.scale, 0.0};
  pipeline_.execute({inputs.data(), &execution.output, scale.data(), execution.stream, execution.workspace,
                     execution.workspace_bytes, execution.threads},
                    execution.seed);
}

}  // namespace whitecap::library
