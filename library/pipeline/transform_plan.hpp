// One of SciPy's transforms between two arrays: as a plain plan with a scale where one serves, else as a pipeline.
#pragma once

#include <array>
#include <mutex>
#include <optional>

#include "library/fft/fft_plan.hpp"
#include "library/pipeline/pipeline_plan.hpp"
#include "plan/pipeline/operations.hpp"

namespace whitecap::library {

struct StridedArray {
  plan::pipeline::Type type;
  plan::pipeline::Shape shape;
  plan::pipeline::Shape strides;
};

/// A checked whitecap_array_problem.
struct ArrayProblem {
  plan::pipeline::TransformOptions options;  ///< Settled.
  StridedArray input;
  StridedArray output;
  bool overwrite_input = false;
  bool adjoint = false;  ///< The plan reads `output` and writes `input`.

  [[nodiscard]] const StridedArray& read() const { return adjoint ? output : input; }
  [[nodiscard]] const StridedArray& written() const { return adjoint ? input : output; }
};

class TransformPlan final : public Plan {
 public:
  TransformPlan(std::shared_ptr<Context> context, ArrayProblem problem);

  [[nodiscard]] std::shared_ptr<TransformPlan> adjoint() const;

  [[nodiscard]] whitecap_facts facts(bool in_place) const override;
  [[nodiscard]] std::string describe(bool in_place) const override;
  void prepare(bool in_place) const override;
  void execute(const whitecap_execution& execution) const override;

 private:
  /// A pipeline cannot work in place, so there it reads a dense copy at the start of the workspace.
  struct Pipelines {
    std::unique_ptr<PipelinePlan> copy;
    std::unique_ptr<PipelinePlan> transform;
    std::size_t copy_bytes = 0;
  };

  /// Planned at their first use. `threads` is that of an execution.
  const Pipelines& pipelines(bool in_place, int threads = 0) const;
  void execute_pipelines(const whitecap_execution& execution) const;

  std::shared_ptr<Context> context_;
  ArrayProblem problem_;
  double scale_;
  std::int64_t workspace_limit_;  ///< The context's, when the plan was made.
  std::optional<FftPlan> plain_;
  mutable std::mutex mutex_;
  mutable std::array<Pipelines, 2> pipelines_;
};

}  // namespace whitecap::library
