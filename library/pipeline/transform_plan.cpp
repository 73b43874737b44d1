#include "library/pipeline/transform_plan.hpp"

#include <algorithm>

#include "kernels/support/numbers.hpp"

namespace whitecap::library {
namespace {

using namespace plan::pipeline;
using plan::Kind;

constexpr std::int64_t workspace_alignment = 256;

/// The problem of the unscaled plan that does the work alone, if there is one.
std::optional<plan::Problem> plain_problem(const ArrayProblem& given) {
  const auto& [options, input, output, overwrite_input, adjoint] = given;
  const Kind kind = options.transform.kind;
  const std::optional<plan::pipeline::Transform> transform = plain_transform(options);
  const bool takes_complex = kind == Kind::c2c || kind == Kind::c2r || (kind == Kind::r2r && input.type.is_complex());
  if (!transform || input.type != Type{takes_complex ? Category::complex : Category::real, output.type.scalar})
    return std::nullopt;
  if (adjoint && (kind != Kind::c2c || input.shape != output.shape)) return std::nullopt;

  plan::Problem problem{.kind = kind, .precision = output.type.scalar, .overwrite_input = overwrite_input};
  plan::set_axes(problem, output.shape, given.read().strides, given.written().strides, transform->axes);
  for (std::size_t i = 0; i < problem.axes.size(); ++i) {
    plan::Axis& axis = problem.axes[i];
    axis.length = options.lengths[i];
    if (kind == Kind::r2r) axis.symmetry = transform->symmetries[i];
    const std::int64_t present = input.shape[transform->axes[i]];
    if (present == 0) return std::nullopt;
    if (present < extents(problem, plan::Side::input)[i].length) axis.input_length = present;
  }
  if (kind == Kind::r2r && takes_complex) {  // The two parts are a batch.
    for (std::vector<plan::Axis>* list : {&problem.axes, &problem.batch}) {
      for (plan::Axis& axis : *list) {
        axis.input_stride *= 2;
        axis.output_stride *= 2;
      }
    }
    problem.batch.push_back({2, 1, 1});
  }
  plan::validate(problem);
  return problem;
}

/// Its input is the array that is read, and its scalar the execution's scale.
Graph graph_of(const ArrayProblem& problem) {
  // 16-bit data are rounded only once, at the end.
  const auto result = [&](Value x) {
    const Type working{std::max(x->type.category, Category::real), working_precision(problem.output.type.scalar)};
    return transform(cast(x, working), problem.options);
  };
  Graph graph;
  Value y = input(graph, problem.read().type, problem.read().shape);
  if (problem.adjoint) {
    // A linear function's reverse derivative is its adjoint, wherever it is taken.
    Graph forward;
    const Type type{problem.input.type.category, working_precision(problem.output.type.scalar)};
    const Value image = result(input(forward, type, problem.input.shape));
    add_output(image);
    y = call(graph, vjp(forward, {true}, {true}), {zeros(graph, type, problem.input.shape), cast(y, image->type)})[0];
  } else {
    y = result(y);
  }
  add_output(cast(y * scalar(graph, Category::real), problem.written().type));
  return graph;
}

Graph copy_of(const StridedArray& array) {
  Graph graph;
  add_output(input(graph, array.type, array.shape));
  return graph;
}

}  // namespace

TransformPlan::TransformPlan(std::shared_ptr<Context> context, ArrayProblem problem)
    : context_(std::move(context)),
      problem_(std::move(problem)),
      scale_(scale_of(problem_.options)),
      workspace_limit_(context_->workspace().limit()) {
  for (const bool written : {false, true}) {
    StridedArray& array = written != problem_.adjoint ? problem_.output : problem_.input;
    settle_strides(array.shape, array.strides, written, axis_name, written ? "output stride" : "input stride");
  }
  if (const std::optional<plan::Problem> plain = plain_problem(problem_)) plain_.emplace(context_, *plain, *plain);
}

std::shared_ptr<TransformPlan> TransformPlan::adjoint() const {
  if (!problem_.input.type.is_floating())
    throw std::invalid_argument(std::string("a transform of ") + name_of(problem_.input.type) + " has no adjoint");
  ArrayProblem other = problem_;
  other.adjoint = !other.adjoint;
  other.overwrite_input = false;
  return std::make_shared<TransformPlan>(context_, std::move(other));
}

const TransformPlan::Pipelines& TransformPlan::pipelines(bool in_place, int threads) const {
  const std::lock_guard lock(mutex_);
  Pipelines& own = pipelines_[in_place];
  if (own.transform) return own;
  const auto limited = context_->driver().limit_threads(threads);
  const StridedArray& read = problem_.read();
  std::int64_t limit = workspace_limit_;
  if (in_place) {
    const std::int64_t bytes = kernels::round_up(elements(read.shape) * read.type.bytes(), workspace_alignment);
    if (bytes > limit) {
      throw std::length_error("in place, this transform needs " + std::to_string(bytes) +
                              " bytes of workspace for a copy of its input, and the limit is " + std::to_string(limit));
    }
    if (limit != INT64_MAX) limit -= bytes;
    own.copy_bytes = bytes;
    own.copy = std::make_unique<PipelinePlan>(context_, copy_of(read),
                                              std::array<const std::int64_t*, 2>{read.strides.data()}.data());
  }
  const Graph graph = graph_of(problem_);
  const std::array strides{in_place ? nullptr : read.strides.data(), problem_.written().strides.data()};
  own.transform = std::make_unique<PipelinePlan>(context_, graph, strides_of(graph, strides.data()),
                                                 PipelineOptions{.workspace_limit = limit});
  return own;
}

whitecap_facts TransformPlan::facts(bool in_place) const {
  whitecap_facts facts = plain_ ? plain_->facts(in_place) : pipelines(in_place).transform->facts();
  if (!plain_ && in_place) {
    facts.passes += pipelines(true).copy->facts().passes;
    facts.workspace_bytes += pipelines(true).copy_bytes;
  }
  facts.scale = scale_;
  return facts;
}

std::string TransformPlan::describe(bool in_place) const {
  if (plain_) return plain_->describe(in_place);
  const Pipelines& own = pipelines(in_place);
  const std::string copy = "after a copy of the input to " + std::to_string(own.copy_bytes) + " more bytes:\n";
  return (in_place ? copy : "") + own.transform->describe();
}

void TransformPlan::prepare(bool in_place) const {
  if (plain_) return plain_->prepare(in_place);
  if (in_place) pipelines(true).copy->prepare();
  pipelines(in_place).transform->prepare();
}

void TransformPlan::execute(const whitecap_execution& execution) const {
  check_settings(execution);
  const bool inverse = problem_.options.transform.inverse != problem_.adjoint;
  if (execution.direction == WHITECAP_INVERSE && !inverse)
    throw std::invalid_argument("this plan was made for the forward direction: the inverse needs one of its own");
  if (!plain_) return execute_pipelines(execution);
  whitecap_execution own = execution;
  own.direction = inverse ? WHITECAP_INVERSE : WHITECAP_FORWARD;
  own.scale *= scale_;
  plain_->execute(own);
}

void TransformPlan::execute_pipelines(const whitecap_execution& execution) const {
  if (elements(problem_.written().shape) == 0) return;
  const bool in_place = execution.input == execution.output && elements(problem_.read().shape) > 0;
  const Pipelines& own = pipelines(in_place, execution.threads);
  const std::array scale{execution.scale, 0.0};
  whitecap_pipeline_execution step{&execution.input,    &execution.output,         scale.data(),     execution.stream,
                                   execution.workspace, execution.workspace_bytes, execution.threads};
  if (!in_place) return own.transform->execute(step);

  Submission submission(*context_, execution.stream);
  const std::size_t bytes = own.copy_bytes + own.transform->facts().workspace_bytes;
  if (execution.workspace != nullptr)
    require_workspace(submission, execution.workspace, execution.workspace_bytes, bytes);
  void* const copy = execution.workspace != nullptr ? execution.workspace : submission.workspace(bytes);
  own.copy->execute({.inputs = &execution.input, .outputs = &copy, .stream = step.stream, .threads = step.threads});
  step.inputs = &copy;
  step.workspace = static_cast<std::byte*>(copy) + own.copy_bytes;
  step.workspace_bytes = bytes - own.copy_bytes;
  own.transform->execute(step);
}

}  // namespace whitecap::library
