#include "library/pipeline/pipeline_plan.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "kernels/support/numbers.hpp"
#include "library/fft/operands.hpp"
#include "library/fft/planner.hpp"
#include "library/fft/variant.hpp"
#include "library/support/checked.hpp"
#include "plan/fusion/fuse.hpp"

namespace whitecap::library {
namespace {

using plan::pipeline::BatchAxis;
using plan::pipeline::Graph;
using plan::pipeline::Node;
using plan::pipeline::Shape;

/// The inputs, and then the outputs.
const Node& array_of(const Graph& graph, std::size_t k) {
  return graph[k < graph.inputs.size() ? graph.inputs[k] : graph.outputs[k - graph.inputs.size()]];
}

std::string name_of(const Graph& graph, std::size_t k) {
  return k < graph.inputs.size() ? "input " + std::to_string(k) : "output " + std::to_string(k - graph.inputs.size());
}

/// The passes of the fusing planner. Their programs are made at the first use.
class ScheduledPipeline final : public PipelineTransform {
 public:
  ScheduledPipeline(Context& context, plan::Schedule schedule, const rng::FieldRoutine& field)
      : context_(context), hooks_{"", "", field.source}, schedule_(std::move(schedule)) {}

  [[nodiscard]] std::size_t bytes() const override { return variant().bytes(); }
  [[nodiscard]] std::int64_t workspace_bytes() const override { return schedule_.workspace_bytes; }
  [[nodiscard]] int passes() const override { return static_cast<int>(schedule_.passes.size()); }
  [[nodiscard]] std::string describe() const override { return plan::describe(schedule_); }

  [[nodiscard]] std::vector<plan::Place> arrays() const override {
    std::vector<plan::Place> places;
    for (const plan::ScheduledPass& pass : schedule_.passes) {
      for (const plan::Operand& operand : pass.arrays) {
        if (operand.place.array != plan::Array::workspace) places.push_back(operand.place);
      }
    }
    return places;
  }

  [[nodiscard]] bool takes_scalars() const override {
    return std::ranges::any_of(schedule_.passes, [](const plan::ScheduledPass& pass) { return !pass.scalars.empty(); });
  }

  void prepare() const override { variant().prepare(); }

  void run(Submission& submission, const plan::Operands& operands) const override {
    variant().run(submission, operands);
  }

 private:
  const Variant& variant() const {
    if (ready_) return *variant_;
    const std::lock_guard lock(mutex_);
    if (!variant_) variant_.emplace(context_, schedule_, "pipeline", hooks_);
    ready_ = true;
    return *variant_;
  }

  Context& context_;
  kernels::HookSources hooks_;
  plan::Schedule schedule_;
  mutable std::mutex mutex_;
  mutable std::atomic<bool> ready_ = false;  ///< Once it is, `variant_` never changes.
  mutable std::optional<Variant> variant_;
};

}  // namespace

std::string axis_name(std::size_t axis) { return "axis " + std::to_string(axis); }

void settle_strides(const Shape& shape, Shape& strides, bool written,
                    const std::function<std::string(std::size_t)>& name, const std::string& noun) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) strides[axis] = shape[axis] > 1 ? strides[axis] : 0;
  check_strides(kernels::extents_of(shape, strides), written, name, noun);
}

std::vector<Shape> strides_of(const Graph& graph, const std::int64_t* const* given) {
  std::vector<Shape> all;
  for (std::size_t k = 0; k < graph.inputs.size() + graph.outputs.size(); ++k) {
    const Shape& shape = array_of(graph, k).shape;
    Shape& strides = all.emplace_back(given != nullptr && given[k] != nullptr ? Shape(given[k], given[k] + shape.size())
                                                                              : plan::row_major_strides(shape));
    const auto name = [&](std::size_t axis) { return name_of(graph, k) + ", " + axis_name(axis); };
    settle_strides(shape, strides, k >= graph.inputs.size(), name, "stride");
  }
  return all;
}

void PipelinePlan::plan_for(const Graph& graph, const std::vector<Shape>& strides) {
  passes_ = own_plan(context_->target(), graph, strides);
  if (passes_) return;
  passes_ = std::make_shared<ScheduledPipeline>(
      *context_, plan::fusion::make_schedule(graph, strides, context_->target()), field_);
  scheduled_ = passes_->passes() > 0;
}

std::optional<BatchAxis> PipelinePlan::fit_to(std::int64_t limit, const Graph& graph,
                                              const std::vector<Shape>& strides) {
  const std::int64_t whole = workspace_bytes();
  for (BatchAxis& batch : batches_of(graph)) {
    std::int64_t each = batch.entries;
    for (std::int64_t bytes = whole; each > 1; bytes = workspace_bytes()) {
      const double share = static_cast<double>(limit) / static_cast<double>(bytes);
      const auto most =
          std::clamp<std::int64_t>(static_cast<std::int64_t>(share * static_cast<double>(each)), 1, each - 1);
      each = kernels::ceil_quotient(batch.entries, kernels::ceil_quotient(batch.entries, most));
      plan_for(with_entries(graph, batch, each), strides);
      if (workspace_bytes() > limit) continue;
      loop_ = {.entries = batch.entries, .entries_at_once = each};
      return std::move(batch);
    }
  }
  plan_for(graph, strides);
  if (!scheduled_) return std::nullopt;
  if (auto lean = plan::fusion::schedule_within(limit, graph, strides, context_->target()))
    passes_ = std::make_shared<ScheduledPipeline>(*context_, std::move(*lean), field_);
  return std::nullopt;
}

PipelinePlan::Piece PipelinePlan::plan_within_limits(const Graph& graph, const std::vector<Shape>& strides,
                                                     const PipelineOptions& options) {
  plan_for(graph, strides);
  const std::int64_t limit = options.workspace_limit.value_or(context_->workspace().limit());
  std::optional<BatchAxis> batch;
  if (workspace_bytes() > options.ample_workspace && options.ample_workspace < limit)
    batch = fit_to(options.ample_workspace, graph, strides);
  if (workspace_bytes() > limit) batch = fit_to(limit, graph, strides);
  if (workspace_bytes() > limit) {
    throw std::length_error("this pipeline needs " + std::to_string(workspace_bytes()) +
                            " bytes of workspace, and the limit is " + std::to_string(limit));
  }
  const bool ample = workspace_bytes() <= options.ample_workspace;
  Piece piece{{.workspace_limit = ample ? std::min(options.ample_workspace, limit) : limit}, std::move(batch)};
  if (piece.batch) piece.graph = with_entries(graph, *piece.batch, loop_.entries_at_once);
  return piece;
}

Tuning PipelinePlan::tune(const std::shared_ptr<Context>& context, const Graph& graph,
                          const std::vector<Shape>& strides, const PipelineOptions& options, const Progress& progress) {
  PipelinePlan usual(context);
  const Piece piece = usual.plan_within_limits(graph, strides, options);
  if (!usual.scheduled_) return {};
  return library::tune(*context, {piece.graph ? *piece.graph : graph, strides, piece.request}, progress);
}

PipelinePlan::PipelinePlan(std::shared_ptr<Context> context, const Graph& graph, const std::vector<Shape>& strides,
                           const PipelineOptions& options)
    : context_(std::move(context)),
      field_(options.field),
      field_table_(options.field_table),
      inputs_(graph.inputs.size()),
      outputs_(graph.outputs.size()) {
  backend_of(*context_);  // Trimming the context must reach the scratch memory that executions leave.
  const auto [request, batch, piece] = plan_within_limits(graph, strides, options);
  if (scheduled_ && !field_table_) {
    if (auto tuned = planner_of(*context_).wisdom().tuned({piece ? *piece : graph, strides, request}))
      passes_ = std::make_shared<ScheduledPipeline>(*context_, std::move(*tuned), field_);
  }
  std::vector<bool> reached(strides.size());
  for (const plan::Place& place : passes_->arrays())
    reached[place.number + (place.array == plan::Array::output ? inputs_ : 0)] = true;
  takes_scalars_ = passes_->takes_scalars();
  for (std::size_t k = 0; k < strides.size(); ++k) {
    const bool output = k >= graph.inputs.size();
    if (!reached[k]) continue;
    const Node& array = array_of(graph, k);
    const std::size_t number = output ? k - inputs_ : k;
    const int axis = batch ? batch->axes[(output ? graph.outputs : graph.inputs)[number]] : plan::pipeline::no_axis;
    arrays_.push_back({options.names.empty() ? name_of(graph, k) : options.names[k], number, output,
                       span_of(kernels::extents_of(array.shape, strides[k]), array.type.bytes()),
                       size_of(array.type.scalar),
                       axis == plan::pipeline::no_axis ? 0 : strides[k][axis] * array.type.bytes()});
  }
}

std::string PipelinePlan::describe() const {
  std::string text = passes_->describe();
  return text.insert(text.rfind('\n', text.size() - 2) + 1, plan::describe(loop_));
}

whitecap_facts PipelinePlan::facts() const {
  return {passes_->passes(), static_cast<std::size_t>(workspace_bytes()), 1};
}

void PipelinePlan::prepare() const {
  const DeviceScope scope(context_->driver());
  passes_->prepare();
}

void PipelinePlan::check_arrays(const Submission& submission, const whitecap_pipeline_execution& execution) const {
  const auto pointer = [&](const Array& array) -> const void* {
    return array.output ? (&required(execution.outputs, "the list of outputs"))[array.number]
                        : (&required(execution.inputs, "the list of inputs"))[array.number];
  };
  if (takes_scalars_) required(execution.scalars, "the list of scalars");
  const std::int64_t needed = execution.workspace != nullptr ? workspace_bytes() : 0;
  if (needed > 0) require_workspace(submission, execution.workspace, execution.workspace_bytes, needed);
  for (auto array = arrays_.begin(); array != arrays_.end(); ++array) {
    submission.check_pointer(pointer(*array), array->span.begin, array->span.end, array->alignment,
                             array->name.c_str());
    if (needed > 0 && overlap(pointer(*array), array->span, execution.workspace, {0, needed}))
      throw std::invalid_argument("the workspace overlaps " + array->name);
    for (auto other = arrays_.begin(); array->output && other != array; ++other) {
      if (overlap(pointer(*array), array->span, pointer(*other), other->span))
        throw std::invalid_argument(array->name + " overlaps " + other->name + ": this plan runs only out of place");
    }
  }
}

void PipelinePlan::execute(const whitecap_pipeline_execution& execution, std::uint64_t seed) const {
  check_not_negative(execution.threads, "threads");
  if (arrays_.empty()) return;
  Submission submission(*context_, execution.stream, execution.threads);
  check_arrays(submission, execution);
  kernels::HookArguments hooks;
  if (field_table_) {
    submission.keep(field_table_);
    hooks = field_.arguments(field_table_->data(), seed);
  }
  const plan::Operands operands{
      .workspace = execution.workspace != nullptr ? execution.workspace : submission.workspace(workspace_bytes()),
      .inputs = execution.inputs,
      .outputs = execution.outputs,
      .scalars = execution.scalars,
      .hooks = &hooks};
  submission.keep(passes_);
  if (loop_.entries == 1) return passes_->run(submission, operands);

  std::vector<void*> pointers(inputs_ + outputs_);
  plan::Operands piece = operands;
  piece.inputs = pointers.data();
  piece.outputs = pointers.data() + inputs_;
  for (std::int64_t done = 0; done < loop_.entries; done += loop_.entries_at_once) {
    // The last piece is as long as the others, so it may work some entries out again.
    const std::int64_t first = std::min(done, loop_.entries - loop_.entries_at_once);
    for (const Array& array : arrays_) {
      void* const start =
          array.output ? operands.outputs[array.number] : const_cast<void*>(operands.inputs[array.number]);
      pointers[array.number + (array.output ? inputs_ : 0)] = static_cast<std::byte*>(start) + first * array.step;
    }
    passes_->run(submission, piece);
  }
}

}  // namespace whitecap::library
