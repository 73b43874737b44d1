// A ready-made pipeline, such as a convolution or a random field, behind the calls of an ordinary plan.
#pragma once

#include "library/fft/plan.hpp"
#include "library/pipeline/pipeline_plan.hpp"

namespace whitecap::library {

/// Its inputs, if it has any, are an execution's input and filter, and its scalar is the execution's scale.
struct Preset {
  plan::pipeline::Graph graph;
  std::vector<plan::pipeline::Shape> strides;  ///< Of the inputs and the output.
  std::optional<rng::FieldModes> field;        ///< Whose modes it draws.
};

class PresetPlan final : public Plan {
 public:
  PresetPlan(const std::shared_ptr<Context>& context, const Preset& preset);

  static Tuning tune(const std::shared_ptr<Context>& context, const Preset& preset, const Progress& progress);

  [[nodiscard]] whitecap_facts facts(bool in_place) const override { return pipeline(in_place).facts(); }
  [[nodiscard]] std::string describe(bool in_place) const override { return pipeline(in_place).describe(); }
  void prepare(bool in_place) const override { pipeline(in_place).prepare(); }
  void execute(const whitecap_execution& execution) const override;

 private:
  [[nodiscard]] const PipelinePlan& pipeline(bool in_place) const;

  PipelinePlan pipeline_;
  bool has_inputs_;
};

}  // namespace whitecap::library
